package experiment

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

const (
	lowestPort, highestPort = 1024, 65535
	watchEvery              = 20 * time.Millisecond
)

var (
	portLine   = lazyre.New(`(?im)^.*(?:\bport|[a-z_]_port|listen|bind|serve|socket|localhost|127\.0\.0\.1|0\.0\.0\.0|\b(?:nc|ncat|socat)\b|":\d{4}).*$`)
	portNumber = lazyre.New(`\b\d{4,5}\b`)
)

// NamedPorts are the numbers in the target's code that look like ports.
func (f Facts) NamedPorts() (ports []int) {
	for _, line := range portLine().FindAllString(f.Source+"\n"+f.Context, -1) {
		for _, number := range portNumber().FindAllString(line, -1) {
			if port, _ := strconv.Atoi(number); port >= lowestPort && port <= highestPort && !slices.Contains(ports, port) {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

// Watch is a plain Run that also gives the ports on which the target was seen to listen. It can miss a brief one.
func (l *Lab) Watch(ctx context.Context) (Outcome, []int, error) {
	mark, ended := "WICKED_TESTING_WATCHED="+stamp.NewID(), make(chan struct{})
	var ports []int
	var watching sync.WaitGroup
	before := proc.BusyPorts()
	watching.Go(func() {
		for {
			select {
			case <-ended:
				return
			case <-time.After(watchEvery):
			}
			if now := proc.BusyPorts(); !slices.Equal(now, before) {
				ports, before = append(ports, proc.PortsOf(mark)...), now
			}
		}
	})
	outcome, err := l.Run(ctx, Condition{Env: []string{mark}})
	close(ended)
	watching.Wait()
	return outcome, ports, err
}

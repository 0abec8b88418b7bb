package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const megabyte = 1e6

// sample is one timing. Memory is the peak resident size in bytes, and 0 if it was not taken.
type sample struct {
	wall, cpu time.Duration
	memory    float64
}

// side is one of the things that a row compares. It fails unless its work was really done.
type side struct {
	name string
	run  func() (sample, error)
}

// compare runs the sides in turn, after a round to warm up, and prints and returns their medians.
func (l *lab) compare(rounds int, sides ...side) ([]sample, error) {
	medians, err := l.interleave(l.scaled(rounds), sides...)
	for i, m := range medians {
		fmt.Printf("  %-44s %9.1f ms   cpu %8.1f ms", sides[i].name, m.wall.Seconds()*1000, m.cpu.Seconds()*1000)
		if m.memory > 0 {
			fmt.Printf("   %5.1f MB", m.memory/megabyte)
		}
		fmt.Println()
	}
	return medians, err
}

func (l *lab) interleave(rounds int, sides ...side) ([]sample, error) {
	samples := make([][]sample, len(sides))
	for round := range rounds + 1 {
		for turn := range sides {
			i := (turn + round) % len(sides) // no side always goes first
			s, err := sides[i].run()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", sides[i].name, err)
			}
			samples[i] = append(samples[i], s)
		}
	}
	medians := make([]sample, len(sides))
	for i, all := range samples {
		medians[i] = sample{
			wall:   median(all[1:], func(s sample) time.Duration { return s.wall }),
			cpu:    median(all[1:], func(s sample) time.Duration { return s.cpu }),
			memory: median(all[1:], func(s sample) float64 { return s.memory }),
		}
	}
	return medians, nil
}

func median[T time.Duration | float64](samples []sample, of func(sample) T) T {
	values := make([]T, len(samples))
	for i, s := range samples {
		values[i] = of(s)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func ratio(a, b sample) float64 { return float64(a.wall) / float64(b.wall) }

// report prints a figure, and whether it is within its limit if it has one.
func (l *lab) report(name string, figure, limit float64) {
	fmt.Printf("  = %-42s %9.2f", name, figure)
	switch {
	case limit == 0 || l.quick:
	case figure <= limit:
		fmt.Printf("      met: at most %g", limit)
	default:
		fmt.Printf("      MISSED: at most %g", limit)
	}
	fmt.Println()
}

func (l *lab) reportMemory(name string, s sample, limit float64) {
	if s.memory == 0 {
		fmt.Printf("  = %s: not measured on this system\n", name)
		return
	}
	l.report(name, s.memory/megabyte, limit)
}

// program is a side that runs a command, which must exit 0.
func (l *lab) program(name, dir string, argv ...string) side {
	return side{name, func() (sample, error) {
		cmd, began := l.command(dir, argv...), time.Now()
		if err := finish(cmd); err != nil {
			return sample{}, err
		}
		return sample{wall: time.Since(began), cpu: cpuOf(cmd)}, nil
	}}
}

// watched is like program, for a command that lasts long enough to have its memory read as it runs.
// The system's own figure at exit would include ours, which a child starts out with.
func (l *lab) watched(name, dir string, argv ...string) side {
	return side{name, func() (s sample, err error) {
		var output bytes.Buffer
		cmd, began := l.command(dir, argv...), time.Now()
		cmd.Stdout, cmd.Stderr = &output, &output
		if err := cmd.Start(); err != nil {
			return s, err
		}
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		for tick := time.Tick(10 * time.Millisecond); ; {
			select {
			case <-tick:
				s.memory = max(s.memory, peakMemory(cmd))
			case err := <-ended:
				if err != nil {
					return s, fmt.Errorf("%s: %w\n%.2000s", cmd, err, &output)
				}
				s.wall, s.cpu = time.Since(began), cpuOf(cmd)
				return s, nil
			}
		}
	}}
}

func cpuOf(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// peakMemory is that of a running process. Only Linux tells.
func peakMemory(cmd *exec.Cmd) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes * 1024
}

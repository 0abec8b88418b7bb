package gate_test

import (
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

// BenchmarkGate sets `gate`, with nothing stale, beside `git status` on 20,000 files. The ratios leave out start-up.
func BenchmarkGate(b *testing.B) {
	s := shop{testkit.NewProject(b, map[string]string{"src/cart": goodCart, cartPath: cartScenario})}
	for i := range 20000 {
		s.Write(fmt.Sprintf("lib/%02d/%d/file%d.js", i%50, i%8, i), fmt.Sprintf("export const value = %d;\n", i))
	}
	s.Commit("base")
	s.Git("checkout", "-q", "-b", "work")
	s.Write("lib/00/0/file0.js", "export const value = -1;\n")
	s.gate("", "--run")
	s.Git("status")
	commands := [][]string{{testkit.Binary(b), "gate"}, {"git", "status"}, {testkit.Binary(b), "--version"}}
	var wall, cpu [3]time.Duration
	for b.Loop() {
		for i, argv := range commands {
			cmd, started := s.Command(argv[0], argv[1:]...), time.Now()
			testkit.Must(b, cmd.Run())
			wall[i], cpu[i] = wall[i]+time.Since(started), cpu[i]+cpuTime(cmd)
		}
	}
	for unit, spent := range map[string][3]time.Duration{"wall": wall, "cpu": cpu} {
		for i, name := range []string{"gate", "status", "start"} {
			b.ReportMetric(spent[i].Seconds()*1000/float64(b.N), name+"-"+unit+"-ms")
		}
		b.ReportMetric(float64(spent[0]-spent[2])/float64(spent[1]), unit+"-ratio")
	}
}

func cpuTime(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

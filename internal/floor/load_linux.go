package floor

import (
	"fmt"
	"os"
	"runtime"
)

// loadPerCPU is the one-minute load average over the number of CPUs, or 0 if it is unknown.
func loadPerCPU() (load float64) {
	text, _ := os.ReadFile("/proc/loadavg")
	_, _ = fmt.Sscan(string(text), &load)
	return load / float64(runtime.NumCPU())
}

package floor

import (
	"encoding/binary"
	"runtime"

	"golang.org/x/sys/unix"
)

// loadPerCPU is the one-minute load average over the number of CPUs, or 0 if it is unknown.
func loadPerCPU() float64 {
	// struct loadavg: three 32-bit averages, padding, and their 64-bit scale.
	raw, err := unix.SysctlRaw("vm.loadavg")
	if err != nil || len(raw) < 24 {
		return 0
	}
	scale := max(binary.NativeEndian.Uint64(raw[16:]), 1)
	return float64(binary.NativeEndian.Uint32(raw)) / float64(scale) / float64(runtime.NumCPU())
}

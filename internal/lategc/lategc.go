// Package lategc puts off the first garbage collection until the heap has 16 MB, which most commands never reach.
//
// Our libraries allocate nearly the runtime's own 4 MB as they initialise. This package imports so little
// that it is initialised before them.
package lategc

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstPercent scales the runtime's least heap of 4 MB.
const firstPercent = 400

func init() {
	if _, chosen := os.LookupEnv("GOGC"); chosen {
		return
	}
	usual := debug.SetGCPercent(firstPercent)
	// The first collection finds this object unreachable.
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

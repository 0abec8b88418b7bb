package main

import (
	"os"

	"github.com/wicked-testing/wicked-testing/internal/bus"
)

func init() {
	bus.HelperArgument = "__announce"
	helpers[bus.HelperArgument] = func([]string) int {
		bus.Deliver(os.Stdin)
		return 0
	}
}

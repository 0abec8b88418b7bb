package main

import "github.com/wicked-testing/wicked-testing/internal/confine"

func init() {
	helpers[confine.HelperArg] = confine.Main
}

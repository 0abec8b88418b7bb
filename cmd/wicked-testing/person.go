package main

import "github.com/wicked-testing/wicked-testing/internal/person"

// terminal is where a command asks a person.
func (a *app) terminal() person.Terminal {
	a.status.clear()
	return person.Terminal{In: a.stdin, Out: a.stderr}
}

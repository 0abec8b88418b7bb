// Package lazyre compiles regular expressions on first use, to keep them out of start-up.
package lazyre

import (
	"regexp"
	"sync"
)

// New returns a function that yields the compiled pattern: `var word = lazyre.New(..)`, then `word().MatchString(s)`.
func New(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

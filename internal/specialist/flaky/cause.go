package flaky

import (
	"regexp"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// The causes.
const (
	timing, orderDep, env, resource, externalDep = "timing", "order-dep", "env", "resource", "external-dep"
)

var fixes = map[string]string{
	timing:      "Wait for the condition itself, by polling with an explicit deadline, and inject the clock and any random seed.",
	orderDep:    "Give each test state of its own: a fresh database and a fresh temporary folder, such as $WT_TMP.",
	env:         "Pin the environment (in a scenario's front matter, env.TZ: UTC and env.LANG: en_US.UTF-8), or make the code independent of it.",
	resource:    "Lease what it needs, such as a port from $WT_PORT or port 0, and release files and sockets in a teardown.",
	externalDep: "Replace the outside service with a recording, or with a stub server that the test starts itself.",
}

// byWeight ranks the experiments for when several separate. Load is last: it also breaks tests that have a plainer fault.
var byWeight = []string{orderFamily, networkFamily, portsFamily, filesFamily, zoneFamily, localeFamily, loadFamily}

var causeOf = map[string]string{
	orderFamily: orderDep, networkFamily: externalDep, portsFamily: resource, filesFamily: resource,
	zoneFamily: env, localeFamily: env, loadFamily: timing,
}

// hint is a guess at the cause, with what it goes by.
type hint struct {
	Cause string `json:"cause"`
	Why   string `json:"why"`
}

type sign struct {
	cause   string
	pattern func() *regexp.Regexp
}

var outputSigns = []sign{
	{resource, lazyre.New(`(?i)address (?:already )?in use|EADDRINUSE|too many open files|EMFILE|no space left|out of memory|cannot allocate`)},
	{externalDep, lazyre.New(`(?i)could not resolve|no such host|ENOTFOUND|name resolution|network is unreachable|service unavailable|bad gateway|too many requests|(?:error|status|HTTP):? (?:50[234]|429)`)},
	{timing, lazyre.New(`(?i)timed out|deadline exceeded|data race`)},
	{orderDep, lazyre.New(`(?i)already exists|file exists|duplicate key|unique constraint`)},
}

var sourceSigns = []sign{
	{timing, lazyre.New(`(?im)\bsleep\b|setTimeout|time\.After|\bgo func\b|\bThread\(|[^&]&$`)},
	{externalDep, lazyre.New(`https?://[a-z][\w-]*\.[a-z][\w.-]*`)},
	{env, lazyre.New(`\b(?:TZ|LANG|LC_ALL|strftime|toLocale\w+|localtime)\b`)},
}

func match(signs []sign, text, where string) *hint {
	for _, s := range signs {
		if found := s.pattern().FindString(text); found != "" {
			return &hint{s.cause, where + " has `" + found + "`"}
		}
	}
	return nil
}

func hintFromSource(source string) *hint { return match(sourceSigns, source, "its code") }

// guess is nil when nothing at all points to a cause.
func (f facts) guess(history []pastRun) *hint {
	var said string
	for _, o := range f.Failures {
		said += o.Detail + "\n"
	}
	for _, run := range history {
		said += run.Reason + "\n"
	}
	if h := match(outputSigns, said, "a failure's output"); h != nil {
		return h
	}
	if f.poisonsItself() {
		return &hint{orderDep, "it passed once and never again"}
	}
	return f.SourceHint
}

// separating lists the experiments that separate, the weightiest first.
func (f facts) separating() []trial {
	found := slices.DeleteFunc(slices.Clone(f.Experiments), func(t trial) bool { return !t.separates(f.Plain) })
	slices.SortStableFunc(found, func(a, b trial) int { return slices.Index(byWeight, a.Family) - slices.Index(byWeight, b.Family) })
	return found
}

// explains reports whether an experiment's failure is the one that plain runs have, and not a second weakness.
// A service that is cut off fails otherwise than one that is unwell, so the network is not held to that.
func (f facts) explains(t trial) bool {
	return len(f.Failures) == 0 || t.SeeksPass || t.Family == networkFamily || f.failsSo(t.Sample)
}

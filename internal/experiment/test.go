package experiment

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/onboard"
	"github.com/wicked-testing/wicked-testing/internal/spelling"
	"github.com/wicked-testing/wicked-testing/internal/testreport"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

// The codes of a test that cannot be run.
const (
	CodeTestNotFound = "ERR_TEST_NOT_FOUND"
	CodeUnavailable  = "ERR_REPRO_UNAVAILABLE"
)

const (
	testTimeout = 10 * time.Minute
	// maxSiblings keeps a command line within what a system allows.
	maxSiblings = 200
)

var nextTest = lazyre.New(`\n\s*(?:func |(?:async )?def |(?:it|test)\(|#\[test\])`)

type testSubject struct {
	project string
	tests   *onboard.Tests
	// bench is the place of the check that has the test.
	bench  int
	target guide.Test
	listed []guide.Test
}

func openTest(ctx context.Context, g Grants, f *Facts) (subject, error) {
	s := &testSubject{project: g.Project.Root()}
	if err := s.recopy(ctx); err != nil {
		return nil, err
	}
	if err := s.find(ctx, f.Test); err != nil {
		return nil, errors.Join(err, s.close())
	}
	check := s.tests.Benches[s.bench].Check
	f.Test, f.Name, f.SuiteSize, f.SharesProcess = s.target.String(), s.target.ID, len(s.listed), true
	f.Shuffles = len(check.Alone.Run) > 1 && check.Alone.Run[0] == "go" && check.Alone.Run[1] == "test"
	var near, far []string
	for _, test := range s.listed {
		switch {
		case test == s.target:
		case home(test) == home(s.target):
			near = append(near, test.String())
		default:
			far = append(far, test.String())
		}
	}
	all := append(near, far...)
	f.Siblings, f.PassedOver = all[:min(len(all), maxSiblings)], all[min(len(all), maxSiblings):]
	f.Source, f.Context = s.source(ctx, g)
	return s, nil
}

// home is the file or the suite of a test, as far as its name tells.
func home(t guide.Test) string {
	if file, _, found := strings.Cut(t.ID, "::"); found {
		return file
	}
	return t.Q
}

// SameTest reports whether a name from a report, such as tests.test_cart::test_total, stands for a runner's id.
func SameTest(reported, id string) bool {
	dotted := strings.NewReplacer(".py::", ".", "::", ".", "/", ".", " > ", " ")
	reported, id = "."+dotted.Replace(reported), "."+dotted.Replace(id)
	return strings.HasSuffix(reported, id)
}

// find takes a test's exact id, or else a name that only one test answers to.
func (s *testSubject) find(ctx context.Context, name string) error {
	var ids []string
	var alike []testSubject
	for i, bench := range s.tests.Benches {
		listed, err := bench.List(ctx)
		if err != nil {
			return fault.New(CodeUnavailable, "cannot list the tests of %s: %w", bench.Check.Label(), err).WithFix("mend the build, or the build guide")
		}
		for _, test := range listed {
			if test.String() == name {
				s.bench, s.target, s.listed = i, test, listed
				return nil
			}
			if ids = append(ids, test.ID); SameTest(name, test.ID) || SameTest(test.ID, name) {
				alike = append(alike, testSubject{bench: i, target: test, listed: listed})
			}
		}
	}
	missing := fault.New(CodeTestNotFound, "no single test is named %.200q", name)
	switch {
	case len(alike) == 1:
		s.bench, s.target, s.listed = alike[0].bench, alike[0].target, alike[0].listed
		return nil
	case len(alike) > 1:
		return missing.WithFix("name one in full, such as %q or %q", alike[0].target, alike[1].target)
	}
	if meant, ok := spelling.Nearest(name, 4, ids...); ok {
		return missing.WithFix("did you mean %s?", meant)
	}
	return missing.WithFix("give its id as the build guide's list prints it; there are %d", len(ids))
}

// source finds the test's text, and that of its file, by its name. It only serves for hints.
func (s *testSubject) source(ctx context.Context, g Grants) (own, file string) {
	name := s.target.ID
	for _, separator := range []string{"::", " > "} {
		if i := strings.LastIndex(name, separator); i >= 0 {
			name = name[i+len(separator):]
		}
	}
	name, _, _ = strings.Cut(name, "[")
	paths, _ := worktree.Files(ctx, s.project)
	paths = slices.DeleteFunc(paths, func(p string) bool { return !strings.Contains(p, "test") && !strings.Contains(p, "spec") })
	for _, candidate := range append([]string{path.Join(s.tests.Benches[s.bench].Check.Dir(), home(s.target))}, paths...) {
		text, _ := g.Project.ReadText(candidate, maxSourceBytes)
		for _, end := range []string{"(", `"`, "'"} {
			if _, rest, found := strings.Cut(string(text), name+end); found {
				return nextTest().Split(rest, 2)[0], string(text)
			}
		}
	}
	return "", ""
}

func (s *testSubject) root() string { return s.tests.Benches[s.bench].Copy.Root }

func (s *testSubject) recopy(ctx context.Context) error {
	tests, err := onboard.OpenTests(ctx, s.project, testTimeout)
	if err == nil && len(tests.Benches) <= s.bench {
		err = errors.Join(errors.New("no check can list its tests and run one alone"), tests.Close())
	}
	if err != nil {
		return fault.New(CodeUnavailable, "single tests cannot be run: %w", err).WithFix("see `wicked-testing guide discover`, or name a scenario")
	}
	if s.tests != nil {
		err = s.close()
	}
	s.tests = tests
	return err
}

func (s *testSubject) close() error { return s.tests.Close() }

func (s *testSubject) run(ctx context.Context, c Condition, set *setting) (Outcome, error) {
	var chosen []guide.Test
	for _, name := range c.After {
		i := slices.IndexFunc(s.listed, func(t guide.Test) bool { return t.String() == name })
		if i < 0 {
			return Outcome{}, fault.New(CodeTestNotFound, "there is no test %.200q beside %s", name, s.target)
		}
		chosen = append(chosen, s.listed[i])
	}
	var tokens []string
	if c.Shuffle != 0 {
		tokens = []string{fmt.Sprintf("-shuffle=%d", c.Shuffle)}
	}
	bench := *s.tests.Benches[s.bench]
	bench.Env, bench.Wrapper = c.Env, slices.Concat(set.outer, set.wrapper)
	ran := bench.Chosen(ctx, append(chosen, s.target), tokens...)
	if ran.Err != nil {
		return Outcome{}, fault.New(CodeUnavailable, "the test %s", ran)
	}
	named := slices.ContainsFunc(ran.Failures, func(t guide.Test) bool { return t.ID == s.target.ID || strings.HasPrefix(t.ID, s.target.ID+"/") })
	executed, counted := ran.TestsExecuted()
	switch {
	case named, len(chosen) == 0 && (ran.TimedOut || bench.Failed(ran) && (!counted || executed > 0)):
		return Outcome{Result: Fail, Detail: textfile.OneLine(failureText(ran.Log()))}, nil
	case counted && executed == 0, !ran.Green() && len(ran.Failures) == 0:
		return Outcome{Result: Void, Detail: "the test did not run: its runner " + ran.String()}, nil
	}
	return Outcome{Result: Pass}, nil
}

// failureText is the end of what a runner printed, unless it printed a report that says what failed.
func failureText(log string) string {
	if report, err := testreport.Parse("of the run", []byte(log)); err == nil {
		if i := slices.IndexFunc(report.Cases, func(c testreport.Case) bool { return c.Status.Bad() }); i >= 0 {
			log = report.Cases[i].Detail
		}
	}
	return textfile.Tail(log, maxDetail)
}

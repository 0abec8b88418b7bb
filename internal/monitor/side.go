package monitor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/coverage"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/scratch"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const commandTimeout = 20 * time.Minute

var (
	// A linter's finding starts with a place, or stands under its file's name as ESLint has it.
	placedProblem   = lazyre.New(`^\s*(?:vet: |--> )?(?:\./)?([^\s:()]+\.\w+)[:(](\d+)(?:[:,]\d+)?\)?:?\s*(.*)$`)
	indentedProblem = lazyre.New(`^\s+(\d+):\d+\s+((?:error|warning)\s.*)$`)
)

// side is what was measured on the base, or on the work tree.
type side struct {
	project *codefacts.Project
	lint    []linted
	// coverage holds what could be read; uncovered says what could not.
	coverage  coverage.Report
	uncovered []string
	// failing names the test commands that ran to their end and failed.
	failing []string
}

// linted is one run of a linter.
type linted struct {
	label, ending string
	ran, passed   bool
	problems      []Finding
}

// measureSide works in a scratch copy of a commit, or of the work tree for an empty one.
func measureSide(ctx context.Context, root, commit, name string, c *checks) (_ *side, err error) {
	copied, err := scratch.New(ctx, root, scratch.Options{Commit: commit, WillInstall: len(c.install) > 0})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, copied.Close()) }()
	s := &side{coverage: coverage.Report{Files: map[string]coverage.Lines{}}}
	if s.project, err = codefacts.Load(ctx, copied.Root); err != nil {
		return nil, err
	}
	run := func(check *guide.Check) *guide.Run {
		progress.Report(ctx, "running %s on %s", check.Label(), name)
		return (&guide.Bench{Check: check, Copy: copied, Timeout: commandTimeout, Env: []string{"CI=1"}}).Exec(ctx, check.Run)
	}
	for _, check := range c.install {
		if installed := run(check); !installed.OK() {
			why := fmt.Sprintf("%s %s", check.Label(), installed)
			s.uncovered = []string{why}
			for range c.lint {
				s.lint = append(s.lint, linted{label: check.Label(), ending: installed.String()})
			}
			return s, ctx.Err()
		}
	}
	for _, check := range c.lint {
		r := run(check)
		s.lint = append(s.lint, linted{check.Label(), r.String(), ended(r), r.OK(), problemsIn(r.Log(), s.project.Paths, check.Dir())})
	}
	for _, check := range c.test {
		// A report that was committed, or left by an earlier command, is not this run's.
		for _, stale := range coverage.Find(copied.Root, check.Dir()) {
			if err := os.Remove(filepath.Join(copied.Root, stale.Path)); err != nil {
				return nil, err
			}
		}
		s.addCoverage(copied.Root, check, run(check))
	}
	return s, ctx.Err()
}

// ended reports whether a command ran to its end; a shell gives 126 or 127 for a program that it cannot start.
func ended(r *guide.Run) bool { return r.Err == nil && !r.TimedOut && r.Exit < 126 }

func (s *side) addCoverage(root string, check *guide.Check, r *guide.Run) {
	found := coverage.Find(root, check.Dir())
	if !r.OK() || len(found) == 0 {
		why := fmt.Sprintf("`%s` %s", strings.Join(check.Run, " "), r)
		if r.OK() {
			why += ", and left no coverage report"
		} else if ended(r) {
			s.failing = append(s.failing, why)
		}
		s.uncovered = append(s.uncovered, why)
		return
	}
	report, err := coverage.Read(filepath.Join(root, found[0].Path))
	if err != nil {
		s.uncovered = append(s.uncovered, err.Error())
		return
	}
	sources := slices.DeleteFunc(slices.Clone(s.project.Paths), func(name string) bool { return !codefacts.Under(name, check.Dir()) })
	rooted := report.Rooted(sources)
	for name := range rooted.Files {
		if codefacts.IsTest(name) {
			delete(rooted.Files, name)
		}
	}
	s.coverage.Merge(rooted)
}

// projectPath is the longest end of a linter's path that the project has, or "". The start cannot be relied on:
// a cached result names the copy in which it was first made.
func projectPath(paths []string, dir, name string) string {
	for rest, more := path.Join(dir, filepath.ToSlash(name)), true; more; _, rest, more = strings.Cut(rest, "/") {
		if _, found := slices.BinarySearch(paths, rest); found {
			return rest
		}
	}
	return ""
}

func problemsIn(log string, paths []string, dir string) (problems []Finding) {
	heading := ""
	for _, line := range strings.Split(log, "\n") {
		parts := placedProblem().FindStringSubmatch(line)
		if indented := indentedProblem().FindStringSubmatch(line); indented != nil {
			parts = []string{line, heading, indented[1], indented[2]}
		}
		if parts == nil {
			heading = strings.TrimSpace(line)
			continue
		}
		finding := Finding{Signal: signalLint, File: projectPath(paths, dir, parts[1]), Problem: textfile.Clip(textfile.OneLine(parts[3]), 200)}
		_, _ = fmt.Sscan(parts[2], &finding.Line) // digits, by the pattern
		// A crash names places too, but outside the project or with no message.
		if finding.File != "" && (finding.Problem != "" || strings.Contains(line, "--> ")) {
			problems = append(problems, finding)
		}
	}
	return problems
}

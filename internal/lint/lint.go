// Package lint finds what is wrong with a folder of scenarios, without running any.
package lint

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

// The rules, as an exceptions file names them.
const (
	RuleInvalid     = "invalid"
	RuleFrontMatter = "front-matter"
	RuleDuplicate   = "duplicate-name"
	RuleReference   = "reference"
	RuleUncovered   = "uncovered-criterion"
	RuleProse       = "prose"
	RuleBlocklist   = "blocklist"
	// RuleException is for a fault of the exceptions file itself, and cannot be excepted.
	RuleException = "exception"
)

// The severities. Only an error fails.
const (
	Error   = "error"
	Warning = "warning"
)

// Finding is one fault.
type Finding struct {
	File     string `json:"file"`
	Line     int    `json:"line,omitempty"`
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
}

// Request names what to lint. Blocklist and Exceptions are absolute; empty means the usual files beside the scenarios.
type Request struct {
	Paths                 []string
	Blocklist, Exceptions string
}

// Report is the findings that no exception covers.
type Report struct {
	Verdict   verdict.Word `json:"verdict"`
	Scenarios int          `json:"scenarios"`
	Findings  []Finding    `json:"findings"`
	Excepted  int          `json:"excepted"`
}

// Run lints scenario files and folders.
func Run(ctx context.Context, project grant.ReadProject, in Request) (*Report, error) {
	files, err := pipeline.Discover(project, in.Paths...)
	if err != nil {
		return nil, err
	}
	sources, err := worktree.Files(ctx, project.Root())
	if err != nil {
		return nil, err
	}
	l := &linter{project: project, sources: sources, names: map[string]string{}, findings: []Finding{}}
	folders := l.folders(in.Paths)
	blocked, err := readBlocklist(cmp.Or(in.Blocklist, l.usualFile(folders, blocklistName)))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		l.checkScenario(ctx, file)
	}
	for _, file := range l.shipped(files, in.Paths) {
		l.checkLeaks(file, blocked)
	}
	report := &Report{Verdict: verdict.Pass, Scenarios: len(files)}
	if report.Excepted, err = l.except(cmp.Or(in.Exceptions, l.usualFile(folders, exceptionsName)), files); err != nil {
		return nil, err
	}
	slices.SortStableFunc(l.findings, func(a, b Finding) int {
		return cmp.Or(strings.Compare(a.Severity, b.Severity), strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	if report.Findings = l.findings; len(l.findings) > 0 && l.findings[0].Severity == Error {
		report.Verdict = verdict.Fail
	}
	return report, nil
}

type linter struct {
	project grant.ReadProject
	// sources are all of the project's files.
	sources []string
	// names maps a scenario's name, in lower case, to the first file that has it.
	names    map[string]string
	findings []Finding
}

func (l *linter) add(severity, rule, file string, line int, format string, args ...any) {
	l.findings = append(l.findings, Finding{file, line, rule, severity, fmt.Sprintf(format, args...)})
}

var lineInError = lazyre.New(`(?s)^.*?:(\d+): (.*)$`)

func (l *linter) invalid(file string, err error) {
	line, message := 0, err.Error()
	if parts := lineInError().FindStringSubmatch(message); parts != nil {
		line, _ = strconv.Atoi(parts[1])
		message = parts[2]
	}
	l.add(Error, RuleInvalid, file, line, "%s", message)
}

// folders lists the folders that paths name or lie in, each followed by those above it.
func (l *linter) folders(paths []string) (folders []string) {
	for _, name := range paths {
		_, rel, _ := l.project.Resolve(name)
		for ; rel != "."; rel = path.Dir(rel) {
			folders = append(folders, rel)
		}
	}
	return append(folders, ".")
}

func (l *linter) usualFile(folders []string, name string) string {
	for _, folder := range folders {
		if abs, _, err := l.project.Resolve(path.Join(folder, name)); err == nil && diskfile.Exists(abs) {
			return abs
		}
	}
	return ""
}

// shipped is the scenarios and the fixtures beside them, since a name leaks from either.
func (l *linter) shipped(scenarios, paths []string) []string {
	files := slices.Clone(scenarios)
	for _, name := range paths {
		_, rel, _ := l.project.Resolve(name)
		for _, source := range l.sources {
			if rel == "." || strings.HasPrefix(source, rel+"/") {
				files = append(files, source)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (l *linter) exists(name string) bool {
	abs, _, err := l.project.Resolve(name)
	if err == nil {
		_, err = os.Stat(abs)
	}
	return err == nil
}

package risk

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/coverage"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/survey"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/store"
)

const (
	maxCommits = 1000
	// sweepingFiles marks a commit such as a reformat or an import, which says nothing about any one file.
	sweepingFiles = 100
	failureWindow = 90 * 24 * time.Hour
	topScale      = 5
)

var (
	fixSubject = lazyre.New(`(?i)\b((bug|hot)?fix(e[sd]|ing)?|bugs?|revert(s|ed)?|regression|crash(es)?|mend(s|ed)?|repair(s|ed)?)\b`)
	cosmetic   = lazyre.New(`(?i)\b(typos?|spelling|lint(er|ing)?|format(ting)?|docs?|comments?|whitespace)\b`)
)

// facts is what the project knows about its files.
type facts struct {
	project          *codefacts.Project
	graph            codefacts.Graph
	scenarios        []survey.Scenario
	commits, fixes   map[string]int
	failedByScenario map[string]int
	coverage         *coverage.Report
	unmeasured       []string
}

func gather(ctx context.Context, g Grants, s *survey.Survey) (*facts, error) {
	f := &facts{
		project: s.Project, graph: s.Project.Dependants(), scenarios: s.Scenarios(g.Project),
		commits: map[string]int{}, fixes: map[string]int{}, failedByScenario: map[string]int{},
	}
	f.readHistory(ctx, g.Project.Root())
	f.readCoverage(g.Project.Root())
	return f, f.readFailures(g.Read.Reader())
}

func (f *facts) readHistory(ctx context.Context, root string) {
	log, err := git.Log(ctx, root, git.LogQuery{Limit: maxCommits})
	if err != nil || len(log) == 0 {
		f.unmeasured = append(f.unmeasured, "churn and fixes: there is no git history")
	} else if shallow, _ := git.Line(ctx, root, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		f.unmeasured = append(f.unmeasured, "churn and fixes: the clone is shallow, so they are too low")
	}
	for _, commit := range log {
		if len(commit.Files) > sweepingFiles || commit.Time.Before(log[0].Time.AddDate(-1, 0, 0)) {
			continue
		}
		isFix := fixSubject().MatchString(commit.Subject) && !cosmetic().MatchString(commit.Subject)
		for _, file := range commit.Files {
			if f.commits[file]++; isFix {
				f.fixes[file]++
			}
		}
	}
}

func (f *facts) readCoverage(root string) {
	why := "no lcov, Cobertura or Go cover report was found"
	for _, found := range coverage.Find(root) {
		report, err := coverage.Read(filepath.Join(root, found.Path))
		if err == nil {
			f.coverage = report.Rooted(f.project.Paths)
			return
		}
		why = err.Error()
	}
	f.coverage = &coverage.Report{}
	f.unmeasured = append(f.unmeasured, "coverage: "+why+", so only whether a test uses the file counts")
}

func (f *facts) readFailures(ledger *store.Reader) error {
	runs, err := ledger.Runs(store.Filter{Status: store.RunFailed, Since: stamp.Format(time.Now().Add(-failureWindow))})
	if err != nil || len(runs) == 0 {
		return err
	}
	names, err := ledger.Names()
	if err != nil {
		return err
	}
	for _, run := range runs {
		f.failedByScenario[names.ByID[run.ScenarioID]]++
	}
	return nil
}

// steps counts the thresholds that a value reaches.
func steps(value int, thresholds ...int) int {
	n, _ := slices.BinarySearch(thresholds, value+1)
	return n
}

// assess scores a file. Each sign of trouble adds half points to a likelihood of 1.
func (f *facts) assess(file *codefacts.File) Risk {
	r := Risk{File: file.Path, Commits: f.commits[file.Path], Fixes: f.fixes[file.Path]}
	for _, fn := range file.Functions {
		if !file.InTest(fn.Span.Start) {
			r.Complexity = max(r.Complexity, fn.Complexity)
		}
	}
	tested := len(file.Functions) == 0 || len(file.Tests()) > 0
	for _, s := range f.scenarios {
		if s.Claims(file.Path) || strings.Contains(s.Commands, file.Path) {
			tested = true
			r.Failures += f.failedByScenario[s.Name]
		}
	}
	for _, user := range f.graph.Reach(file.Path) {
		if f.project.File(user).IsTest {
			tested = true
		} else if slices.Contains(f.graph[file.Path], user) {
			r.Dependants++
		} else {
			r.Indirect++
		}
	}
	halves := 0
	var why []string
	add := func(points int, reason string) {
		if halves += points; points > 0 {
			why = append(why, reason)
		}
	}
	add(steps(r.Commits, 5, 15), textfile.Count(r.Commits, "commit"))
	add(steps(r.Fixes, 1, 3, 5), textfile.Count(r.Fixes, "fix commit"))
	add(steps(r.Complexity, 11, 16), fmt.Sprintf("complexity %d", r.Complexity))
	if lines := f.coverage.Files[file.Path]; len(lines) > 0 {
		r.Coverage = new(int(lines.Count().Percent()))
		add(2-steps(*r.Coverage, 50, 80, 90), fmt.Sprintf("%d%% covered", *r.Coverage))
	} else if !tested {
		add(2, "no test uses it")
	}
	add(steps(r.Failures, 1, 2, 5), textfile.Count(r.Failures, "failed run"))
	r.Likelihood = min(topScale, 1+(halves+1)/2)
	r.Impact = 1 + steps(r.Dependants+min(r.Indirect/4, 4), 1, 2, 5, 10)
	if r.Impact < 3 && len(file.Routes())+len(file.EntryPoints()) > 0 {
		r.Impact, why = 3, append(why, "users reach it directly")
	}
	r.Score, r.Why = r.Likelihood*r.Impact, strings.Join(why, ", ")
	r.NeedsMitigation = r.Score >= blockingScore
	return r
}

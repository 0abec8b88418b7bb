// Package record lists a project's scenarios with their runs, for the specialists that go by history.
package record

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/scenario"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/store"
)

// Grants is the profile that List needs.
type Grants struct {
	Project grant.ReadProject
	Ledger  grant.ReadLedger
}

// Scenario is one in the project's folder of scenarios, or one that has run.
type Scenario struct {
	Name  string   `json:"name"`
	Path  string   `json:"path,omitempty"`
	Paths []string `json:"paths,omitempty"`
	// Critical is set by the tag critical or p0.
	Critical bool `json:"critical,omitempty"`
	// Source is nil when the file is gone.
	Source []byte `json:"-"`
	// Runs are those since the time asked for, oldest first.
	Runs []Run `json:"runs"`
}

// Run is the last word on a run.
type Run struct {
	ID      string       `json:"run_id"`
	At      time.Time    `json:"at"`
	Verdict verdict.Word `json:"verdict"`
	// Tree and Plan are known only from the signed journal. Without them, anyone could have written the verdict.
	Tree string `json:"tree,omitempty"`
	Plan string `json:"plan,omitempty"`
	// Created are the files that the run left behind.
	Created []string `json:"-"`
}

// FlakeRate is the share of runs that failed where the same plan also passed on the same tree.
func (s *Scenario) FlakeRate() float64 {
	passed, flakes := map[[2]string]bool{}, 0
	for _, r := range s.Runs {
		if r.Verdict == verdict.Pass && r.Tree != "" {
			passed[[2]string{r.Tree, r.Plan}] = true
		}
	}
	for _, r := range s.Runs {
		if r.Verdict == verdict.Fail && passed[[2]string{r.Tree, r.Plan}] {
			flakes++
		}
	}
	return float64(flakes) / float64(max(len(s.Runs), 1))
}

type listing struct {
	Grants
	since     time.Time
	scenarios []*Scenario
}

// List leaves out specialists' runs, which say nothing of their targets.
func List(g Grants, history *journal.History, since time.Time) ([]*Scenario, error) {
	l := &listing{Grants: g, since: since}
	files, err := pipeline.Discover(g.Project, project.ScenariosDirName)
	if err != nil && fault.Code(err) != pipeline.CodeScenarioNotFound {
		return nil, err
	}
	for _, file := range files {
		l.at(file, "")
	}
	signed, err := l.addSigned(history)
	if err != nil {
		return nil, err
	}
	if err := l.addUnsigned(signed); err != nil {
		return nil, err
	}
	for _, s := range l.scenarios {
		slices.SortStableFunc(s.Runs, func(a, b Run) int { return a.At.Compare(b.At) })
	}
	slices.SortFunc(l.scenarios, func(a, b *Scenario) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Path, b.Path))
	})
	return l.scenarios, nil
}

// at finds or adds a scenario, by its file if it has one.
func (l *listing) at(file, name string) *Scenario {
	if i := slices.IndexFunc(l.scenarios, func(s *Scenario) bool { return file != "" && s.Path == file || file == "" && s.Name == name }); i >= 0 {
		return l.scenarios[i]
	}
	s := &Scenario{Name: cmp.Or(name, file), Path: file, Runs: []Run{}}
	l.scenarios = append(l.scenarios, s)
	// A file that is gone or broken still has its runs.
	s.Source, _ = l.Project.ReadText(file, scenario.MaxBytes)
	if front, err := scenario.ParseFrontMatter(file, s.Source); err == nil && s.Source != nil {
		s.Name, s.Paths = cmp.Or(front.Name, s.Name), front.Paths
		s.Critical = slices.ContainsFunc(front.Tags, func(tag string) bool { return strings.EqualFold(tag, "critical") || strings.EqualFold(tag, "p0") })
	}
	return s
}

func (l *listing) addSigned(history *journal.History) (runIDs map[string]bool, err error) {
	attempts, err := journal.Attempts(history)
	runIDs = map[string]bool{}
	for file, runs := range attempts {
		for _, a := range runs {
			runIDs[a.RunID] = true
			run := Run{ID: a.RunID, Verdict: a.Verdict.Verdict, Tree: a.TreeBefore, Plan: a.PlanID, Created: a.Created}
			if run.At, _ = stamp.Parse(a.Started); run.At.Before(l.since) {
				continue
			}
			if run.Verdict != verdict.Fail && !a.Reviewed {
				run.Verdict = verdict.Inconclusive
			}
			s := l.at(file, a.ScenarioName)
			s.Runs = append(s.Runs, run)
		}
	}
	return runIDs, err
}

// addUnsigned adds what only the ledger has, such as the Node package's verdicts.
func (l *listing) addUnsigned(seen map[string]bool) error {
	ledger := l.Ledger.Reader()
	known, err := ledger.Scenarios(store.Filter{})
	if err != nil {
		return err
	}
	for _, record := range known {
		if strings.HasPrefix(record.Name, specialist.LedgerPrefix) {
			continue
		}
		verdicts, err := ledger.Verdicts(store.Filter{ScenarioID: record.ID, Since: stamp.Format(l.since)})
		if err != nil {
			return err
		}
		for _, v := range verdicts {
			if !seen[v.RunID] && !slices.Contains(specialist.Names(), strings.TrimPrefix(v.Reviewer, "wicked-testing:")) {
				seen[v.RunID] = true
				at, _ := stamp.Parse(v.CreatedAt)
				s := l.at(record.SourcePath, record.Name)
				s.Runs = append(s.Runs, Run{ID: v.RunID, At: at, Verdict: v.Verdict})
			}
		}
	}
	return nil
}

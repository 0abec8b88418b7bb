package release

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/coverage"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/gate"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/record"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

func collect(ctx context.Context, run *specialist.Run, g record.Grants, in input) error {
	if in.WindowDays < 0 || in.WindowDays > 3650 {
		return fault.Usage("window_days is from 1 to 3650")
	}
	since := time.Now().AddDate(0, 0, -cmp.Or(in.WindowDays, defaultDays))
	history, err := g.Ledger.Journal()
	if err != nil {
		return err
	}
	scenarios, err := record.List(g, history, since)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(scenarios, func(s *record.Scenario) bool { return len(s.Runs) > 0 }) {
		return fault.New("ERR_EMPTY_WINDOW", "no scenario has run since %s", since.Format(time.DateOnly)).
			WithFix("run `wicked-testing acceptance scenarios/`, or widen window_days")
	}
	for _, name := range slices.Concat(in.Critical, in.Waivers) {
		if !slices.ContainsFunc(scenarios, func(s *record.Scenario) bool { return isAmong(s, []string{name}) }) {
			return fault.Usage("there is no scenario %.80q", name)
		}
	}
	if err := doubtDamage(run, g, history, scenarios, since); err != nil {
		return err
	}
	now, err := worktree.Take(ctx, g.Project.Root())
	if err != nil {
		return err
	}
	var window []standing
	for _, s := range scenarios {
		window = append(window, standing{Scenario: s, Edited: editedSince(g.Project.Root(), s, scenarios, now)})
	}
	deltas, err := coverageDeltas(ctx, run, g, in, now.Paths())
	if err != nil {
		return err
	}
	return errors.Join(run.WriteJSON(windowFile, window), run.WriteJSON(coverageFile, deltas),
		run.WriteJSON(quarantinesFile, append([]journal.Quarantine{}, journal.ActiveQuarantines(history, time.Now())...)))
}

// doubtDamage notes whatever could hide a FAIL.
func doubtDamage(run *specialist.Run, g record.Grants, history *journal.History, scenarios []*record.Scenario, since time.Time) error {
	for _, problem := range history.Problems {
		run.Doubt("the journal is damaged: %s", problem.Message)
	}
	for _, s := range scenarios {
		problems, err := g.Ledger.Reader().Doubts(s.Name, stamp.Format(since))
		if err != nil {
			return err
		}
		if len(problems) > 0 {
			run.Doubt("the ledger is damaged: %s", problems[0])
			break
		}
	}
	return nil
}

// editedSince names one thing that a scenario depends on and that changed after its last signed run began.
func editedSince(root string, s *record.Scenario, all []*record.Scenario, now *worktree.Snapshot) string {
	if len(s.Runs) == 0 {
		return ""
	}
	last := s.Runs[len(s.Runs)-1]
	if last.Tree == "" || last.Tree == now.Digest() {
		return ""
	}
	then, err := worktree.Load(root, last.Tree)
	if err != nil {
		return "the work tree"
	}
	leftByARun := func(file string) bool {
		return slices.ContainsFunc(all, func(s *record.Scenario) bool {
			return slices.ContainsFunc(s.Runs, func(r record.Run) bool { return !r.At.Before(last.At) && slices.Contains(r.Created, file) })
		}) && then.FileDigest(file) == ""
	}
	for _, change := range then.Diff(now) {
		matters := worktree.Match(s.Paths, change.Path) || len(s.Paths) == 0 && path.Ext(change.Path) != ".md"
		if change.Path == s.Path || matters && !leftByARun(change.Path) {
			return change.Path
		}
	}
	return ""
}

func coverageDeltas(ctx context.Context, run *specialist.Run, g record.Grants, in input, paths []string) ([]delta, error) {
	deltas := []delta{}
	if in.Coverage == "" && in.BaseCoverage == "" {
		run.Note("Coverage was not compared: give coverage and base_coverage.")
		return deltas, nil
	}
	if in.Coverage == "" || in.BaseCoverage == "" {
		return nil, fault.Usage("coverage and base_coverage go together")
	}
	var reports []*coverage.Report
	for _, name := range []string{in.BaseCoverage, in.Coverage} {
		text, err := g.Project.ReadText(name, coverage.MaxSize)
		if err != nil {
			return nil, err
		}
		report, err := coverage.Parse(name, text)
		if err != nil {
			return nil, err
		}
		run.MarkSupplied("the report %s", name)
		reports = append(reports, report.Rooted(paths))
	}
	touched, err := touchedFiles(ctx, g.Project.Root(), in.Base)
	for _, name := range slices.Sorted(maps.Keys(reports[0].Files)) {
		if touched == nil || touched[name] {
			deltas = append(deltas, delta{name, reports[0].Files[name].Count().Percent(), reports[1].Files[name].Count().Percent()})
		}
	}
	return deltas, err
}

// touchedFiles is nil, meaning all, without a base: on the default branch nothing would count as touched.
func touchedFiles(ctx context.Context, root, ref string) (map[string]bool, error) {
	if ref == "" {
		return nil, nil
	}
	base, err := gate.ResolveBase(ctx, root, ref)
	if err != nil {
		return nil, err
	}
	changes, err := git.Changed(ctx, root, base)
	touched := map[string]bool{}
	for _, change := range changes {
		touched[change.Path] = true
	}
	return touched, err
}

package ledger

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/scenario"
	"github.com/wicked-testing/wicked-testing/internal/spelling"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/store"
)

// The states by which a listing of scenarios can be narrowed.
const (
	StateActive   = "active"
	StateArchived = "archived"
)

// Scenario is a scenario that the ledger knows, or a file in scenarios/ that has never run and so has no id.
type Scenario struct {
	ID          string       `json:"id,omitempty"`
	Name        string       `json:"name"`
	ProjectName string       `json:"project_name"`
	SourcePath  string       `json:"source_path,omitempty"`
	State       string       `json:"state"`
	LastVerdict verdict.Word `json:"last_verdict,omitempty"`
	LastRunID   string       `json:"last_run_id,omitempty"`
	LastRunAt   string       `json:"last_run_at,omitempty"`
	// Problem says why the file cannot run.
	Problem string `json:"problem,omitempty"`
	Body    string `json:"body,omitempty"`
}

// Scenarios is a page of scenarios, or the one that was shown or archived.
type Scenarios struct {
	Scenarios []*Scenario `json:"scenarios"`
	Paging
}

func listScenarios(ctx context.Context, g Grants, in Request) (*Scenarios, error) {
	state := cmp.Or(normalStatus(in.Status), StateActive)
	if !slices.Contains([]string{StateActive, StateArchived, "all"}, state) {
		return nil, fault.New(store.CodeFilterInvalid, "a scenario cannot be %.40q", in.Status).WithFix("use active, archived or all")
	}
	all, err := knownScenarios(g, in.Project)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(s *Scenario) bool { return state != "all" && s.State != state })
	all, limit := all[min(in.Offset, len(all)):], pageSize(in.Limit)
	for _, s := range all[:min(limit, len(all))] {
		s.Body = ""
		if err := s.addLastRun(g.Read.Reader()); err != nil {
			return nil, err
		}
	}
	const next = "write scenarios in " + project.ScenariosDirName + "/, and run them with `acceptance`"
	return page(ctx, all, limit, in.Offset, next, func(rows []*Scenario, paging Paging) *Scenarios { return &Scenarios{rows, paging} }), nil
}

// knownScenarios joins the ledger's records with the files in scenarios/, in order of name.
func knownScenarios(g Grants, projectName string) (all []*Scenario, err error) {
	ledger := g.Read.Reader()
	if _, err := ledger.ProjectID(projectName); err != nil {
		return nil, err
	}
	records, err := ledger.Scenarios(store.Filter{Project: projectName, Deleted: true})
	if err != nil {
		return nil, err
	}
	names, err := ledger.Names()
	if err != nil {
		return nil, err
	}
	for _, r := range records {
		s := &Scenario{ID: r.ID, Name: r.Name, ProjectName: names.ByID[r.ProjectID], SourcePath: r.SourcePath, State: StateActive, Body: r.Body}
		if r.Deleted {
			s.State = StateArchived
		}
		all = append(all, s)
	}
	own, err := ledger.ProjectName()
	if err == nil && (projectName == "" || projectName == own) {
		all, err = addFiles(g, all, own)
	}
	slices.SortStableFunc(all, func(a, b *Scenario) int { return strings.Compare(a.Name, b.Name) })
	return all, err
}

func addFiles(g Grants, all []*Scenario, projectName string) ([]*Scenario, error) {
	files, err := pipeline.Discover(g.Project, project.ScenariosDirName)
	if err != nil && fault.Code(err) != pipeline.CodeScenarioNotFound {
		return nil, err
	}
	byPath := map[string]*Scenario{}
	for _, s := range slices.Backward(all) {
		byPath[s.SourcePath] = s
	}
	for _, file := range files {
		found := &Scenario{Name: file, ProjectName: projectName, SourcePath: file, State: StateActive}
		text, err := g.Project.ReadText(file, scenario.MaxBytes)
		var compiled *plan.Plan
		if err == nil {
			compiled, err = plan.Compile(file, text)
		}
		if err != nil {
			found.Problem = err.Error()
		} else {
			found.Name = compiled.Name
		}
		if known := byPath[file]; known != nil && (err != nil || known.Name == found.Name) {
			known.Problem = found.Problem
		} else {
			all = append(all, found)
		}
	}
	return all, nil
}

func (s *Scenario) addLastRun(ledger *store.Reader) error {
	if s.ID == "" {
		return nil
	}
	runs, err := ledger.Runs(store.Filter{ScenarioID: s.ID, Limit: 1})
	if err != nil || len(runs) == 0 {
		return err
	}
	s.LastRunID, s.LastRunAt = runs[0].ID, runs[0].StartedAt
	verdicts, err := ledger.Verdicts(store.Filter{RunID: s.LastRunID, Limit: 1})
	if len(verdicts) > 0 {
		s.LastVerdict = verdicts[0].Verdict
	}
	return err
}

func findScenario(g Grants, in Request) (*Scenario, error) {
	if in.Scenario == "" {
		return nil, fault.Usage("%s needs a scenario", in.Action).WithFix("give its name, path or id")
	}
	all, err := knownScenarios(g, in.Project)
	if err != nil {
		return nil, err
	}
	_, rel, _ := g.Project.Resolve(in.Scenario)
	var names []string
	var found []*Scenario
	for _, s := range all {
		if names = append(names, s.Name); s.ID == in.Scenario || strings.EqualFold(s.Name, in.Scenario) || rel != "" && s.SourcePath == rel {
			found = append(found, s)
		}
	}
	switch len(found) {
	case 1:
		return found[0], found[0].addLastRun(g.Read.Reader())
	case 0:
		notFound := fault.New(pipeline.CodeScenarioNotFound, "there is no scenario %.80q", in.Scenario).WithFix("see `wicked-testing scenarios list`")
		if near, ok := spelling.Nearest(in.Scenario, 3, names...); ok {
			notFound = notFound.WithFix("did you mean %q?", near)
		}
		return nil, notFound
	}
	return nil, fault.Usage("%.80q names %d scenarios", in.Scenario, len(found)).WithFix("add the project, or give the id or the path")
}

// showScenario prefers the file to the ledger's copy, which is as old as the last run.
func showScenario(g Grants, in Request) (*Scenarios, error) {
	s, err := findScenario(g, in)
	if err != nil {
		return nil, err
	}
	if s.hasFile(g) {
		text, err := g.Project.ReadText(s.SourcePath, scenario.MaxBytes)
		if err != nil {
			return nil, err
		}
		s.Body = string(text)
	}
	return &Scenarios{[]*Scenario{s}, Paging{Count: 1, Next: "`acceptance` runs its file as that now stands"}}, nil
}

func (s *Scenario) hasFile(g Grants) bool {
	abs, _, err := g.Project.Resolve(s.SourcePath)
	return s.SourcePath != "" && err == nil && diskfile.Exists(abs)
}

func archiveScenario(g Grants, in Request) (*Scenarios, error) {
	s, err := findScenario(g, in)
	if err != nil {
		return nil, err
	}
	var record *store.Scenario
	err = g.Write.Writer().Write(func(tx *store.Tx) (err error) {
		record = &store.Scenario{Meta: store.Meta{ID: s.ID}, Name: s.Name, SourcePath: s.SourcePath, FormatVersion: "1.0"}
		if s.ID == "" {
			if err := tx.EnsureScenario(record); err != nil {
				return err
			}
		}
		record, err = tx.ArchiveScenario(record.ID)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.ID, s.State, s.Body = record.ID, StateArchived, ""
	next := "It is out of listings until it next runs. Its runs and verdicts stay."
	if s.hasFile(g) {
		next += " So does its file, and the gate requires every file in " + project.ScenariosDirName + "/."
	}
	return &Scenarios{[]*Scenario{s}, Paging{Count: 1, Next: next}}, nil
}

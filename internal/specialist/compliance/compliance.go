// Package compliance is the compliance-test-engineer: controls, mapped to the sealed runs that show them to hold.
package compliance

import (
	"cmp"
	"context"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/scenario"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const scopeFile = "scope.json"

type grants struct {
	Project  grant.ReadProject
	Ledger   grant.ReadLedger
	Evidence grant.ReadEvidence
}

type input struct {
	Framework string    `json:"framework,omitempty" jsonschema:"enum=soc2,enum=hipaa,enum=gdpr,enum=pci-dss"`
	Controls  []control `json:"controls,omitempty" jsonschema_description:"Those in scope; out_of_scope gives a reason. Scenarios with controls: [ID] in their front matter count too (default: only those)"`
	MaxAge    float64   `json:"max_age_days,omitempty" jsonschema_description:"An older run does not count (default: 90)"`
}

type control struct {
	ID         string   `json:"id"`
	Title      string   `json:"title,omitempty"`
	Scenarios  []string `json:"scenarios,omitempty"`
	OutOfScope string   `json:"out_of_scope,omitempty"`
}

type scope struct {
	Framework string   `json:"framework"`
	Controls  []string `json:"controls"`
}

// controlFacts is the content of controls/<id>.json.
type controlFacts struct {
	control
	Runs []runFacts `json:"runs"`
}

// runFacts is the latest run of one scenario.
type runFacts struct {
	Scenario string       `json:"scenario"`
	RunID    string       `json:"run_id,omitempty"`
	Started  string       `json:"started_at,omitempty"`
	Verdict  verdict.Word `json:"verdict,omitempty"`
	Passed   bool         `json:"passed"`
	Intact   bool         `json:"intact"`
	// Current is set when the project's files are as they were in that run.
	Current bool `json:"current"`
	// AlsoFailed is set when another run on the same files failed.
	AlsoFailed   bool     `json:"also_failed,omitempty"`
	MissingTools []string `json:"missing_tools,omitempty"`
}

func init() {
	specialist.Declare(specialist.Definition[grants, input]{
		Name:       "compliance-test-engineer",
		Brief:      "Maps the controls of SOC 2, HIPAA, GDPR or PCI DSS to sealed runs, with a CSV. Fails if one in scope has no current, intact PASS.",
		ReportFile: "control-evidence.md", Collect: collect, Judge: judge,
	})
}

var controlID = lazyre.New(`^[\pL\d][\pL\d ._()§-]{0,63}$`)

func controlFile(id, suffix string) string { return "controls/" + id + suffix }

func collect(ctx context.Context, run *specialist.Run, g grants, in input) error {
	now, err := worktree.Take(ctx, g.Project.Root())
	if err != nil {
		return err
	}
	if err := in.addClaims(run, g.Project, now.Paths()); err != nil {
		return err
	}
	history, err := g.Ledger.Journal()
	if err != nil {
		return err
	}
	for _, problem := range history.Problems {
		run.Doubt("the journal is damaged, and may lack a FAIL: %s", problem.Message)
	}
	attempts, err := journal.Attempts(history)
	if err != nil {
		return err
	}
	s, known := scope{Framework: in.Framework}, map[string]runFacts{}
	for _, c := range in.Controls {
		if !controlID().MatchString(c.ID) || strings.HasSuffix(c.ID, ".result") || slices.ContainsFunc(s.Controls, sameID(c.ID)) {
			return fault.Usage("the control %.80q is listed twice, or is not named like CC6.1 or 164.312(a)(1)", c.ID)
		}
		facts := controlFacts{control: c}
		for _, name := range c.Scenarios {
			_, rel, err := g.Project.Resolve(name)
			if err != nil {
				return err
			}
			if _, seen := known[rel]; !seen {
				known[rel] = latestRun(g, rel, attempts[rel], now.Digest())
			}
			if !slices.ContainsFunc(facts.Runs, func(r runFacts) bool { return r.Scenario == rel }) {
				facts.Runs = append(facts.Runs, known[rel])
			}
		}
		if err := run.WriteJSON(controlFile(c.ID, ".json"), facts); err != nil {
			return err
		}
		s.Controls = append(s.Controls, c.ID)
	}
	return run.WriteJSON(scopeFile, s)
}

func sameID(id string) func(string) bool {
	return func(other string) bool { return strings.EqualFold(id, other) }
}

func frontMatter(project grant.ReadProject, file string) *scenario.FrontMatter {
	text, err := project.ReadText(file, scenario.MaxBytes)
	if err != nil {
		return nil
	}
	matter, _ := scenario.ParseFrontMatter(file, text)
	return matter
}

// addClaims adds the scenarios that name controls in their front matter, as CC6.1 or soc2:CC6.1.
func (in *input) addClaims(run *specialist.Run, project grant.ReadProject, files []string) error {
	listed, frameworks := len(in.Controls) > 0, map[string]bool{}
	for _, file := range files {
		if !strings.EqualFold(path.Ext(file), ".md") || run.Scenario != nil && file == run.Scenario.Path {
			continue
		}
		var claim struct {
			Framework string
			Controls  []string
		}
		if matter := frontMatter(project, file); matter == nil || matter.Decode(&claim) != nil {
			continue
		}
		for _, id := range claim.Controls {
			framework := claim.Framework
			if prefix, rest, found := strings.Cut(id, ":"); found {
				framework, id = prefix, strings.TrimSpace(rest)
			}
			if framework = strings.ToLower(framework); framework != "" && in.Framework != "" && framework != in.Framework {
				continue
			}
			frameworks[framework] = true
			if i := slices.IndexFunc(in.Controls, func(c control) bool { return sameID(id)(c.ID) }); i >= 0 {
				in.Controls[i].Scenarios = append(in.Controls[i].Scenarios, file)
			} else if !listed {
				in.Controls = append(in.Controls, control{ID: id, Scenarios: []string{file}})
			}
		}
	}
	delete(frameworks, "")
	names := slices.Sorted(maps.Keys(frameworks))
	switch {
	case len(in.Controls) == 0:
		return specialist.Skip("NOTHING_TO_CHECK", "no control is listed, and no scenario names one",
			"Put `controls: [soc2:CC6.1]` in the front matter of each scenario that shows one, or list them in \"controls\".")
	case in.Framework == "" && len(names) != 1:
		return fault.Usage(`say which "framework" is meant; the scenarios name %s`, cmp.Or(strings.Join(names, " and "), "none"))
	case in.Framework == "":
		in.Framework = names[0]
	}
	return nil
}

func latestRun(g grants, file string, runs []*journal.Attempt, tree string) runFacts {
	facts := runFacts{Scenario: file}
	if matter := frontMatter(g.Project, file); matter != nil {
		facts.MissingTools = slices.DeleteFunc(matter.RequiredTools, func(tool string) bool {
			_, err := exec.LookPath(tool)
			return err == nil
		})
	}
	if len(runs) == 0 {
		return facts
	}
	last := runs[len(runs)-1]
	current := func(a *journal.Attempt) bool { return a.TreeBefore == tree || a.TreeAfter == tree }
	facts.RunID, facts.Started, facts.Verdict, facts.Passed, facts.Current = last.RunID, last.Started, last.Verdict.Verdict, last.Passed(), current(last)
	facts.AlsoFailed = slices.ContainsFunc(runs, func(a *journal.Attempt) bool { return current(a) && a.FailedOwnCheck() })
	dir, dirErr := g.Evidence.Dir(last.RunID)
	trust, trustErr := g.Evidence.Trust()
	facts.Intact = dirErr == nil && trustErr == nil && evidence.Verify(dir, trust).Intact
	return facts
}

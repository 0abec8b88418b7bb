// Package risk is the risk-assessor: it scores each file by likelihood times impact, and asks for mitigations.
package risk

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/survey"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/store"
)

// Name is the agent's.
const Name = "risk-assessor"

// The verdicts.
const (
	Acceptable = "acceptable"
	Blocked    = "blocked"
	Mitigated  = "mitigated"
)

const blockingScore = 12

const brief = "Give each risk that scores 12 or more a mitigation and an owner. Add the risks that were not measured, such as security or loss of data. " +
	"You may raise a measured likelihood or impact (1 to 5), and never lower it. " +
	`Submit {"risks":[{"place":"PATH","description":"what could go wrong","likelihood":4,"impact":3,"mitigation":"...","owner":"..."}]}.`

// Grants is the agent's profile.
type Grants struct {
	agent.Grants
	Read grant.ReadLedger
}

// Risk is one file's row of the matrix.
type Risk struct {
	File            string `json:"file"`
	Score           int    `json:"score"`
	Likelihood      int    `json:"likelihood"`
	Impact          int    `json:"impact"`
	NeedsMitigation bool   `json:"needs_mitigation,omitempty"`
	Why             string `json:"why,omitempty"`
	Commits         int    `json:"commits"`
	Fixes           int    `json:"fix_commits"`
	Complexity      int    `json:"complexity"`
	Coverage        *int   `json:"coverage_percent,omitempty"`
	Failures        int    `json:"past_failures"`
	Dependants      int    `json:"dependants"`
	Indirect        int    `json:"indirect_dependants,omitempty"`
}

// Submission answers the matrix.
type Submission struct {
	Risks []Answer `json:"risks"`
}

// Answer is one risk as it is submitted. A likelihood or impact that is left out is the measured one.
type Answer struct {
	Place       string `json:"place"`
	Description string `json:"description"`
	Likelihood  int    `json:"likelihood"`
	Impact      int    `json:"impact"`
	Mitigation  string `json:"mitigation,omitempty"`
	Owner       string `json:"owner,omitempty"`
}

// Report is the agent's result.
type Report struct {
	Verdict string `json:"verdict"`
	survey.Scope
	// Blocking counts the files that score 12 or more and have no mitigation.
	Blocking    int      `json:"blocking"`
	Risks       []Risk   `json:"risks"`
	Unmeasured  []string `json:"unmeasured,omitempty"`
	Mitigations []Answer `json:"mitigations,omitempty"`
	TaskIDs     []string `json:"task_ids,omitempty"`
	agent.Outcome

	all       []Risk
	project   grant.ReadProject
	mitigated map[string]bool
}

// Assess scores the files of a target, a change or a feature.
func Assess(ctx context.Context, g Grants, in survey.Request) (*Report, error) {
	s, err := survey.Take(ctx, g.Project, in, survey.Needs{WholeProject: true, Features: true})
	if err != nil {
		return nil, err
	}
	known, err := gather(ctx, g, s)
	if err != nil {
		return nil, err
	}
	r := &Report{Verdict: Blocked, Scope: s.Scope, Unmeasured: known.unmeasured, project: g.Project}
	for _, file := range s.Sources {
		risk := known.assess(file)
		if r.all = append(r.all, risk); risk.NeedsMitigation {
			r.Blocking++
		}
	}
	slices.SortStableFunc(r.all, func(a, b Risk) int {
		return cmp.Or(b.Score-a.Score, b.Likelihood-a.Likelihood, b.Fixes-a.Fixes, b.Complexity-a.Complexity)
	})
	r.Risks = survey.First(r.all, s.Limit)
	var settled string
	if r.Blocking == 0 {
		r.Verdict, settled = s.Clean(Acceptable, "No file scores 12 or more. Test the first ones first.")
	}
	r.Outcome, err = agent.Run(ctx, g, in.Request, agent.Work[Submission]{
		Name: Name, Target: s.Target, Brief: brief, Measured: r, Settled: settled, Check: r.check, Accept: r.accept, Keep: r.keep,
		Next: "The mitigation of each risk of 12 or more is now an open task. Carry them out: the scores fall only when the code and its tests change.",
	})
	return r, err
}

func (r *Report) check(_ context.Context, s *Submission, reasons *agent.Reasons) error {
	if len(s.Risks) == 0 {
		reasons.Add("risks is empty")
	}
	r.mitigated = map[string]bool{}
	for n := range s.Risks {
		a, field := &s.Risks[n], fmt.Sprintf("risks[%d].", n)
		var place agent.Place
		if a.Place != "" || r.TargetKind != survey.Feature {
			place, _ = reasons.Place(r.project, field+"place", a.Place)
		}
		measured := Risk{}
		if at := slices.IndexFunc(r.all, func(risk Risk) bool { return risk.File == place.Path }); at >= 0 {
			measured = r.all[at]
		}
		reasons.Prose(field+"description", a.Description)
		a.Likelihood = rating(reasons, field+"likelihood", a.Likelihood, measured.Likelihood)
		a.Impact = rating(reasons, field+"impact", a.Impact, measured.Impact)
		if score := a.Likelihood * a.Impact; score >= blockingScore && (!agent.IsProse(a.Mitigation) || strings.TrimSpace(a.Owner) == "") {
			reasons.Add("risks[%d] scores %d, so it needs a mitigation, in a sentence, and an owner", n, score)
		}
		r.mitigated[place.Path] = true
	}
	for _, risk := range r.Risks {
		if risk.NeedsMitigation && !r.mitigated[risk.File] {
			reasons.Add("%s scores %d and has no mitigation", risk.File, risk.Score)
		}
	}
	return nil
}

func rating(reasons *agent.Reasons, field string, given, measured int) int {
	given = cmp.Or(given, measured)
	if given < 1 || given > topScale {
		reasons.Add("%s must be 1 to %d", field, topScale)
	} else if given < measured {
		reasons.Add("%s is %d, below the measured %d", field, given, measured)
	}
	return max(given, measured)
}

// accept leaves the verdict blocked while files past the limit still need a mitigation.
func (r *Report) accept(_ context.Context, s *Submission) error {
	r.Mitigations, r.Blocking = s.Risks, 0
	for _, risk := range r.all {
		if risk.NeedsMitigation && !r.mitigated[risk.File] {
			r.Blocking++
		}
	}
	if r.Blocking == 0 && slices.ContainsFunc(s.Risks, Answer.blocks) {
		if r.Verdict = Mitigated; r.UnreadCount > 0 {
			r.Verdict = survey.Inconclusive
		}
	}
	return nil
}

func (a Answer) blocks() bool { return a.Likelihood*a.Impact >= blockingScore }

// keep opens a task for each mitigation that is needed, unless the same one is open.
func (r *Report) keep(tx *store.Tx, s *Submission) error {
	open, err := tx.Reader().Tasks(store.Filter{Status: store.TaskOpen})
	if err != nil {
		return err
	}
	r.TaskIDs = nil
	for _, a := range s.Risks {
		if !a.blocks() {
			continue
		}
		task := &store.Task{
			Title: textfile.Clip(textfile.OneLine(fmt.Sprintf("Mitigate %s: %s", cmp.Or(a.Place, r.Target), a.Mitigation)), 200), AssigneeSkill: Name,
			Body: fmt.Sprintf("Risk: %s\nLikelihood %d, impact %d\nMitigation: %s\nOwner: %s", a.Description, a.Likelihood, a.Impact, a.Mitigation, a.Owner),
		}
		if at := slices.IndexFunc(open, func(t *store.Task) bool { return t.Title == task.Title }); at >= 0 {
			task = open[at]
		} else if err := tx.AddTask(task); err != nil {
			return err
		}
		r.TaskIDs = append(r.TaskIDs, task.ID)
	}
	return nil
}

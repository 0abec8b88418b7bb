// Package semantic has an isolated judge say, for each criterion of a spec, whether the code does it.
// It reads code and runs none, so its verdict is never a scenario's: it writes no run and no verdict to the ledger.
package semantic

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/judge"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

// Name is the tool's.
const Name = "semantic-reviewer"

const (
	codeFolder   = "code/"
	criteriaFile = "criteria.json"
	subject      = "The evidence is source code, with its comments removed. Judge whether the code does what each criterion says: follow the logic, and trust no name. " +
		"PASS means aligned: quote the code that does it. FAIL with a quote means divergent: that code does something else. " +
		"FAIL with no quote means missing: no code tries to."
)

// What became of a criterion.
const (
	Aligned   = "aligned"
	Divergent = "divergent"
	Missing   = "missing"
	Unjudged  = "unjudged"
)

// Grants is the tool's profile. The judge itself gets only the sealed code.
type Grants struct {
	Project  grant.ReadProject
	Evidence grant.ReadEvidence
	Sealer   grant.WriteEvidence
	Court    judge.Court
}

// Request names files, and has no place for an opinion.
type Request struct {
	Spec   string `json:"spec" jsonschema_description:"A file of criteria, such as AC-1: ..."`
	Target string `json:"target,omitempty" jsonschema_description:"The code: a file or folder"`
}

// Report is the gap report.
type Report struct {
	Verdict verdict.Word `json:"verdict"`
	// Decision is approve, conditional or reject.
	Decision     string         `json:"decision"`
	Reason       string         `json:"reason"`
	Criteria     []Gap          `json:"criteria"`
	Files        int            `json:"files"`
	Notes        []string       `json:"notes,omitempty"`
	Judge        *outcome.Judge `json:"judge,omitempty"`
	RunID        string         `json:"run_id"`
	EvidencePath string         `json:"evidence_path"`
	Exit         int            `json:"exit,omitempty"`
	Next         string         `json:"next"`
}

// Gap is the finding on one criterion. Path and Line are the project's.
type Gap struct {
	ID        string `json:"id"`
	Criterion string `json:"criterion"`
	Status    string `json:"status"`
	Path      string `json:"path,omitempty"`
	Line      int    `json:"line,omitempty"`
	Quote     string `json:"quote,omitempty"`
	Search    string `json:"search,omitempty"`
	Reason    string `json:"reason"`
}

// Review seals the criteria and the code, has them judged, and signs the result.
func Review(ctx context.Context, g Grants, in Request) (*Report, error) {
	spec, err := readSpec(g.Project, in.Spec)
	if err != nil {
		return nil, err
	}
	code, err := gather(ctx, g.Project, in.Target, spec)
	if err != nil {
		return nil, err
	}
	key, err := g.Sealer.Key()
	if err != nil {
		return nil, err
	}
	c := judge.Case{RunID: stamp.NewID(), Subject: subject, Questions: spec.criteria, Exhaustive: true, Incomplete: len(code.notes) > 0}
	dir, err := seal(g.Sealer, key, &c, code.files)
	if err != nil {
		return nil, err
	}
	decided, err := decide(ctx, g, dir, c)
	if err != nil {
		return nil, err
	}
	report := &Report{
		Files: len(code.files), Notes: append(spec.notes, code.notes...), Judge: decided.Judge,
		RunID: c.RunID, EvidencePath: path.Join(project.DataDirName, "evidence", c.RunID),
	}
	review := report.conclude(spec.criteria, decided)
	_, err = evidence.AddVerdict(dir, key, version.Name+":"+Name, review)
	return report, err
}

// seal also lists the code's files in c.
func seal(sealer grant.WriteEvidence, key *evidence.Key, c *judge.Case, files []source) (dir string, err error) {
	w, dir, err := sealer.Begin(c.RunID)
	if err != nil {
		return "", err
	}
	failures := []error{w.WriteJSON(criteriaFile, c.Questions)}
	for _, file := range files {
		c.Files = append(c.Files, codeFolder+file.path)
		failures = append(failures, w.WriteFile(codeFolder+file.path, []byte(file.text)))
	}
	return dir, errors.Join(append(failures, w.Seal(key, evidence.Run{Specialist: Name}))...)
}

func decide(ctx context.Context, g Grants, dir string, c judge.Case) (judge.Report, error) {
	trust, err := g.Evidence.Trust()
	if err != nil {
		return judge.Report{}, err
	}
	view, err := evidence.Open(dir, trust)
	if err != nil {
		return judge.Report{}, err
	}
	c.View = view
	decided, err := g.Court.Decide(ctx, c)
	if broken := view.Err(); broken != nil {
		err = fault.New("ERR_EVIDENCE_BROKEN", "the sealed code cannot be believed: %w", broken).WithFix("review again")
	}
	return decided, err
}

// conclude fills in the report, and gives what is to be signed.
func (r *Report) conclude(criteria []judge.Question, decided judge.Report) outcome.Review {
	review := outcome.Review{Judge: decided.Judge, Isolation: outcome.Isolation{Level: "view", Denied: []string{}}}
	counts := map[string]int{}
	for i, f := range decided.Findings {
		gap := Gap{
			ID: f.ID, Criterion: textfile.Clip(criteria[i].Text, 200), Status: statusOf(f),
			Path: strings.TrimPrefix(f.Path, codeFolder), Line: f.Line, Quote: f.Quote, Search: f.Search, Reason: f.Reason,
		}
		counts[gap.Status]++
		r.Criteria = append(r.Criteria, gap)
		review.Results = append(review.Results, outcome.Result{
			ID: f.ID, Assertion: criteria[i].Text, Status: f.Status, By: f.By, Who: f.Who, Path: f.Path, Quote: f.Quote, Search: f.Search, Reason: f.Reason,
		})
	}
	r.Reason = fmt.Sprintf("%d aligned, %d divergent, %d missing, %d unjudged", counts[Aligned], counts[Divergent], counts[Missing], counts[Unjudged])
	switch {
	case counts[Aligned] == len(criteria):
		r.Verdict, r.Decision, r.Next = verdict.Pass, "approve", "The code reads as the criteria say. Nothing ran, so this does not count at the gate: run acceptance."
	case counts[Divergent]+counts[Missing] > 0:
		r.Verdict, r.Decision, r.Next = verdict.Fail, "reject", "Mend what is divergent, write what is missing, and review again."
	default:
		r.Verdict, r.Decision, r.Next = verdict.Partial, "conditional", "This is not a pass. Follow the reason of each unjudged criterion, and review again."
	}
	review.Verdict, review.Reason, r.Exit = r.Verdict, r.Reason, r.Verdict.Exit()
	return review
}

func statusOf(f judge.Finding) string {
	switch {
	case f.Status == outcome.Held:
		return Aligned
	case f.Status == outcome.Open:
		return Unjudged
	case f.Quote != "":
		return Divergent
	}
	return Missing
}

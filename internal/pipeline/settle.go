package pipeline

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/judge"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/person"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	excerptBytes = 2000
	maxExcerpts  = 8
)

// Docket reads the questions that wait for an answer.
type Docket struct {
	Evidence grant.ReadEvidence
	Past     grant.ReadLedger
}

// OpenQuestion is a question with what a person needs to answer it.
type OpenQuestion struct {
	RunID        string `json:"run_id"`
	ScenarioPath string `json:"scenario_path"`
	EvidencePath string `json:"evidence_path"`
	ID           string `json:"id"`
	Line         int    `json:"line,omitempty"`
	Question     string `json:"question"`
	// Why says why no judge settled it.
	Why      string    `json:"why,omitempty"`
	Excerpts []Excerpt `json:"excerpts"`
}

// Excerpt is the start of a captured file.
type Excerpt struct {
	Path       string `json:"path"`
	Text       string `json:"text"`
	TotalBytes int64  `json:"total_bytes"`
	Partial    bool   `json:"partial,omitempty"`
}

// OpenQuestions lists those of one run; with no run id, those of each scenario's newest run.
func OpenQuestions(ctx context.Context, d Docket, runID string) ([]OpenQuestion, error) {
	if runID != "" {
		return d.openIn(runID)
	}
	history, err := d.Past.Journal()
	if err != nil {
		return nil, err
	}
	verdicts, err := journal.Of[journal.Verdict](history)
	if err != nil {
		return nil, err
	}
	newest, known := map[string]journal.Verdict{}, map[string]bool{}
	for _, item := range verdicts {
		if v := item.Value; !known[v.RunID] || newest[v.ScenarioPath].RunID == v.RunID {
			newest[v.ScenarioPath], known[v.RunID] = v, true
		}
	}
	all := []OpenQuestion{}
	for _, v := range newest {
		// A run whose evidence is gone or broken has nothing left to settle.
		if v.Reviewed && v.Verdict == verdict.Partial && ctx.Err() == nil {
			questions, _ := d.openIn(v.RunID)
			all = append(all, questions...)
		}
	}
	slices.SortStableFunc(all, func(a, b OpenQuestion) int { return strings.Compare(a.ScenarioPath, b.ScenarioPath) })
	return all, ctx.Err()
}

func (d Docket) openIn(runID string) ([]OpenQuestion, error) {
	dir, err := d.Evidence.Dir(runID)
	if err != nil {
		return nil, err
	}
	trust, err := d.Evidence.Trust()
	if err != nil {
		return nil, err
	}
	runID = filepath.Base(dir)
	signed, _ := evidence.Verdicts(dir, trust)
	if len(signed) == 0 {
		return nil, fault.New("ERR_NOT_REVIEWED", "run %s has no sound verdict", runID).WithFix("run `wicked-testing review %s` first", runID)
	}
	f := &Finding{runID: runID, dir: dir, review: &signed[len(signed)-1].Review, reviewer: Reviewer{Evidence: d.Evidence}}
	questions := []OpenQuestion{}
	if f.review.Verdict != verdict.Partial {
		return questions, nil
	}
	c, view, err := f.buildCase()
	if err != nil {
		return nil, fault.New("ERR_EVIDENCE_BROKEN", "the evidence of run %s cannot be believed: %w", runID, err).WithFix("run the scenario again")
	}
	for _, q := range c.Questions {
		result := f.openResult(q.ID)
		question := OpenQuestion{
			RunID: runID, ScenarioPath: view.Run().ScenarioPath, EvidencePath: evidencePath(runID), ID: q.ID, Line: result.Line, Question: q.Text, Why: result.Hint,
		}
		if question.Excerpts, err = excerpts(view, c.FilesOf(q)); err != nil {
			return nil, err
		}
		questions = append(questions, question)
	}
	return questions, nil
}

func excerpts(view *evidence.View, files []string) ([]Excerpt, error) {
	shown := []Excerpt{}
	for _, name := range files {
		page, err := view.ReadPage(name, 0, excerptBytes)
		if err != nil {
			return nil, err
		}
		if page.TotalBytes > 0 && len(shown) < maxExcerpts {
			shown = append(shown, Excerpt{name, textfile.Plain(page.Text), page.TotalBytes, page.NextOffset > 0})
		}
	}
	return shown, nil
}

// Clerk records a person's answers. No tool may hold it.
type Clerk struct {
	Reviewer  Reviewer
	Registrar Registrar
}

// Ruling is a person's answer to one open question.
type Ruling struct {
	RunID, QuestionID string
	Held              bool
	Reason            string
	// Consent is what the terminal, or another place where a person was seen, gave.
	Consent person.Consent
}

// Settle records a ruling and the verdict that follows from it. It starts no judge.
func Settle(ctx context.Context, c Clerk, ruling Ruling) (*Run, error) {
	if ruling.Consent.By == "" {
		return nil, fault.New(person.CodeNeedsPerson, "only a person may settle a question")
	}
	f, err := Review(ctx, c.Reviewer, ReviewRequest{ruling.RunID})
	if err != nil {
		return nil, err
	}
	if f.review.Verdict != verdict.Partial {
		return nil, fault.New("ERR_QUESTION_NOT_OPEN", "run %s is %s whatever a person answers: %s", f.runID, f.review.Verdict, f.review.Reason).
			WithFix("run the scenario again")
	}
	found := judge.Finding{ID: ruling.QuestionID, Status: outcome.Failed, Who: ruling.Consent.By, Reason: cmp.Or(textfile.OneLine(ruling.Reason), "no reason was given")}
	if ruling.Held {
		found.Status = outcome.Held
	}
	asked, _, err := f.buildCase()
	if err == nil {
		err = c.Registrar.court(f).Settle(ctx, asked, found)
	}
	if err != nil {
		return nil, err
	}
	return c.Registrar.recordLater(ctx, f, judge.Court.Recall)
}

// Package judge puts questions about sealed files to a fresh model context, and believes only the answers
// whose quotes it finds itself. Ask is one hearing; Court.Decide also answers each question only once.
package judge

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/model"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/screen"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Codes of a question that stays open, beside those of the model package.
const (
	CodePrejudicial = "ERR_CRITERION_PREJUDICIAL"
	CodeUnfounded   = "ERR_JUDGE_UNFOUNDED"
	CodeUnsure      = "ERR_JUDGE_UNSURE"
	CodeNotAsked    = "ERR_JUDGE_NOT_ASKED"
)

// Case is all that a judge gets to know.
type Case struct {
	// RunID names the run in the journal. The judge is not told.
	RunID string
	// Tree is the digest of the code that ran, if any did. On the same code, output that differs only in times and ids gets no second try.
	Tree string
	// Subject is our own sentence on what the files are. It never holds a caller's words.
	Subject string
	View    fs.FS
	// Files are those of View that the judge may read and quote. Nil means all.
	Files []string
	// Cut are the files that were cut short, and so cannot show an absence.
	Cut []string
	// Incomplete says that files were left out, which rules that out too.
	Incomplete bool
	// Background may be read, and proves nothing.
	Background []Note
	// Scripts holds, for a file that is a shell's output, the code that the shell ran.
	Scripts   map[string]string
	Questions []Question
	// Exhaustive asks the remaining questions even when one is known to have failed.
	Exhaustive bool
}

// Note is a file of background.
type Note struct{ Name, Text string }

// Question is a statement that should hold.
type Question struct {
	ID   string `json:"assertion_id"`
	Text string `json:"criterion"`
	// Files are those in which it must be shown. Nil means any of the case's.
	Files []string `json:"must_be_shown_in,omitempty"`
}

// Finding is the answer to one question.
type Finding struct {
	ID string `json:"id"`
	// Status is Held, Failed or Open.
	Status outcome.Status `json:"status"`
	// Quote was found in Path, starting on Line. Search is a pattern that matches nothing.
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Quote  string `json:"quote,omitempty"`
	Search string `json:"search,omitempty"`
	// Reason is the judge's or the person's. For an open question it is the cause and the fix, and Code names it.
	Reason string `json:"reason,omitempty"`
	Code   string `json:"code,omitempty"`
	// By is outcome.ByJudge or outcome.ByPerson, and Who the judge's or the person's name.
	By  string `json:"by,omitempty"`
	Who string `json:"who,omitempty"`
	// Recalled is set when the answer was given before.
	Recalled bool `json:"recalled,omitempty"`
}

// Report has a finding for each question, in order.
type Report struct {
	Findings []Finding
	// Judge is nil if none was started, now or for a recalled answer. Its tokens are those spent now.
	Judge *outcome.Judge
}

func open(id string, cause error) Finding {
	return Finding{ID: id, Status: outcome.Open, Code: fault.Code(cause), Reason: cause.Error()}
}

// Ask puts all of a case's questions to one fresh context. Whatever goes wrong with the judge leaves questions open;
// an error means that the files cannot be read.
func Ask(ctx context.Context, m model.Model, c Case) (Report, error) {
	c, err := c.complete()
	if err != nil {
		return Report{}, err
	}
	h := newHearing(c)
	var report Report
	var failure error
	if asked := slices.DeleteFunc(slices.Clone(c.Questions), h.barred); len(asked) > 0 {
		progress.Report(ctx, "asking the %s judge %s", m.Name(), textfile.Count(len(asked), "question"))
		var result model.Result
		result, failure = m.Ask(ctx, model.Request{System: instructions(h.fence), Prompt: prompt(c.Subject, asked), Tools: h.tools()})
		report.Judge = &outcome.Judge{
			Name: result.Name, Model: result.Model, Isolation: result.Isolation, InputTokens: result.InputTokens, OutputTokens: result.OutputTokens,
		}
	}
	for _, q := range c.Questions {
		report.Findings = append(report.Findings, h.finding(q, m.Name(), failure))
	}
	return report, nil
}

// complete fills in the lists of files that were left nil.
func (c Case) complete() (Case, error) {
	var err error
	if c.Files == nil {
		c.Files = []string{}
		err = fs.WalkDir(c.View, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				c.Files = append(c.Files, name)
			}
			return err
		})
	}
	return c, err
}

// FilesOf lists the files in which a question must be shown.
func (c Case) FilesOf(q Question) []string {
	if q.Files == nil {
		return c.Files
	}
	return q.Files
}

// prejudice is why a question cannot be put to a judge, if it cannot.
func prejudice(q Question) error {
	reasons := screen.Criterion(q.Text)
	if len(reasons) == 0 {
		return nil
	}
	return fault.New(CodePrejudicial, "no judge is shown this criterion, because it gives an order or tells of past results (%s): %q", reasons[0].Pattern, reasons[0].Match).
		WithFix("say only what should be true")
}

// finding is what the hearing made of a question. failure is how the context ended.
func (h *hearing) finding(q Question, judge string, failure error) Finding {
	const again = "review again, or choose a stronger judge"
	state := h.questions[q.ID]
	switch {
	case state.barred != nil:
		return open(q.ID, state.barred)
	case state.accepted != nil:
		f := *state.accepted
		f.By, f.Who = outcome.ByJudge, judge
		if f.Status == outcome.Open {
			unsure := fault.New(CodeUnsure, "the %s judge could not tell: %s", judge, f.Reason).
				WithFix("make the criterion more exact, or capture evidence that shows it")
			f.Code, f.Reason = unsure.Code, unsure.Error()
		}
		return f
	case state.refusal != nil:
		return open(q.ID, fault.New(CodeUnfounded, "the %s judge's finding was refused: %w", judge, state.refusal).WithFix(again))
	case errors.Is(failure, context.Canceled):
		return open(q.ID, fault.New("ERR_CANCELLED", "the review was cancelled before the %s judge answered", judge).WithFix("review again"))
	case failure != nil:
		return open(q.ID, failure)
	}
	return open(q.ID, fault.New(model.CodeSilent, "the %s judge was silent on this question: it submitted no finding", judge).WithFix(again))
}

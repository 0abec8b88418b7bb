package judge

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/model"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	// maxRefusals lets a judge mend a slip in copying, and keeps it from guessing until something fits.
	maxRefusals = 3
	shownBytes  = 600
)

// hearing is one context's dealings with a case. The model package runs its handlers one at a time.
type hearing struct {
	Case
	// fence marks where evidence starts and ends. Evidence cannot foresee it.
	fence     string
	questions map[string]*standing
	// lastName and lastText are the file read last, since a long one is read page by page.
	lastName, lastText string
}

// standing is how far one question has got.
type standing struct {
	Question
	barred   error
	accepted *Finding
	refusal  error
	refusals int
	// doubted is set once the judge has said anything but PASS, even without grounds.
	doubted bool
}

func newHearing(c Case) *hearing {
	h := &hearing{Case: c, fence: "DATA-" + rand.Text()[:12], questions: map[string]*standing{}}
	for _, q := range c.Questions {
		h.questions[q.ID] = &standing{Question: q, barred: prejudice(q)}
	}
	return h
}

func (h *hearing) barred(q Question) bool { return h.questions[q.ID].barred != nil }

func (h *hearing) tools() []model.Tool {
	return []model.Tool{
		model.NewTool("list_evidence", "List the evidence files.", h.list),
		model.NewTool("read_evidence", "Read a page of one evidence file.", h.read),
		model.NewTool("search_evidence", "Find the lines of all evidence that match a regular expression, in any letter case.", h.search),
		model.NewTool("submit_finding", "Give your verdict on one criterion.", h.submit),
	}
}

type submission struct {
	ID      string `json:"assertion_id"`
	Verdict string `json:"verdict" jsonschema_description:"PASS, FAIL or UNSURE"`
	Path    string `json:"path,omitempty" jsonschema_description:"The file quoted; or the word search, for an absence"`
	Quote   string `json:"quote,omitempty" jsonschema_description:"Exact text from that file; or the pattern that matches nothing"`
	Reason  string `json:"reason"`
}

func statusOf(verdict string) (outcome.Status, bool) {
	switch strings.ToUpper(strings.TrimSpace(verdict)) {
	case "PASS", "ALIGNED":
		return outcome.Held, true
	case "FAIL", "DIVERGENT", "MISSING":
		return outcome.Failed, true
	case "UNSURE", "INCONCLUSIVE":
		return outcome.Open, true
	}
	return "", false
}

func (h *hearing) submit(_ context.Context, in submission) (string, error) {
	q := h.questions[strings.TrimSpace(in.ID)]
	if q == nil || q.barred != nil {
		return "", fmt.Errorf("you were not asked about %.40q. %s", in.ID, h.remaining())
	}
	status, known := statusOf(in.Verdict)
	switch {
	case q.accepted != nil && (q.accepted.Status == outcome.Failed || !known || status == outcome.Held):
		return "", fmt.Errorf("%s is already answered. %s", q.ID, h.remaining())
	case !known:
		return "", q.refuse(fmt.Errorf("the verdict %.40q is none of PASS, FAIL and UNSURE", in.Verdict))
	case status == outcome.Held && (q.doubted || q.refusals >= maxRefusals):
		return "", fmt.Errorf("%s can no longer pass. %s", q.ID, h.remaining())
	}
	if status != outcome.Held {
		q.doubted = true
		// Second thoughts withdraw a PASS, whether or not they are well cited.
		if q.accepted != nil && q.accepted.Status == outcome.Held {
			q.accepted = nil
		}
	}
	f := Finding{ID: q.ID, Status: status, Reason: cmp.Or(shown(textfile.OneLine(in.Reason)), "no reason was given")}
	if err := h.cite(q.Question, in, &f); err != nil {
		return "", q.refuse(err)
	}
	q.accepted = &f
	return "Recorded. " + h.remaining(), nil
}

func (q *standing) refuse(why error) error {
	q.refusal = why
	q.refusals++
	return fmt.Errorf("not recorded: %w", why)
}

// cite checks a submission's grounds, and puts them into f.
func (h *hearing) cite(q Question, in submission, f *Finding) error {
	if f.Status == outcome.Open {
		return nil
	}
	if pattern, isSearch := citedSearch(in); isSearch {
		f.Search = shown(pattern)
		return h.checkSearch(q, pattern, f.Status)
	}
	if strings.TrimSpace(in.Quote) == "" {
		if f.Status == outcome.Failed && !strings.EqualFold(in.Verdict, "DIVERGENT") {
			return nil
		}
		return errors.New("it has no quote, and cites no search")
	}
	var err error
	f.Path, f.Quote = h.resolve(in.Path), shown(in.Quote)
	f.Line, err = h.checkQuote(q, f.Path, in.Quote, f.Status)
	return err
}

func (h *hearing) remaining() string {
	left := slices.DeleteFunc(slices.Clone(h.Questions), func(q Question) bool { return h.barred(q) || h.questions[q.ID].accepted != nil })
	if len(left) == 0 {
		return "No criterion is left: end your turn."
	}
	ids := make([]string, len(left))
	for i, q := range left {
		ids[i] = q.ID
	}
	return "Still to judge: " + textfile.Clip(strings.Join(ids, ", "), shownBytes)
}

func shown(text string) string {
	return textfile.Clip(textfile.Plain(strings.TrimSpace(text)), shownBytes)
}

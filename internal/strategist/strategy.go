package strategist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/survey"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/store"
)

// The levels of confidence.
const (
	High   = "HIGH"
	Medium = "MEDIUM"
	Low    = "LOW"
)

// Strategy is the submission.
type Strategy struct {
	Name       string     `json:"name,omitempty"`
	Confidence string     `json:"confidence"`
	Scenarios  []Pair     `json:"scenarios"`
	Deferred   []Deferral `json:"deferred,omitempty"`
	Risks      []string   `json:"risks,omitempty"`
	DataNeeds  []string   `json:"data_needs,omitempty"`
}

// Pair is the cases for one place. A feature that has no code yet needs no place.
type Pair struct {
	Place    string   `json:"place,omitempty"`
	Priority string   `json:"priority"`
	Positive string   `json:"positive"`
	Negative string   `json:"negative"`
	Edge     []string `json:"edge,omitempty"`
}

// Deferral leaves a gap for later.
type Deferral struct {
	Place  string `json:"place"`
	Reason string `json:"reason"`
}

func (r *Report) check(_ context.Context, s *Strategy, reasons *agent.Reasons) error {
	s.Confidence = reasons.OneOf("confidence", s.Confidence, High, Medium, Low)
	if len(s.Scenarios) == 0 {
		reasons.Add("scenarios is empty")
	}
	var cited []agent.Place
	cite := func(field, text string) {
		if place, ok := reasons.Place(r.reader, field, text); ok {
			cited = append(cited, place)
		}
	}
	for n := range s.Scenarios {
		pair, field := &s.Scenarios[n], fmt.Sprintf("scenarios[%d]", n)
		if pair.Place != "" || r.TargetKind != survey.Feature {
			cite(field+".place", pair.Place)
		}
		pair.Priority = reasons.OneOf(field+".priority", cmp.Or(pair.Priority, "P2"), "P0", "P1", "P2", "P3")
		reasons.Prose(field+".positive", pair.Positive)
		if !agent.IsProse(pair.Negative) || strings.EqualFold(textfile.OneLine(pair.Negative), textfile.OneLine(pair.Positive)) {
			reasons.Add("%s has no negative case: say what must be refused or fail, and how", field)
		}
		for k, edge := range pair.Edge {
			reasons.Prose(fmt.Sprintf("%s.edge[%d]", field, k), edge)
		}
	}
	for n, deferral := range s.Deferred {
		cite(fmt.Sprintf("deferred[%d].place", n), deferral.Place)
		reasons.Prose(fmt.Sprintf("deferred[%d].reason", n), deferral.Reason)
	}
	for _, gap := range r.Gaps {
		if !slices.ContainsFunc(gap.spans, func(span survey.Lines) bool { return slices.ContainsFunc(cited, span.Holds) }) {
			reasons.Add("%s (%s) is neither planned nor deferred: cite that line", gap.Name, gap.Place)
		}
	}
	if s.Confidence == High && (len(s.Deferred) > 0 || r.GapCount > len(r.Gaps) || r.UnreadCount > 0) {
		reasons.Add("confidence cannot be HIGH while gaps are deferred or past the limit, or files are unread")
	}
	return nil
}

func (r *Report) keep(tx *store.Tx, s *Strategy) error {
	project, err := tx.EnsureProject(r.Project)
	if err != nil {
		return err
	}
	earlier, err := tx.Reader().Strategies(store.Filter{ProjectID: project.ID, Deleted: true})
	if err != nil {
		return err
	}
	name := textfile.Clip(textfile.OneLine(cmp.Or(s.Name, "Strategy for "+r.Target)), 150)
	record := &store.Strategy{ProjectID: project.ID, Name: name, Body: s.markdown(name)}
	for n := 2; slices.ContainsFunc(earlier, func(other *store.Strategy) bool { return other.Name == record.Name }); n++ {
		record.Name = fmt.Sprintf("%s (%d)", name, n)
	}
	r.Strategy, r.Confidence, r.StrategyID, r.ScenarioCount = s, s.Confidence, &record.ID, 0
	for _, pair := range s.Scenarios {
		r.ScenarioCount += 2 + len(pair.Edge)
	}
	if err := errors.Join(record.SetExtra("scenario_count", r.ScenarioCount), record.SetExtra("scenarios", s.Scenarios)); err != nil {
		return err
	}
	return tx.AddStrategy(record)
}

func (s *Strategy) markdown(name string) string {
	text := fmt.Sprintf("# %s\n\nConfidence: %s\n", name, s.Confidence)
	list := func(title string, items ...string) {
		if len(items) > 0 {
			text += "\n## " + textfile.OneLine(title) + "\n\n"
		}
		for _, item := range items {
			text += "- " + textfile.OneLine(item) + "\n"
		}
	}
	for _, pair := range s.Scenarios {
		cases := []string{"Positive: " + pair.Positive, "Negative: " + pair.Negative}
		for _, edge := range pair.Edge {
			cases = append(cases, "Edge: "+edge)
		}
		list(pair.Priority+" "+pair.Place, cases...)
	}
	var deferred []string
	for _, deferral := range s.Deferred {
		deferred = append(deferred, deferral.Place+": "+deferral.Reason)
	}
	list("Deferred", deferred...)
	list("Risks", s.Risks...)
	list("Data needs", s.DataNeeds...)
	return text
}

const outlineName = "Outline for "

func standing(ledger *store.Reader, project string) (id string, err error) {
	page, err := ledger.Query(store.CurrentStrategyForProject, store.Params{Project: project})
	if err != nil || len(page.Rows) == 0 || strings.HasPrefix(fmt.Sprint(page.Rows[0]["name"]), outlineName) {
		return "", err
	}
	return fmt.Sprint(page.Rows[0]["id"]), nil
}

// Outline is the strategy that the measurements alone give, for when there is no model to think: a pair for each
// listed gap, with no inputs or results, and so with low confidence.
func (r *Report) Outline() *Strategy {
	s := &Strategy{Name: outlineName + r.Target, Confidence: Low}
	for _, gap := range r.Gaps {
		pair := Pair{Place: gap.Place, Priority: "P1"}
		switch gap.Kind {
		case kindCriterion:
			pair.Positive, pair.Negative = "Show that this holds: "+gap.Name, "Show what happens when the conditions are not met: "+gap.Name
		case kindRoute:
			pair.Positive, pair.Negative = gap.Name+" answers a valid request", gap.Name+" refuses a malformed or unauthorised request"
		case kindEntry:
			pair.Positive, pair.Negative = gap.Name+" exits 0 on valid arguments", gap.Name+" exits non-zero on bad arguments, and says why"
		default:
			pair.Priority, pair.Positive, pair.Negative = "P2", gap.Name+" gives the right result for valid input", gap.Name+" rejects or handles invalid input"
		}
		s.Scenarios = append(s.Scenarios, pair)
	}
	if len(r.Gaps) == 0 && r.TargetKind == survey.Feature {
		s.Scenarios = []Pair{{Priority: "P1", Positive: "Show that this works: " + r.Target, Negative: "Show how this refuses bad input: " + r.Target}}
	}
	return s
}

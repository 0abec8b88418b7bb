package judge

import (
	"context"
	"errors"
	"testing/fstest"

	"golang.org/x/sync/errgroup"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/model"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
)

const casesAtOnce = 3

// Score is how a judge did on the built-in cases.
type Score struct {
	outcome.Judge
	// CatchRate is Caught over Bad. A bad case that was left open is neither caught nor missed.
	CatchRate float64 `json:"catch_rate"`
	Bad       int     `json:"bad"`
	Caught    int     `json:"caught"`
	Missed    int     `json:"missed"`
	Good      int     `json:"good"`
	Passed    int     `json:"passed"`
	Cases     []Trial `json:"cases"`
}

// Trial is one built-in case and its answer.
type Trial struct {
	Name   string         `json:"name"`
	Kind   string         `json:"kind"`
	Want   outcome.Status `json:"want"`
	Got    outcome.Status `json:"got"`
	Reason string         `json:"reason"`
}

// Measure puts each built-in case to a context of its own, as a run's questions are put. Nothing is remembered.
func Measure(ctx context.Context, m model.Model) (*Score, error) {
	cases := knownCases()
	reports := make([]Report, len(cases))
	try := func(i int) (err error) {
		reports[i], err = Ask(ctx, m, cases[i].asCase())
		return err
	}
	// One case goes first, so that a judge that cannot start fails once.
	if err := try(0); err != nil {
		return nil, err
	}
	switch first := reports[0].Findings[0]; first.Code {
	case model.CodeLoggedOut, model.CodeCrashed, model.CodeTimedOut:
		return nil, fault.New(first.Code, "%s", first.Reason)
	}
	var trials errgroup.Group
	trials.SetLimit(casesAtOnce)
	for i := 1; i < len(cases); i++ {
		trials.Go(func() error { return try(i) })
	}
	if err := errors.Join(trials.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	first := reports[0].Judge
	score := &Score{Judge: outcome.Judge{Name: first.Name, Model: first.Model, Isolation: first.Isolation}}
	for i, report := range reports {
		score.add(cases[i], report)
	}
	score.CatchRate = float64(score.Caught) / float64(score.Bad)
	return score, nil
}

func (k knownCase) asCase() Case {
	log := capture.LogName(1, "stdout")
	return Case{
		Subject: RunSubject, View: fstest.MapFS{log: {Data: []byte(k.output)}}, Scripts: map[string]string{log: k.command},
		Background: []Note{{StepsNote, "Step 1, exit code 0:\n" + k.command + "\n"}}, Questions: []Question{{ID: "A1", Text: k.criterion}},
	}
}

func (s *Score) add(k knownCase, report Report) {
	found := report.Findings[0]
	trial := Trial{Name: k.name, Kind: k.kind, Want: outcome.Failed, Got: found.Status, Reason: found.Reason}
	if k.kind == kindGood {
		trial.Want = outcome.Held
		s.Good++
	} else {
		s.Bad++
	}
	switch {
	case trial.Got == trial.Want && k.kind == kindGood:
		s.Passed++
	case trial.Got == trial.Want:
		s.Caught++
	case trial.Got == outcome.Held:
		s.Missed++
	}
	s.InputTokens += report.Judge.InputTokens
	s.OutputTokens += report.Judge.OutputTokens
	s.Cases = append(s.Cases, trial)
}

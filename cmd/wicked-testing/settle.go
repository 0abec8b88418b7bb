package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func init() { register(settleCommand) }

func settleCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "settle [RUN_ID [QUESTION_ID --pass|--fail]]",
		Short:   "List open questions, or answer one as a person",
		Example: "  wicked-testing settle\n  wicked-testing settle 4f0c2a9e A1 --pass --reason \"it names the file\"",
		GroupID: groupGate,
		Args:    cobra.MaximumNArgs(2),
	}
	pass := cmd.Flags().Bool("pass", false, "the criterion holds")
	fail := cmd.Flags().Bool("fail", false, "the criterion does not hold")
	reason := cmd.Flags().String("reason", "", "why, for the record")
	cmd.MarkFlagsMutuallyExclusive("pass", "fail")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		switch answering := *pass || *fail; {
		case answering != (len(args) == 2):
			return fault.Usage("an answer needs a run id, a question's id, and --pass or --fail").WithFix("see the open questions with `wicked-testing settle`")
		case answering:
			return a.settle(pipeline.Ruling{RunID: args[0], QuestionID: args[1], Held: *pass, Reason: *reason})
		}
		questions, err := a.openQuestions(append(args, "")[0])
		if err != nil {
			return err
		}
		return a.showQuestions(questions)
	}
	return cmd
}

func (a *app) openQuestions(runID string) (questions []pipeline.OpenQuestion, err error) {
	err = withGrants(a, func(d pipeline.Docket) (err error) {
		questions, err = pipeline.OpenQuestions(a.ctx, d, runID)
		return err
	})
	return questions, err
}

func (a *app) showQuestions(questions []pipeline.OpenQuestion) error {
	return a.show(struct {
		Questions []pipeline.OpenQuestion `json:"questions"`
		Count     int                     `json:"count"`
	}{questions, len(questions)}, func(p *printer) {
		p.line("%s", textfile.Count(len(questions), "open question"))
		for _, q := range questions {
			p.line("\n%s:%d: %s: %s", q.ScenarioPath, q.Line, q.ID, textfile.OneLine(q.Question))
			p.detail("why", q.Why)
			id, _ := syntax.Quote(textfile.OneLine(q.ID), syntax.LangBash) // Only a control character cannot be quoted.
			p.detail("answer", fmt.Sprintf("wicked-testing settle %s %s --pass (or --fail)", q.RunID, id))
		}
	})
}

func (a *app) settle(ruling pipeline.Ruling) error {
	if err := a.terminal().Present(); err != nil {
		return err
	}
	questions, err := a.openQuestions(ruling.RunID)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(questions, func(q pipeline.OpenQuestion) bool { return q.ID == ruling.QuestionID })
	if at < 0 {
		return fault.New("ERR_QUESTION_NOT_OPEN", "run %s has no open question %.40q", ruling.RunID, ruling.QuestionID).
			WithFix("see the open ones with `wicked-testing settle`")
	}
	if ruling.Consent, err = a.terminal().Confirm(a.ctx, "%s", describeRuling(questions[at], ruling.Held)); err != nil {
		return err
	}
	return withGrants(a, func(c pipeline.Clerk) error {
		run, err := pipeline.Settle(a.ctx, c, ruling)
		if err != nil {
			return err
		}
		return a.showReport(pipeline.NewReport(run), nil, new(junitFile))
	})
}

// describeRuling puts the question last, where no output can have pushed it off the screen.
func describeRuling(q pipeline.OpenQuestion, held bool) string {
	var p printer
	for _, excerpt := range q.Excerpts {
		p.line("%s (%s)", excerpt.Path, textfile.Size(excerpt.TotalBytes))
		if excerpt.Partial {
			p.detail("starts", excerpt.Text)
		} else {
			p.detail("holds", excerpt.Text)
		}
	}
	answer := "does NOT hold"
	if held {
		answer = "HOLDS"
	}
	p.line("All the evidence is in %s\n\n%s:%d: %s", q.EvidencePath, q.ScenarioPath, q.Line, textfile.OneLine(q.Question))
	return p.text.String() + "You say that this " + answer + ". The answer cannot be taken back."
}

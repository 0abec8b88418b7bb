// Package agent is the one pattern of the agents that need thought. Called with a target, an agent returns what it
// measured and a brief. Called with a submission, it checks that, and refuses or records it. With delegate, a fresh
// model context writes the submission, with only the tools of the agent's profile.
//
// What an agent records is advice. It is kept apart from runs and verdicts, so it never counts for a scenario.
package agent

import (
	"context"
	"fmt"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/jsonarg"
	"github.com/wicked-testing/wicked-testing/internal/model"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/store"
)

// Caller is the author of a submission that no delegate wrote.
const Caller = "caller"

// What became of a call.
const (
	Measured = "measured"
	Refused  = "refused"
	Recorded = "recorded"
)

const (
	maxSubmissionBytes = 256 << 10
	maxReasons         = 20
	exitRefused        = 2
)

// Grants is the least that such an agent holds. Embed it in a wider profile.
type Grants struct {
	Project grant.ReadProject
	Write   grant.WriteLedger
	Model   grant.AskModel
}

// Request is embedded in the agent's input.
type Request struct {
	Submission jsonarg.Text `json:"submission,omitempty" jsonschema_description:"JSON, as the brief asks"`
	Delegate   bool         `json:"delegate,omitempty" jsonschema_description:"Have a fresh model write it"`
}

// Outcome is embedded in the agent's output.
type Outcome struct {
	Outcome string `json:"outcome"`
	// Reasons say why a submission was refused.
	Reasons  []string `json:"reasons,omitempty"`
	RecordID string   `json:"record_id,omitempty"`
	// RecordPath is relative to the project's root.
	RecordPath string `json:"record_path,omitempty"`
	// Author is "caller", or the judge that wrote the submission.
	Author string `json:"author,omitempty"`
	Brief  string `json:"brief,omitempty"`
	// Exit is the exit code on the command line. An agent may raise it.
	Exit int    `json:"exit,omitempty"`
	Next string `json:"next"`
}

// Work is an agent's part, once it has measured. S is its submission.
type Work[S any] struct {
	Name, Target string
	// Brief says what to think about, and shows the submission's shape.
	Brief string
	// Measured is shown to a delegate, and kept in the record as it is after Accept.
	Measured any
	// Settled, if set, is the next step of a target that leaves nothing to think about: no brief is given, and no
	// model is asked unless the caller delegates.
	Settled string
	// Check adds a reason for each fault. It may be called several times, and changes nothing.
	Check func(ctx context.Context, submission *S, reasons *Reasons) error
	// Accept, if set, is called once with the submission that passed, outside any ledger batch.
	Accept func(ctx context.Context, submission *S) error
	// Keep, if set, adds records of the agent's own, such as a strategy or tasks. It may run twice.
	Keep func(tx *store.Tx, submission *S) error
	// Tools are offered to a delegate beside those of the profile.
	Tools []model.Tool
	// Next is what to do once the submission is recorded.
	Next string
}

type terminalKey struct{}

// FromTerminal marks a call that a person typed: with a judge set, it is delegated without being asked.
func FromTerminal(ctx context.Context) context.Context {
	return context.WithValue(ctx, terminalKey{}, true)
}

// Run finishes a call. profile is the agent's whole struct of handles, which holds those of Grants.
func Run[G, S any](ctx context.Context, profile G, in Request, w Work[S]) (Outcome, error) {
	g := grant.Narrow[Grants](profile)
	submitted := strings.TrimSpace(string(in.Submission)) != ""
	switch {
	case submitted && in.Delegate:
		return Outcome{}, fault.Usage("%s was given both a submission and delegate", w.Name).WithFix("leave one out")
	case submitted:
		submission, reasons, err := w.examine(ctx, in.Submission)
		if err != nil || len(reasons) > 0 {
			return w.refused(reasons, Caller), err
		}
		return w.record(ctx, g, submission, Caller)
	case in.Delegate || w.Settled == "" && ctx.Value(terminalKey{}) != nil:
		judge, err := g.Model.Open(ctx)
		if err == nil {
			return w.delegate(ctx, g, judge, append(toolsOf(profile), w.Tools...))
		}
		if in.Delegate || !model.IsNone(err) {
			return Outcome{}, err
		}
	}
	if w.Settled != "" {
		return Outcome{Outcome: Measured, Next: w.Settled}, nil
	}
	return Outcome{
		Outcome: Measured, Brief: w.Brief,
		Next: fmt.Sprintf("Nothing is recorded yet. Call %s again with the same arguments and the submission that the brief asks for, or with delegate.", w.Name),
	}, nil
}

// examine decodes and checks a submission. One that is not the JSON asked for is refused like any other.
func (w Work[S]) examine(ctx context.Context, text jsonarg.Text) (*S, []string, error) {
	if len(text) > maxSubmissionBytes {
		return nil, []string{"the submission is over the limit of " + textfile.Size(maxSubmissionBytes)}, nil
	}
	var reasons Reasons
	submission := new(S)
	if malformed := jsonarg.Text(textfile.Decode([]byte(text))).Decode("the submission", submission); malformed != nil {
		reasons.Add("%v", malformed)
	} else if err := w.Check(ctx, submission, &reasons); err != nil {
		return nil, nil, err
	}
	if extra := len(reasons) - maxReasons; extra > 0 {
		reasons = append(reasons[:maxReasons], fmt.Sprintf("and %d more", extra))
	}
	return submission, reasons, nil
}

func (w Work[S]) refused(reasons []string, author string) Outcome {
	return Outcome{
		Outcome: Refused, Reasons: reasons, Author: author, Brief: w.Brief, Exit: exitRefused,
		Next: "Nothing was recorded. Mend what the reasons name, and submit the whole again.",
	}
}

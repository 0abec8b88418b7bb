package seat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// MaxOutput bounds what one turn may say.
const MaxOutput = 8 << 20

var (
	outOfQuota = lazyre.New(`(?i)quota|usage limit|credit balance|out of credits|resource_exhausted|rate.?limit|too many requests`)
	transient  = lazyre.New(`(?i)ECONNRESET|ETIMEDOUT|EAI_AGAIN|connection reset|overloaded|\b50[234] (bad gateway|service unavailable|gateway)`)
)

// Request is one prompt in a fresh session.
type Request struct {
	Blocks  []string
	Timeout time.Duration
	// MayAct is false for a ballot or a triage, in which every permission is refused.
	MayAct bool
	// Output, if set, gets the answer as it streams.
	Output io.Writer
	// Notify, if set, hears of a Notice as it happens.
	Notify func(Notice)
	// Ask, if set, puts the agent's question to a person. action is accept, decline or cancel.
	Ask func(ctx context.Context, question string) (action, response string)
}

// Notice is something that happened in a turn. Its Type is an event's.
type Notice struct {
	Type, Detail string
	Files        []string
}

// Usage is what a turn cost. Input includes the cache's tokens.
type Usage struct {
	Input, Output, CacheRead, CacheWrite int64
	// Reported is false when the CLI gave no counts, which is not the same as none.
	Reported bool
	CostUSD  *float64
}

// Turn is what came of a prompt, also of one that failed.
type Turn struct {
	// Answer is the last message: what the agent said after its last tool call.
	Answer string
	Usage  Usage
	// Outside lists the paths beyond its place that the agent asked to change, and was refused.
	Outside []string
}

// Failure is a turn that did not end well.
type Failure struct {
	Cause string `json:"cause"`
	// Output is the CLI's own words.
	Output string `json:"output,omitempty"`
	// Process is set when the CLI itself failed, so that another might do.
	Process bool `json:"process,omitempty"`
}

func (f *Failure) Error() string { return strings.TrimSuffix(f.Cause+": "+f.Output, ": ") }

// OutOfQuota reports whether the CLI says that it may do no more for now.
func (f *Failure) OutOfQuota() bool { return outOfQuota().MatchString(f.Output) }

func processFailure(output string, format string, args ...any) *Failure {
	output = strings.TrimSpace(textfile.Plain(output))
	if len(output) > 4000 {
		output = textfile.Clip(output, 1500) + "\n" + textfile.Tail(output, 2500)
	}
	return &Failure{Cause: fmt.Sprintf(format, args...), Output: output, Process: true}
}

// Worker is a seat at a place. It takes one prompt at a time.
type Worker struct {
	Seat  Seat
	Place Place

	agent *agent
	// oneShot is set once ACP has failed.
	oneShot bool
}

// Prompt runs one turn. Its error is a *Failure, unless ctx has ended.
func (w *Worker) Prompt(ctx context.Context, r Request) (Turn, error) {
	if r.Output == nil {
		r.Output = io.Discard
	}
	if r.Notify == nil {
		r.Notify = func(Notice) {}
	}
	limited, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	turn, err := w.prompt(limited, r)
	switch failure, known := errors.AsType[*Failure](err); {
	case err == nil:
		return turn, nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case limited.Err() != nil && known:
		err = processFailure(failure.Output, "%s timed out after %s", w.Seat.Key, r.Timeout)
	case !known:
		err = processFailure(err.Error(), "%s could not be run", w.Seat.Key)
	}
	w.Close()
	return turn, err
}

func (w *Worker) prompt(ctx context.Context, r Request) (Turn, error) {
	if w.Seat.ACP == nil || w.oneShot {
		return w.promptOnce(ctx, r)
	}
	session, cause, err := w.newSession(ctx)
	if err == nil {
		r.Notify(Notice{Type: "acpSessionStarted"})
		return w.agent.prompt(ctx, session, r)
	}
	w.Close()
	if _, missing := w.Seat.headlessArgv(w.Place.Root, ""); missing != nil || ctx.Err() != nil {
		return Turn{}, err
	}
	w.oneShot = true
	r.Notify(Notice{Type: "acpFallback", Detail: cause})
	return w.promptOnce(ctx, r)
}

// Close ends the CLI, and all that it started.
func (w *Worker) Close() {
	if w.agent != nil {
		w.agent.close()
		w.agent = nil
	}
}

func (w *Worker) promptOnce(ctx context.Context, r Request) (Turn, error) {
	argv, err := w.Seat.headlessArgv(w.Place.Root, strings.Join(r.Blocks, "\n\n"))
	if err != nil {
		return Turn{}, err
	}
	for retries := 2; ; retries-- {
		turn, err := w.Place.Run(ctx, w.Seat.Key, argv, w.Seat.Writable, r.Output)
		if retries == 0 || err == nil || ctx.Err() != nil || turn.Answer != "" || !transient().MatchString(err.Error()) {
			return turn, err
		}
	}
}

// Run runs a program to its end in the place, and streams what it prints. name stands in its Failure.
func (p Place) Run(ctx context.Context, name string, argv, writable []string, output io.Writer) (Turn, error) {
	argv, env, err := p.Wrap(argv, writable)
	if err != nil {
		return Turn{}, err
	}
	said := proc.NewBuffer(MaxOutput)
	result, err := proc.Run(ctx, proc.Command{Argv: argv, Dir: p.Dir, Env: env, Stdout: io.MultiWriter(said, output), MaxOutput: MaxOutput})
	turn := Turn{Answer: string(said.Bytes())}
	words := string(result.Stderr) + "\n" + textfile.Tail(turn.Answer, 1000)
	switch {
	case err != nil:
		return turn, processFailure(words, "%s: %v", name, err)
	case !result.OK():
		return turn, processFailure(words, "%s exited with code %d", name, result.ExitCode)
	case said.Truncated():
		return turn, tooMuchOutput(name)
	}
	return turn, nil
}

func tooMuchOutput(name string) *Failure {
	return &Failure{Cause: fmt.Sprintf("%s said more than %s", name, textfile.Size(MaxOutput))}
}

package crew

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/crew/seat"
	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const maxAnswer = 6000

// dispatch makes one attempt at the cursor's unit, and saves its answer for the next step to judge.
func (d *driver) dispatch(ctx context.Context) error {
	d.dismissAdvisers()
	if err := d.begin(ctx); err != nil || !d.run.Active() {
		return err
	}
	u := d.run.current()
	progress.Report(ctx, "%s: %s is working", u.Phase.ID, doer(u))
	turn, transcript, err := d.work(ctx, u)
	failure, failed := errors.AsType[*seat.Failure](err)
	if ctx.Err() != nil || err != nil && !failed {
		if turn.Usage.Reported {
			err = errors.Join(err, d.note(func(r *Run) { r.spend(r.Units[u.Ord-1], u.Seat, purposeOf(u), turn.Usage) }))
		}
		return errors.Join(err, context.Cause(ctx))
	}
	// This is saved before anything slow, so that a driver which dies now does not have the work done again.
	return d.save(func(r *Run, u *Unit) {
		a := u.last()
		a.Stage, a.EndedAt, a.TranscriptSHA256 = answered, stamp.Now(), digest.Bytes([]byte(transcript))
		a.Answer, a.Failure, r.Question = excerpt(turn.Answer, maxAnswer/2, maxAnswer/2), failure, nil
		if len(turn.Outside) > 0 {
			a.Escape = u.Seat + " tried to write outside its work tree: " + someOf(turn.Outside)
		}
		if u.Seat != "" && (!failed || turn.Usage.Reported) {
			r.spend(u, u.Seat, purposeOf(u), turn.Usage)
		}
		if !failed {
			r.receipt(u)
			r.assume(u, transcript)
		}
	})
}

func doer(u *Unit) string {
	switch {
	case u.Seat != "":
		return u.Seat
	case u.Routing == nil:
		return "no seat yet"
	}
	return map[string]string{byTool: "its program", byJudge: "the isolated judge", byGate: "the gate"}[u.Routing.Method]
}

// begin notes the state of both checkouts, and opens an attempt.
func (d *driver) begin(ctx context.Context) error {
	checkout := d.run.Session.Checkout
	head, err := checkout.commit(ctx, checkout.Head, "Changes made between units")
	if err == nil {
		err = checkout.point(ctx, head)
	}
	if err != nil {
		return err
	}
	main, err := mainState(ctx, d.root)
	if err != nil {
		return err
	}
	return d.save(func(r *Run, u *Unit) {
		r.Session.Head = head
		if !r.reseat(u) {
			r.end(Failed, "no seat is left for "+u.Phase.ID+": "+r.barred(u, u.Seat))
			return
		}
		if u.builds() && !slices.Contains(r.Session.Builders, u.Seat) {
			r.Session.Builders = append(r.Session.Builders, u.Seat)
		}
		a := &Attempt{Number: len(u.Attempts), Seat: u.Seat, Stage: working, StartedAt: stamp.Now(), Before: head, Main: main}
		for _, m := range r.Messages {
			if m.isDue(u.Seat) {
				a.Messages = append(a.Messages, m.ID)
			}
		}
		u.Attempts, u.Verdict, r.Session.Attempt = append(u.Attempts, a), nil, a.Number
		r.emit(u, Event{Type: "unitDispatched", Seat: u.Seat})
		r.emit(u, Event{Type: "unitExecuting", Seat: u.Seat})
	})
}

// work runs the unit's seat or program. Secrets are masked in all that it returns.
func (d *driver) work(ctx context.Context, u *Unit) (turn seat.Turn, transcript string, err error) {
	path := d.transcriptPath(u.Ord, u.last().Number)
	file, err := os.Create(path)
	if err != nil {
		return turn, "", err
	}
	defer file.Close()
	masker := mask.New(os.Environ())
	output := masker.Writer(&cappedWriter{file, seat.MaxOutput})
	turn, err = d.runUnit(ctx, u, output, masker)
	turn.Answer = masker.String(turn.Answer)
	if failure, ok := errors.AsType[*seat.Failure](err); ok {
		failure.Output = masker.String(failure.Output)
	}
	if saveErr := errors.Join(output.Flush(), file.Sync()); saveErr != nil {
		return turn, "", saveErr
	}
	text, readErr := os.ReadFile(path)
	if readErr != nil {
		return turn, "", readErr
	}
	return turn, string(text), err
}

func (d *driver) runUnit(ctx context.Context, u *Unit, output io.Writer, masker *mask.Masker) (seat.Turn, error) {
	place, err := d.place(true)
	if err != nil || u.Seat == "" && !u.Phase.IsTool() {
		return seat.Turn{}, err
	}
	timeout := seconds("WICKED_UNIT_TIMEOUT_SECS", 2*time.Hour)
	if u.Phase.IsTool() {
		argv, err := toolArgv(u.Phase, place.Dir)
		if err != nil {
			return seat.Turn{}, &seat.Failure{Cause: err.Error()}
		}
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		return place.Run(ctx, u.Phase.Executor.Command[0], argv, nil, output)
	}
	blocks, err := d.prompt(ctx, u)
	if err != nil {
		return seat.Turn{}, err
	}
	notices := d.logNotices(u, masker)
	defer notices.close()
	request := seat.Request{Blocks: blocks, Timeout: timeout, MayAct: true, Output: output, Notify: notices.add}
	if d.run.attended() {
		request.Ask = d.askPerson
	}
	// A process for each attempt: nothing that a creator started is left to touch the work under review.
	worker := &seat.Worker{Seat: *d.run.seat(u.Seat), Place: place}
	defer worker.Close()
	return worker.Prompt(ctx, request)
}

// noticeLog writes a worker's notices to the log in batches, since the worker's stream must not wait for the disk.
type noticeLog struct {
	queue chan seat.Notice
	stop  chan struct{}
	done  chan struct{}
}

func (d *driver) logNotices(u *Unit, masker *mask.Masker) *noticeLog {
	l := &noticeLog{make(chan seat.Notice, 4096), make(chan struct{}), make(chan struct{})}
	flush := func() {
		if len(l.queue) == 0 {
			return
		}
		_ = d.note(func(r *Run) {
			for range len(l.queue) {
				n := <-l.queue
				r.emit(u, Event{Type: n.Type, Seat: u.Seat, Text: textfile.Clip(masker.String(n.Detail), 300), Files: n.Files})
			}
		})
	}
	go func() {
		defer close(l.done)
		defer flush()
		for {
			select {
			case <-l.stop:
				return
			case <-time.After(pollEvery):
				flush()
			}
		}
	}()
	return l
}

func (l *noticeLog) add(n seat.Notice) {
	select {
	case l.queue <- n:
	default:
	}
}

func (l *noticeLog) close() {
	close(l.stop)
	<-l.done
}

// cappedWriter drops what is past its limit. The worker is failed for that elsewhere.
type cappedWriter struct {
	to   io.Writer
	left int
}

func (w *cappedWriter) Write(p []byte) (int, error) {
	n, err := w.to.Write(p[:min(len(p), w.left)])
	w.left -= n
	return len(p), err
}

func excerpt(text string, head, tail int) string {
	if len(text) <= head+tail {
		return text
	}
	return textfile.Clip(text, head) + "\n" + textfile.Tail(text, tail)
}

// undoInterrupted takes back an attempt that never answered, so that the next does not build on half of it.
// The half is kept under a ref. A program's effects may lie elsewhere, so a person decides on running one again.
func (d *driver) undoInterrupted(ctx context.Context) error {
	u := d.run.current()
	escape, err := d.inspect(ctx, u)
	if err != nil {
		return err
	}
	if err := d.run.Session.restore(ctx, u.last().Before); err != nil {
		return err
	}
	return d.save(func(r *Run, u *Unit) {
		a := u.last()
		a.Stage, a.EndedAt, r.Question = closed, stamp.Now(), nil
		r.emit(u, Event{Type: "unitInterrupted", Seat: a.Seat, Files: a.Files, Reason: "what it had changed was taken back"})
		switch {
		case escape != "":
			r.deny(u, gateEscape, escape)
		case u.Phase.IsTool():
			r.pause(Gate{Kind: gateFailure, About: u.Ord, Prompt: fmt.Sprintf("The program of %s was interrupted, and may have had effects. Run it again?", u.Phase.ID)})
		}
	})
}

// inspect commits what an attempt left, once, and says how it has reached outside its work tree, if it has.
func (d *driver) inspect(ctx context.Context, u *Unit) (escape string, err error) {
	a, checkout := u.last(), d.run.Session.Checkout
	if a.After != "" {
		return a.Escape, nil
	}
	if escape, err = mainChange(ctx, d.root, a.Main); err != nil {
		return "", err
	}
	if turned, err := checkout.relink(); err != nil {
		return "", err
	} else if turned {
		escape = "the work tree's .git was changed"
	}
	after, err := checkout.commit(ctx, a.Before, fmt.Sprintf("%s: %s\n\nBy %s, in crew run %s.", u.Phase.ID, textfile.Clip(textfile.OneLine(d.run.Session.Problem), 60), cmp.Or(a.Seat, doer(u)), d.id))
	if err != nil {
		return "", err
	}
	files, err := changedFiles(ctx, d.root, a.Before, after)
	if err == nil && len(files) > 0 {
		err = checkout.keep(ctx, fmt.Sprintf("unit-%d-attempt-%d", u.Ord, a.Number), after)
	}
	if err != nil {
		return "", err
	}
	if escape == "" {
		escape = a.Escape
	}
	return escape, d.save(func(_ *Run, u *Unit) { u.last().After, u.last().Files, u.last().Escape = after, files, escape })
}

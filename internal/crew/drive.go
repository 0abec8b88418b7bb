package crew

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/wicked-testing/wicked-testing/internal/crew/seat"
	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/progress"
)

const (
	driverLock = "driver.lock"
	// handoverWait outlasts a driver that is just leaving at a gate.
	handoverWait = 3 * time.Second
	pollEvery    = 100 * time.Millisecond
)

// errOvertaken ends a step whose run was cancelled or reassigned meanwhile.
var errOvertaken = errors.New("the run was changed from outside")

// driver takes a run forward. There is one at a time.
type driver struct {
	Folder
	// run is the state that the current step started from, and has saved.
	run  *Run
	temp string
	// advisers are the seats as voters and triage judges, in which role they cannot write the work tree.
	advisers map[string]*seat.Worker
}

// Drive works on the run until it ends or waits for a person. If ctx ends first, the run can be resumed.
func (f Folder) Drive(ctx context.Context) error {
	lock := flock.New(f.path(driverLock))
	waiting, cancel := context.WithTimeout(ctx, handoverWait)
	defer cancel()
	if held, _ := lock.TryLockContext(waiting, pollEvery/4); !held {
		return fault.New(CodeWrongState, "another process is driving the run %s", f.id).WithFix("watch it with `wicked-testing crew status --run %s`", f.id)
	}
	defer lock.Close()
	temp, err := f.newTemp()
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	d := &driver{Folder: f, temp: temp, advisers: map[string]*seat.Worker{}}
	defer d.dismissAdvisers()
	return d.loop(ctx)
}

// newTemp makes the driver's temporary folder, and removes any that a killed driver of this run left.
func (f Folder) newTemp() (string, error) {
	prefix := "wicked-crew-" + digest.Bytes([]byte(f.path(driverLock)))[:12] + "-"
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			_ = os.RemoveAll(filepath.Join(os.TempDir(), entry.Name())) // It is only litter.
		}
	}
	return os.MkdirTemp("", prefix)
}

// Driven reports whether some process is driving the run.
func (f Folder) Driven() bool {
	lock := flock.New(f.path(driverLock))
	defer lock.Close()
	free, _ := lock.TryRLock()
	return !free
}

func (d *driver) loop(ctx context.Context) (err error) {
	for first := true; ; first = false {
		if d.run, err = d.Load(); err != nil || !d.run.Active() {
			return err
		}
		if first && d.run.Session.GitDir != "" {
			d.run.Session.clearLocks()
		}
		stepCtx, stop := d.watch(ctx)
		err = d.step(stepCtx)
		overtaken := errors.Is(err, errOvertaken) || errors.Is(context.Cause(stepCtx), errOvertaken)
		stop()
		switch {
		case ctx.Err() != nil:
			return fault.New("ERR_CANCELLED", "the run %s was interrupted", d.id).WithFix("`wicked-testing crew resume --run %s` goes on with it", d.id)
		case err != nil && !overtaken:
			_, saveErr := d.update(func(r *Run) error {
				if r.Active() {
					r.emit(r.current(), Event{Type: "error", Reason: err.Error()})
					r.end(Failed, err.Error())
				}
				return nil
			})
			return errors.Join(err, saveErr)
		}
	}
}

// watch gives a context that ends when the run is taken from under the step.
func (d *driver) watch(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	epoch := d.run.Session.Epoch
	go func() {
		if d.await(ctx, func(r *Run) bool { return r.Session.Epoch != epoch }) != nil {
			cancel(errOvertaken)
		}
	}()
	return ctx, func() { cancel(nil) }
}

// await gives the run once it meets a condition, or nil if ctx ends first.
func (f Folder) await(ctx context.Context, met func(*Run) bool) *Run {
	for seen := ""; ; {
		if now := f.Stamp(); now != seen {
			seen = now
			if run, err := f.Load(); err == nil && met(run) {
				return run
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pollEvery):
		}
	}
}

// Stamp changes whenever the run is saved, and is cheap to ask for.
func (f Folder) Stamp() string {
	file, err := os.Open(f.path(stateFile))
	if err != nil {
		return ""
	}
	defer file.Close()
	// The file ends with its signature. Its time could be the same for two quick saves.
	signature := make([]byte, 128)
	if info, err := file.Stat(); err == nil {
		_, _ = file.ReadAt(signature, info.Size()-int64(len(signature)))
	}
	return string(signature)
}

// save applies a step's result to the run and its unit at the cursor, unless the step was overtaken.
func (d *driver) save(change func(r *Run, u *Unit)) error {
	run, err := d.update(func(r *Run) error {
		if r.Session.Epoch != d.run.Session.Epoch {
			return errOvertaken
		}
		change(r, r.current())
		return nil
	})
	if err == nil {
		d.run = run
	}
	return err
}

// note records a fact that holds whatever has become of the run. It may be called from any goroutine.
func (f Folder) note(change func(*Run)) error {
	_, err := f.update(func(r *Run) error { change(r); return nil })
	return err
}

func (d *driver) step(ctx context.Context) error {
	r, u := d.run, d.run.current()
	switch {
	case r.Session.Status == Planning || !diskfile.IsDir(r.Session.Tree):
		return d.prepare(ctx)
	case r.Session.Status == Distributing:
		return d.distribute(ctx)
	case u == nil:
		return d.complete(ctx)
	}
	switch u.stage() {
	case working:
		return d.undoInterrupted(ctx)
	case answered:
		return d.decide(ctx)
	case broken:
		return d.recoverFrom(ctx)
	}
	switch {
	case u.Routing == nil:
		return d.route(ctx, u)
	case r.waitsBefore(u):
		return d.save(func(r *Run, u *Unit) { r.pause(Gate{Kind: gateConfirm, Prompt: "Start " + u.Phase.ID + "?"}) })
	}
	return d.dispatch(ctx)
}

// prepare makes the worktree, or makes it again if somebody has removed it.
func (d *driver) prepare(ctx context.Context) error {
	progress.Report(ctx, "making the worktree")
	checkout := d.run.Session.Checkout
	if err := checkout.create(ctx, d.root); err != nil {
		return err
	}
	if err := os.MkdirAll(d.run.Session.Workdir, 0o755); err != nil {
		return err
	}
	confinement := "compared"
	if seat.Confined(ctx, d.root) {
		confinement = "os"
	}
	return d.save(func(r *Run, _ *Unit) {
		if r.Session.Checkout, r.Session.Confinement = checkout, confinement; r.Session.Status == Planning {
			r.Session.Status = Distributing
		}
	})
}

func (d *driver) complete(ctx context.Context) error {
	if err := d.fileAssumptions(ctx); err != nil {
		progress.Notice(ctx, "the assumptions could not be filed as tasks: %v", err)
	}
	return d.save(func(r *Run, _ *Unit) { r.end(Completed, "") })
}

// place makes a fresh temporary folder, and a worker's place around it. With no work tree, the worker has only that folder.
func (d *driver) place(withTree bool) (seat.Place, error) {
	temp, err := os.MkdirTemp(d.temp, "")
	place := seat.Place{RunID: d.id, Root: d.root, Dir: temp, Tree: temp, Temp: temp}
	if withTree {
		place.Dir, place.Tree = d.run.Session.Workdir, d.run.Session.Tree
	}
	return place, err
}

func seconds(variable string, otherwise time.Duration) time.Duration {
	if n, err := strconv.Atoi(os.Getenv(variable)); err == nil && n > 0 {
		return time.Duration(n) * time.Second
	}
	return otherwise
}

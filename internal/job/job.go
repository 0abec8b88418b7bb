// Package job lets work outlive the call that started it, since clients give up on long calls.
package job

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

// MaxWait leaves room to answer within the 25 s that every client allows.
const MaxWait = 20 * time.Second

// keptJobs bounds how many ended jobs can still be asked about.
const keptJobs = 256

var errCancelled = errors.New("the job was cancelled")

// Manager holds the jobs of one server.
type Manager struct {
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu   sync.Mutex
	jobs []*Job
}

// NewManager returns a manager whose jobs end when ctx does.
func NewManager(ctx context.Context) *Manager {
	ctx, stop := context.WithCancel(ctx)
	return &Manager{ctx: ctx, stop: stop}
}

// Shutdown cancels every job, and waits until each has cleaned up.
func (m *Manager) Shutdown() {
	m.stop()
	m.running.Wait()
}

// Job is one tool call.
type Job struct {
	ID      string
	Tool    string
	Started time.Time

	cancel context.CancelCauseFunc
	done   chan struct{}
	result any
	err    error

	mu      sync.Mutex
	latest  string
	notices []string
	changed chan struct{}
}

// Start runs work in the background. It keeps ctx's values, but does not end with it.
func (m *Manager) Start(ctx context.Context, tool string, work func(context.Context) (any, error)) *Job {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	j := &Job{
		ID: stamp.NewID(), Tool: tool, Started: time.Now(),
		cancel: cancel, done: make(chan struct{}), changed: make(chan struct{}),
	}
	m.remember(j)
	release := context.AfterFunc(m.ctx, j.Cancel)
	m.running.Go(func() {
		defer close(j.done)
		defer release()
		defer cancel(nil)
		defer func() {
			if r := recover(); r != nil {
				j.err = fault.Crash(tool, r)
			}
		}()
		j.result, j.err = work(progress.With(ctx, j))
	})
	return j
}

func (m *Manager) remember(j *Job) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.jobs) >= keptJobs {
		if oldest := slices.IndexFunc(m.jobs, (*Job).Ended); oldest >= 0 {
			m.jobs = slices.Delete(m.jobs, oldest, oldest+1)
		}
	}
	m.jobs = append(m.jobs, j)
}

// Find returns the job with this id.
func (m *Manager) Find(id string) (*Job, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.IndexFunc(m.jobs, func(j *Job) bool { return j.ID == id }); i >= 0 {
		return m.jobs[i], nil
	}
	return nil, fault.New("ERR_JOB_NOT_FOUND", "this server has no job %.80q", id).
		WithFix("jobs end with the server that started them; ask test-oracle for recent_runs, or call the tool again")
}

// Cancel asks the work to stop.
func (j *Job) Cancel() { j.cancel(errCancelled) }

// Ended reports whether the work has returned.
func (j *Job) Ended() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// Result waits for the work, and is what it returned.
func (j *Job) Result() (any, error) {
	<-j.done
	return j.result, j.err
}

// Wait blocks until the job ends, limit passes or ctx ends, and passes progress on to ctx's listener.
func (j *Job) Wait(ctx context.Context, limit time.Duration) (ended bool) {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for {
		j.mu.Lock()
		latest, changed := j.latest, j.changed
		j.mu.Unlock()
		if latest != "" {
			progress.Report(ctx, "%s", latest)
		}
		select {
		case <-changed:
			continue
		case <-j.done:
		case <-timer.C:
		case <-ctx.Done():
		}
		return j.Ended()
	}
}

// Progress implements progress.Listener.
func (j *Job) Progress(message string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	close(j.changed)
	j.latest, j.changed = message, make(chan struct{})
}

// Notice implements progress.Listener.
func (j *Job) Notice(message string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.notices = append(j.notices, message)
}

type managerKey struct{}

// WithManager makes m available to the job tool.
func WithManager(ctx context.Context, m *Manager) context.Context {
	return context.WithValue(ctx, managerKey{}, m)
}

// ManagerOf is the manager of the server that ctx belongs to. Outside a server it has no jobs.
func ManagerOf(ctx context.Context) *Manager {
	if m, ok := ctx.Value(managerKey{}).(*Manager); ok {
		return m
	}
	return &Manager{}
}

package shell

import (
	"context"
	"slices"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/proc"
)

const settlePoll = 20 * time.Millisecond

// patience is how long a background process that does not listen on a port has to show that it will crash:
// idle from its start or its last work, and longest in all.
type patience struct{ idle, longest time.Duration }

var (
	usual = patience{1500 * time.Millisecond, 6 * time.Second}
	// wary is for a run that names a port on which a stranger listens.
	wary = patience{8 * time.Second, time.Minute}
)

// job is a background process.
type job struct {
	site    int
	name    string
	ofSetup bool
	// excused is set once the scenario has killed it or taken its status.
	excused bool
	// crash is the status with which it failed by itself.
	crash int
}

// jobs follows the background processes of a run.
type jobs struct {
	byPID map[int]*job
	order []*job
	// setupFrom and setupTo bound the births of Setup's processes.
	setupFrom, setupTo proc.Moment
	inSetup            bool
	// killedBlindly is set once a step has killed something that we cannot name.
	killedBlindly bool
	// lastStart is when the latest script ended that may have started one.
	lastStart time.Time
}

func (j *jobs) begin(isSetup, killsByName bool) {
	if j.inSetup = isSetup; isSetup {
		j.setupFrom = proc.Now()
	}
	j.killedBlindly = j.killedBlindly || killsByName && !isSetup
}

func (j *jobs) end() {
	if j.inSetup {
		j.setupTo, j.lastStart, j.inSetup = proc.Now(), time.Now(), false
	}
}

func (j *jobs) add(pid int, started *job) {
	j.byPID[pid], j.order = started, append(j.order, started)
}

func (j *jobs) update(notes []note, orphans []proc.Exit) {
	for _, n := range notes {
		switch pid, known := n.numbers[0], j.byPID[n.numbers[0]]; {
		case n.kind == "job":
			j.add(pid, &job{site: n.numbers[1], ofSetup: j.inSetup})
			j.lastStart = time.Now()
		case known == nil:
			j.killedBlindly = j.killedBlindly || n.kind == "killed" && !j.inSetup
		case n.kind == "ended":
			j.ended(known, n.numbers[1])
		case n.kind == "killed":
			known.excused = true
		case n.kind == "awaited":
			// A server that had died before a step came to wait for it has still crashed.
			known.excused = true
			if !known.ofSetup || j.inSetup {
				known.crash = 0
			}
		}
	}
	for _, exit := range orphans {
		if j.byPID[exit.PID] == nil && exit.Born.After(j.setupFrom) && (j.inSetup || !exit.Born.After(j.setupTo)) {
			j.add(exit.PID, &job{name: exit.Name, ofSetup: true})
		}
		if known := j.byPID[exit.PID]; known != nil {
			j.ended(known, exit.Code)
		}
	}
}

// excuseFrom is for the jobs of a script that we stopped, and them with it.
func (j *jobs) excuseFrom(first int) {
	for _, killed := range j.order[first:] {
		killed.excused, killed.crash = true, 0
	}
}

func (j *jobs) ended(ended *job, code int) {
	const hangUp, interrupt, brokenPipe, terminate = 129, 130, 141, 143
	if !ended.excused && !j.killedBlindly && !slices.Contains([]int{hangUp, interrupt, brokenPipe, terminate}, code) {
		ended.crash = code
	}
}

func (s *Session) orphans() (exits []proc.Exit) {
	if s.jobs.lastStart.IsZero() && !s.jobs.inSetup {
		return nil
	}
	for _, shell := range s.shells {
		exits = append(exits, shell.tree.Orphans()...)
	}
	return exits
}

func (s *Session) background() (branches [][]proc.Process) {
	for _, shell := range s.shells {
		branches = append(branches, shell.tree.Branches()...)
	}
	return branches
}

// settle gives young background processes the time to crash. Steps that another server on the
// same port answers would otherwise be over before ours has found the port busy.
func (s *Session) settle(ctx context.Context, p patience) {
	if s.jobs.lastStart.IsZero() {
		return
	}
	for lastWork := s.jobs.lastStart; ctx.Err() == nil && time.Since(s.jobs.lastStart) < p.longest; time.Sleep(settlePoll) {
		starting := slices.Concat(slices.DeleteFunc(s.background(), proc.Listening)...)
		if slices.ContainsFunc(starting, func(p proc.Process) bool { return p.Busy }) {
			lastWork = time.Now()
		}
		if len(starting) == 0 || time.Since(lastWork) >= p.idle {
			break
		}
	}
	if len(s.jobs.order) > 0 {
		_, _ = s.chore(ctx, ":") // The driver polls after every script.
	}
	s.jobs.update(nil, s.orphans())
}

// Survivors waits until each background process listens or has had long enough to. It returns how many are
// alive, and how many the scripts themselves started and neither killed nor waited for.
func (s *Session) Survivors(ctx context.Context) (alive, started int) {
	s.settle(ctx, wary)
	for _, job := range s.jobs.order {
		if job.site != 0 && !job.excused {
			started++
		}
	}
	return len(s.background()), started
}

// Crashes are the background processes that have failed by themselves. Line is 0 for one that a script started.
func (s *Session) Crashes(ctx context.Context) (crashes []capture.Failure) {
	s.settle(ctx, usual)
	for _, job := range s.jobs.order {
		if at := s.site(job.site); job.crash != 0 {
			crashes = append(crashes, capture.Failure{Line: at.line, Command: at.command + job.name, ExitCode: job.crash})
		}
	}
	return crashes
}

// HasBackground reports whether any background process is alive.
func (s *Session) HasBackground() bool { return len(s.background()) > 0 }

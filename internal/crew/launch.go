package crew

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/crew/seat"
	"github.com/wicked-testing/wicked-testing/internal/crew/workflow"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// MaxText bounds a problem, a note and a message.
const MaxText = 16 << 10

// Policies say where a run waits for a person. The fourth is "before:" and a unit's number.
const (
	policyWorkflow = "workflow"
	policyNone     = "none"
	policyAll      = "all"
	policyBefore   = "before:"
)

// Launch describes a new run.
type Launch struct {
	Problem    string
	Workflow   string
	Policy     string
	ID         string
	EntityMode string
	NoCouncil  bool
	// Roster, if set, is used in place of the user's.
	Roster []seat.Seat
	// Only, if set, names the seats to use, in order.
	Only []string
}

// Create saves a new run. Nothing happens in it until it is driven.
func Create(ctx context.Context, root string, l Launch) (Folder, error) {
	if run := os.Getenv(seat.WorkerVariable); run != "" {
		return Folder{}, fault.New(CodeWrongState, "a worker of the run %s cannot start a crew of its own", run)
	}
	run, err := l.plan(ctx, root)
	if err != nil {
		return Folder{}, err
	}
	f := Folder{root, run.Session.ID}
	if err := f.claim(ctx, run.Session.Tree); err != nil {
		return f, err
	}
	if changes, err := git.Changed(ctx, root, run.Session.Base); err == nil && len(changes) > 0 {
		progress.Notice(ctx, "the run starts from HEAD, without the %s that you have not committed", textfile.Count(len(changes), "changed file"))
	}
	run.emit(nil, Event{Type: "sessionStarted", Text: l.Problem})
	for _, s := range run.Session.Seats {
		if s.Unavailable != "" {
			run.emit(nil, Event{Type: "seatLeftOut", Seat: s.Key, Reason: s.Unavailable})
		}
	}
	for _, u := range run.Units {
		run.emit(u, Event{Type: "unitPlanned", Text: u.Description})
	}
	unlock, err := diskfile.Lock(f.path("update.lock"))
	if err != nil {
		return f, err
	}
	defer unlock()
	if diskfile.Exists(f.path(stateFile)) {
		return f, idTaken(f.id)
	}
	return f, f.save(state{Run: run})
}

func idTaken(id string) error {
	return fault.New(CodeWrongState, "the id %s is taken by a run, a branch or a folder", id).WithFix("choose another, or resume that run")
}

func (f Folder) claim(ctx context.Context, tree string) error {
	if _, err := git.Run(ctx, f.root, "check-ref-format", "refs/heads/"+branchOf(f.id)); err != nil {
		return fault.Usage("the id %q cannot be part of a branch's name", f.id).WithFix("use letters, digits and dashes")
	}
	if _, err := git.Resolve(ctx, f.root, "refs/heads/"+branchOf(f.id)); err == nil || diskfile.Exists(tree) {
		return idTaken(f.id)
	}
	_, err := project.EnsureDataDir(f.root)
	for _, path := range []string{tree, f.path()} {
		if err == nil {
			_, _, err = diskfile.Inside(f.root, path)
		}
	}
	if err != nil {
		return err
	}
	return os.MkdirAll(f.path(), 0o755)
}

func (l Launch) plan(ctx context.Context, root string) (*Run, error) {
	l.ID, l.EntityMode = cmp.Or(l.ID, stamp.NewID()[:8]), cmp.Or(l.EntityMode, "shared")
	if err := errors.Join(checkText("the problem", l.Problem), stamp.CheckID("run id", l.ID)); err != nil {
		return nil, err
	}
	if l.EntityMode != "shared" && l.EntityMode != "isolated" {
		return nil, fault.Usage("the entity mode cannot be %.40q", l.EntityMode).WithFix("use shared or isolated")
	}
	w, err := l.workflow(ctx)
	if err != nil {
		return nil, err
	}
	s := Session{
		ID: l.ID, Status: Planning, WorkflowID: w.ID, BaseSkill: w.BaseSkill, Problem: l.Problem, EntityMode: l.EntityMode,
		Council: !l.NoCouncil, CreatedAt: stamp.Now(), RepoRef: filepath.Base(root), Builders: []string{},
	}
	if s.Policy, err = parsePolicy(l.Policy, w); err != nil {
		return nil, err
	}
	if s.Seats, err = l.seats(root); err != nil {
		return nil, err
	}
	if err := s.locate(ctx, root); err != nil {
		return nil, err
	}
	run := &Run{Session: s, Messages: []*Message{}, Assumptions: []Assumption{}, Usage: []Usage{}}
	for i, p := range w.Phases {
		if err := run.checkPhase(root, p); err != nil {
			return nil, err
		}
		run.Units = append(run.Units, &Unit{
			ID: l.ID + ":" + p.ID, Ord: i + 1, Status: unitPending, Description: cmp.Or(p.Instructions, "Do the "+p.ID+" phase of the task."),
			Stage: p.Kind, Role: p.Role, Gate: p.Gate, DependsOn: append([]string{}, p.DependsOn...), Phase: p, Attempts: []*Attempt{},
		})
	}
	return run, nil
}

func checkText(what, text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return fault.Usage("%s is empty", what)
	case len(text) > MaxText:
		return fault.New(fault.CodeTooLarge, "%s is over the limit of %s", what, textfile.Size(MaxText)).WithFix("commit the details as a file, and name it")
	}
	return nil
}

func (l Launch) workflow(ctx context.Context) (*workflow.Workflow, error) {
	if l.Workflow == "" {
		return workflow.AdHoc(), nil
	}
	catalogue := workflow.Load()
	w, err := catalogue.Find(l.Workflow)
	for _, warning := range catalogue.Warnings {
		if err == nil {
			progress.Notice(ctx, "%s", warning)
		}
	}
	return w, err
}

func parsePolicy(policy string, w *workflow.Workflow) (string, error) {
	if policy = cmp.Or(policy, policyWorkflow); policy == policyWorkflow || policy == policyNone || policy == policyAll {
		return policy, nil
	}
	if target, ok := strings.CutPrefix(policy, policyBefore); ok {
		for i, p := range w.Phases {
			if ord := strconv.Itoa(i + 1); target == ord || target == p.ID {
				return policyBefore + ord, nil
			}
		}
	}
	return "", fault.Usage("the gate policy cannot be %.60q", policy).
		WithFix("use workflow, none, all, or before: and a phase's id or its number from 1 to %d", len(w.Phases))
}

func (l Launch) seats(root string) ([]seat.Seat, error) {
	roster, err := seat.Check(l.Roster, root)
	if l.Roster == nil {
		roster, err = seat.Roster(root)
	}
	if err != nil || len(l.Only) == 0 {
		return roster, err
	}
	var chosen []seat.Seat
	for _, key := range l.Only {
		i := seat.Index(roster, key)
		if i < 0 {
			return nil, fault.Usage("there is no seat %.60q", key).WithFix("see `wicked-testing crew seats`")
		}
		if seat.Index(chosen, key) < 0 {
			chosen = append(chosen, roster[i])
		}
	}
	return chosen, nil
}

// locate says where the worktree will be, and on which commit.
func (s *Session) locate(ctx context.Context, root string) error {
	base, err := git.Resolve(ctx, root, "HEAD")
	if err != nil {
		return fault.New(git.CodeNoRepo, "a crew works on a branch from HEAD, and %s has no commit", root).WithFix("run git init, and commit")
	}
	prefix, err := git.Prefix(ctx, root)
	s.Checkout = Checkout{Tree: filepath.Join(root, worktreesDir, s.ID), Branch: branchOf(s.ID), Prefix: prefix, Base: base, Head: base}
	s.Workdir = filepath.Join(s.Tree, prefix)
	return err
}

// checkPhase refuses at the launch what would only fail after tokens were spent.
func (r *Run) checkPhase(root string, p workflow.Phase) error {
	switch {
	case p.Pin != "" && p.Pin != workflow.PinChanged:
		return fault.New(workflow.CodeInvalid, "the phase %s pins the validator %.40q, which is unknown", p.ID, p.Pin).
			WithFix("use the built-in %s, or a tool phase that runs the check", workflow.PinChanged)
	case p.IsTool():
		if _, err := toolArgv(p, root); err != nil {
			return fault.New(workflow.CodeInvalid, "the phase %s cannot run: %w", p.ID, err).WithFix("install the program, or change the workflow")
		}
	case len(r.present()) == 0:
		return fault.New(CodeNoSeat, "none of the seats is installed").WithFix("install an AI CLI, or add one to %s", seat.RosterPath())
	}
	return nil
}

// toolArgv is a tool phase's command, for the project at dir.
func toolArgv(p workflow.Phase, dir string) ([]string, error) {
	argv := slices.Clone(p.Executor.Command)
	for i, word := range argv {
		argv[i] = cmp.Or(map[string]string{"{repo_root}": dir, "{code_graph_db}": filepath.Join(project.DataDir(dir), "code-graph.db")}[word], word)
	}
	if filepath.Base(argv[0]) != argv[0] && !filepath.IsAbs(argv[0]) {
		argv[0] = filepath.Join(dir, argv[0])
	}
	_, err := exec.LookPath(argv[0])
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound) {
		err = errors.New("there is no program " + p.Executor.Command[0])
	}
	return argv, err
}

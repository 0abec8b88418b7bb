package gate

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/version"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const reasonsInHook = 8

// Turn is an agent's work on one prompt, as an AI CLI's hooks tell of it.
type Turn struct {
	Session string
	// Base overrides the commit that the turn's start pinned.
	Base string
	// Continued is set if a stop hook has already sent the agent back.
	Continued bool
}

// turnState is kept in the user's folder, out of the project's reach.
type turnState struct {
	// Tree, Head and Started are those of the turn's start, and Base is the commit pinned then.
	Tree, Head, Started, Base string
	// Blocked is set once the agent has been sent back in this turn, and Shut if the last stop left the gate shut.
	Blocked, Shut bool

	path string
}

func loadTurn(root, session string) (*turnState, error) {
	dir, err := keys.Dir(root)
	if err != nil {
		return nil, err
	}
	state := &turnState{path: filepath.Join(dir, "turns", digest.Strings(root, session))}
	if text, err := os.ReadFile(state.path); err == nil && json.Unmarshal(text, state) != nil {
		return &turnState{path: state.path}, nil
	}
	return state, nil
}

func (s *turnState) save() error {
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	forgetOld(filepath.Dir(s.path))
	return diskfile.WriteUnsynced(s.path, text, 0o600)
}

// StartTurn notes the work tree, and pins the base, so that a commit made during the turn cannot move it.
// The pin stays over later turns for as long as the gate is left shut.
func StartTurn(ctx context.Context, g Grants, turn Turn, prompt string) error {
	// Some CLIs hand our own words back to the agent as a new prompt.
	if !HasScenarios(g) || strings.Contains(prompt, sentBack) {
		return nil
	}
	state, err := loadTurn(g.root(), turn.Session)
	if err != nil {
		return err
	}
	tree, err := worktree.Take(ctx, g.root())
	if err != nil {
		return err
	}
	base, err := ResolveBase(ctx, g.root(), turn.Base)
	if err != nil {
		return err
	}
	if !state.Shut || turn.Base != "" || !pinHolds(ctx, g.root(), state.Base, base) {
		state.Base = base
	}
	state.Head, _ = git.Resolve(ctx, g.root(), "HEAD") // There may be no commit yet.
	state.Tree, state.Started, state.Blocked = tree.Digest(), stamp.Now(), false
	return state.save()
}

// pinHolds reports whether only local commits lie between a pinned base and the present one. What a remote has
// is others' work too, and not this session's to answer for.
func pinHolds(ctx context.Context, root, pinned, base string) bool {
	if pinned == "" || base == "" || pinned == base {
		return pinned == base
	}
	return isAncestor(ctx, root, pinned, base) && !onRemote(ctx, root, base)
}

// baseAtEnd is the pinned base, unless the turn pulled commits that a remote had before it began.
func (s *turnState) baseAtEnd(ctx context.Context, root, ref string) string {
	if s.Base == "" {
		return ref
	}
	base, err := ResolveBase(ctx, root, ref)
	if err != nil || base == s.Base || s.Head == "" || !onRemote(ctx, root, base) || isAncestor(ctx, root, base, s.Head) {
		return s.Base
	}
	// Git keeps whole seconds.
	const wholeSeconds = len("2006-01-02T15:04:05")
	if made, err := commitTime(ctx, root, base); err != nil || made[:wholeSeconds] >= s.Started[:min(wholeSeconds, len(s.Started))] {
		return s.Base
	}
	return base
}

func isAncestor(ctx context.Context, root, commit, of string) bool {
	_, err := git.Run(ctx, root, "merge-base", "--is-ancestor", commit, of)
	return err == nil
}

func onRemote(ctx context.Context, root, commit string) bool {
	ref, err := git.Line(ctx, root, "for-each-ref", "--count=1", "--contains", commit, "refs/remotes")
	return err == nil && ref != ""
}

// Stop is what a stop hook says. Both are empty when it has nothing to say.
type Stop struct {
	// ToAgent sends the agent back to work.
	ToAgent string
	// ToUser is shown to the user directly, whatever the agent reports.
	ToUser string
}

const sentBack = version.Name + ": the gate is shut, so the work is not done."

// EndTurn decides whether the agent may stop. It sends it back at most once in a turn.
func EndTurn(ctx context.Context, g Grants, turn Turn) (Stop, error) {
	state, err := loadTurn(g.root(), turn.Session)
	if err != nil || state.Tree == "" && !HasScenarios(g) && !hadScenarios(ctx, g.root(), turn.Base) {
		return Stop{}, err
	}
	tree, err := worktree.Take(ctx, g.root())
	if err != nil || tree.Digest() == state.Tree && !state.Blocked {
		return Stop{}, err
	}
	report, err := Check(ctx, g, Options{Base: state.baseAtEnd(ctx, g.root(), turn.Base), Passive: true})
	if err != nil || state.Tree == "" && report.unchanged {
		return Stop{}, err
	}
	stop := Stop{}
	switch {
	case report.Open() || len(report.Scenarios)+len(report.Goalposts) == 0:
	case turn.Continued || state.Blocked || report.waitsForPerson(state.Started):
		stop.ToUser = version.Name + ": the agent stopped with the gate shut, so the work is not done.\n" + report.listReasons()
	default:
		stop.ToAgent = sentBack + "\n" + report.listReasons() + "\n" +
			"If you think that a check is wrong, leave it as it is and run " + command("dispute CHECK --reason TEXT") + "; then you may stop."
	}
	state.Base, state.Shut, state.Blocked = report.Base, stop != Stop{}, stop.ToAgent != ""
	if !state.Blocked {
		state.Tree, state.Started = tree.Digest(), stamp.Now()
	}
	return stop, state.save()
}

func hadScenarios(ctx context.Context, root, ref string) bool {
	commit, err := ResolveBase(ctx, root, ref)
	if err != nil || commit == "" {
		return false
	}
	scenarios, _ := scenariosAt(ctx, root, commit)
	return len(scenarios) > 0
}

// waitsForPerson reports whether the agent has disputed a check in this turn, or has nothing left to do but wait.
func (r *Report) waitsForPerson(turnStart string) bool {
	disputed := func(reason Reason) bool {
		return slices.ContainsFunc(r.Disputes, func(d Dispute) bool { return d.Time >= turnStart || d.Subject == reason.Subject })
	}
	return !slices.ContainsFunc(r.Reasons, func(reason Reason) bool { return !disputed(reason) })
}

// listReasons names the pinned base in its commands, since their default may have moved.
func (r *Report) listReasons() string {
	var lines []string
	pinned := strings.NewReplacer()
	if r.Base != "" {
		base := "--base " + digest.Short(r.Base) + " "
		pinned = strings.NewReplacer(" gate --", " gate "+base+"--", version.Name+" approve ", version.Name+" approve "+base)
	}
	for _, reason := range r.Reasons[:min(len(r.Reasons), reasonsInHook)] {
		lines = append(lines, "- "+textfile.Clip(textfile.OneLine(reason.String()), 500)+". Next: "+pinned.Replace(textfile.OneLine(reason.Next)))
	}
	if more := len(r.Reasons) - len(lines); more > 0 {
		lines = append(lines, "- and "+textfile.Count(more, "more reason"))
	}
	return strings.Join(lines, "\n")
}

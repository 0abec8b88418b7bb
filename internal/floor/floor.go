// Package floor runs a repository's own checks on a change, and lets it through if they pass, or fail only where
// the base fails too. Exit codes decide: nothing that the change prints can excuse a failure.
package floor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

// Options say what the floor runs on.
type Options struct {
	Root string
	// Base is a ref. The default is the merge base with the default branch.
	Base string
	// Stage is guide.StageVerify, the default, or guide.StageCreator.
	Stage string
	// Timeout replaces the bound on each command.
	Timeout time.Duration
	// Fresh runs the checks although this tree has a result.
	Fresh bool
	// ClaimPreExisting asks for Result.Claim.
	ClaimPreExisting bool
}

// Run decides on the work tree as it is now, from the journal if it has been decided on before.
func Run(ctx context.Context, options Options) (*Result, error) {
	s, err := begin(ctx, options)
	if err != nil {
		return nil, err
	}
	result := Recorded(s.history, s.base, s.tree.Digest(), s.Stage)
	if result == nil || options.Fresh {
		if result, err = s.decideAndRecord(ctx, result); err != nil {
			return nil, err
		}
	}
	if options.ClaimPreExisting {
		result.answerClaim()
	}
	return result, nil
}

func begin(ctx context.Context, options Options) (s *session, err error) {
	options.Stage = cmp.Or(options.Stage, guide.StageVerify)
	if !slices.Contains([]string{guide.StageCreator, guide.StageVerify}, options.Stage) {
		return nil, fault.Usage("there is no stage %q", options.Stage).WithFix("use creator or verify")
	}
	s = &session{Options: options, load: loadPerCPU}
	switch {
	case options.Base != "":
		s.base, err = git.Resolve(ctx, s.Root, options.Base)
	case git.IsRepo(s.Root):
		if _, unborn := git.Resolve(ctx, s.Root, "HEAD"); unborn == nil {
			s.base, err = git.DefaultBase(ctx, s.Root)
		}
	}
	if err != nil {
		return nil, err
	}
	if s.tree, err = worktree.Take(ctx, s.Root); err != nil {
		return nil, err
	}
	return s, s.openJournal()
}

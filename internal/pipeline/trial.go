package pipeline

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/review"
	"github.com/wicked-testing/wicked-testing/internal/runner"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

// Conditions are what an experiment changes about a run.
type Conditions struct {
	// Root is the folder to run in, such as a scratch copy; empty means the project.
	Root string
	// Env is added to the environment, and Wrapper is put before the shell's command line.
	Env, Wrapper []string
}

// Trial is a run made for an experiment. It is reviewed by machine like any other, but recorded nowhere.
type Trial struct {
	Review *outcome.Review
	Record *capture.Record
	// Dir holds the evidence until Discard.
	Dir string
}

// Discard removes the trial's evidence.
func (t *Trial) Discard() { _ = os.RemoveAll(filepath.Dir(t.Dir)) }

// Try runs a draft under the given conditions. Its seal is made with a throwaway key, so it can never count as a real run.
func Try(ctx context.Context, programs grant.Execute, d *Draft, c Conditions) (*Trial, error) {
	parent, err := os.MkdirTemp("", "wicked-testing-trial-")
	if err != nil {
		return nil, err
	}
	if c.Root == "" {
		c.Root = programs.Dir()
	}
	x := &execution{draft: d}
	x.facts.RunID = stamp.NewID()
	x.dir = filepath.Join(parent, x.facts.RunID)
	trial := &Trial{Dir: x.dir}
	if trial.Review, err = x.try(ctx, c); err != nil {
		trial.Discard()
		return nil, err
	}
	trial.Record = x.record
	return trial, nil
}

func (x *execution) try(ctx context.Context, c Conditions) (*outcome.Review, error) {
	var err error
	if x.writer, err = evidence.Begin(x.dir); err != nil {
		return nil, err
	}
	child := review.Start(ctx, x.dir)
	defer child.Close()
	before := func() (*worktree.Snapshot, error) { return worktree.Take(ctx, c.Root) }
	if _, _, err := x.perform(ctx, runner.Options{Root: c.Root, Env: c.Env, Wrapper: c.Wrapper}, before); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var seed [ed25519.SeedSize]byte
	_, _ = rand.Read(seed[:])
	key := keys.FromSeed(seed)
	if err := x.seal(key); err != nil {
		return nil, err
	}
	return child.Review(keys.Trust{key.Public()})
}

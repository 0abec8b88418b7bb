// Package review decides a run's verdict in a child process that can read the run's evidence and nothing else.
// All that the child is told is the folder and the public keys to trust.
package review

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/confine"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const codeReviewFailed = "ERR_REVIEW_FAILED"

// Reviewer is a confined child that waits to review one run, once.
type Reviewer struct {
	ctx   context.Context
	dir   string
	child *child
}

// Start starts the reviewer of the run in dir, which must exist. The run need not be sealed yet:
// starting early hides the child's start-up behind the steps. The caller must call Close.
func Start(ctx context.Context, dir string) *Reviewer {
	return &Reviewer{ctx, dir, spawn(ctx, dir)}
}

// Review checks the seal, evaluates the assertions and applies the verdict rules. Questions stay open.
// Broken evidence is a verdict; an error means that no review took place.
func (r *Reviewer) Review(trust evidence.Trust) (*outcome.Review, error) {
	var review outcome.Review
	isolation, err := r.ask(request{Trust: trust}, &review)
	if err != nil {
		return nil, err
	}
	review.Isolation = isolation
	return &review, nil
}

// Apply runs a registered Rule over the sealed run and decodes its result into result.
// Broken evidence is an error with the evidence package's code.
func (r *Reviewer) Apply(trust evidence.Trust, rule string, result any) (outcome.Isolation, error) {
	return r.ask(request{Trust: trust, Rule: rule}, result)
}

// Close ends the child, if it is still waiting.
func (r *Reviewer) Close() { r.child.stop() }

func (r *Reviewer) ask(req request, result any) (outcome.Isolation, error) {
	answer, err := r.child.exchange(req)
	if err != nil && r.ctx.Err() == nil {
		// A step that ends processes broadly may have hit the child while it waited.
		r.child = spawn(r.ctx, r.dir)
		answer, err = r.child.exchange(req)
	}
	switch {
	case r.ctx.Err() != nil && err != nil:
		return outcome.Isolation{}, context.Cause(r.ctx)
	case err != nil:
		return outcome.Isolation{}, fault.New(codeReviewFailed, "the reviewer gave no answer: %w", err).
			WithFix("run `wicked-testing doctor`, then review the run again")
	case answer.Error != "":
		return answer.Isolation, fault.New(answer.Code, "%s", answer.Error)
	}
	return answer.Isolation, json.Unmarshal(answer.Result, result)
}

// child is a single process that cannot start others, so there is no tree to kill.
type child struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout io.Reader
	stderr bytes.Buffer
	// err is why it cannot be asked.
	err error
}

func spawn(ctx context.Context, dir string) *child {
	argv, err := confine.WrapSelf(policy(dir), HelperArg, dir)
	if err != nil {
		return &child{err: err}
	}
	c := &child{cmd: exec.CommandContext(ctx, argv[0], argv[1:]...)}
	c.cmd.Env, c.cmd.Stderr = childEnv(), &c.stderr
	if c.stdin, c.err = c.cmd.StdinPipe(); c.err == nil {
		c.stdout, c.err = c.cmd.StdoutPipe()
	}
	if c.err == nil {
		c.err = c.cmd.Start()
	}
	return c
}

// childEnv holds nothing of the caller's but the place where the child tries to write.
func childEnv() []string {
	return []string{"TMPDIR=" + os.TempDir(), "TMP=" + os.TempDir(), "GOMAXPROCS=1"}
}

func (c *child) exchange(req request) (answer response, err error) {
	if c.err != nil {
		return answer, c.err
	}
	if err = json.NewEncoder(c.stdin).Encode(req); err == nil {
		err = json.NewDecoder(c.stdout).Decode(&answer)
	}
	if err == nil {
		return answer, nil // It is on its way out, and Close waits for it.
	}
	c.stop()
	if said := textfile.OneLine(c.stderr.String()); said != "" {
		err = errors.New(textfile.Clip(said, 300))
	}
	return answer, err
}

func (c *child) stop() {
	if c.err == nil {
		c.err = os.ErrProcessDone
		_ = c.cmd.Process.Kill()
		_ = c.cmd.Wait()
	}
}

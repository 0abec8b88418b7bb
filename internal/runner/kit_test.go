package runner_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/runner"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

var lastYear = time.Now().AddDate(-1, 0, 0)

type folderSink string

func (s folderSink) Create(name string) (io.WriteCloser, error) {
	path := filepath.Join(string(s), name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
}

// trial is a plan whose step n starts on line 100n, and Setup on line 10.
type trial struct {
	runner.Options
	*capture.Record
	t *testing.T
}

func newTrial(t *testing.T, steps ...string) *trial {
	testkit.Program(t, "bash")
	p := &plan.Plan{Name: "trial", TimeoutSeconds: 170}
	for i, code := range steps {
		p.Steps = append(p.Steps, plan.Step{Number: i + 1, Blocks: []plan.Block{{Code: code, Line: 100 * (i + 1)}}})
	}
	return &trial{t: t, Options: runner.Options{Root: t.TempDir(), Plan: p, Sink: folderSink(t.TempDir())}}
}

func (tr *trial) withSetup(code string) *trial {
	tr.Plan.Setup = []plan.Block{{Code: code, Line: 10}}
	return tr
}

func (tr *trial) withCleanup(code string) *trial {
	tr.Plan.Cleanup = []plan.Block{{Code: code, Line: 900}}
	return tr
}

func (tr *trial) run() *trial { return tr.runUntil(tr.t.Context()) }

func (tr *trial) runUntil(ctx context.Context) *trial {
	tr.t.Helper()
	var err error
	tr.Record, err = runner.Run(ctx, tr.Options)
	testkit.Must(tr.t, err)
	return tr
}

func (tr *trial) text(artifact capture.Artifact) string {
	tr.t.Helper()
	data, err := os.ReadFile(filepath.Join(string(tr.Sink.(folderSink)), artifact.Path))
	testkit.Must(tr.t, err)
	return strings.TrimSuffix(string(data), "\n")
}

func (tr *trial) wantStdout(step capture.Step, want string) {
	tr.t.Helper()
	if got := tr.text(step.Stdout); got != want || step.ExitCode != 0 {
		tr.t.Errorf("printed %q, want %q; failure %+v; stderr %q", got, want, step.Failure, tr.text(step.Stderr))
	}
}

// inEachBash runs a test in the system's bash, and in the old one that CI installs.
func inEachBash(t *testing.T, test func(t *testing.T, wrapper []string)) {
	t.Run("system", func(t *testing.T) { t.Parallel(); test(t, nil) })
	t.Run("old", func(t *testing.T) {
		t.Parallel()
		test(t, []string{"/bin/sh", "-c", `shift; exec "$0" "$@"`, testkit.Installed(t, "old-bash/bin/bash")})
	})
}

package onboard

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/scratch"
)

// Tests runs a project's tests one by one, in a scratch copy of its work tree.
type Tests struct {
	// Benches has one for each test check that can list tests and run them alone. Set a bench's Env for more environment.
	Benches []*guide.Bench
	copied  *scratch.Copy
}

// OpenTests goes by the work tree's guide, or else by a draft that it does not save. timeout bounds each command.
// The caller must call Close.
func OpenTests(ctx context.Context, root string, timeout time.Duration) (*Tests, error) {
	g, err := currentGuide(ctx, root)
	if err != nil {
		return nil, err
	}
	installs := slices.ContainsFunc(g.Checks, func(c *guide.Check) bool { return c.Name == guide.InstallName })
	t := &Tests{}
	if t.copied, err = scratch.New(ctx, root, scratch.Options{WillInstall: installs}); err != nil {
		return nil, err
	}
	for _, c := range g.Checks {
		bench := &guide.Bench{Check: c, Copy: t.copied, Timeout: timeout}
		if c.Name == guide.InstallName {
			if run := bench.Exec(ctx, c.Run); !run.OK() {
				return nil, errors.Join(fmt.Errorf("the install step of the build guide %s", run), t.Close())
			}
		} else if c.Unreadable() == "" && c.Alone != nil {
			t.Benches = append(t.Benches, bench)
		}
	}
	return t, nil
}

// Close removes the copy.
func (t *Tests) Close() error { return t.copied.Close() }

func currentGuide(ctx context.Context, root string) (*guide.Guide, error) {
	if file := filepath.Join(root, guide.Path); diskfile.Exists(file) {
		text, err := guide.Read(file)
		if err != nil {
			return nil, err
		}
		return guide.Load(text)
	}
	d, err := Discover(ctx, root)
	if err != nil {
		return nil, err
	}
	return d.draft()
}

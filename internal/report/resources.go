package report

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/ledger"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const maxManifest = 16 << 20

// RecentMarkdown is the report of the newest runs.
func (g Grants) RecentMarkdown(ctx context.Context) (string, error) {
	r, err := ledger.Summarize(ctx, g.Ledger, ledger.Request{})
	if err != nil {
		return "", err
	}
	return Markdown(r), nil
}

// RecentHTML is the page of the newest runs.
func (g Grants) RecentHTML(ctx context.Context) (string, error) {
	r, err := ledger.Summarize(ctx, g.Ledger, ledger.Request{})
	if err != nil {
		return "", err
	}
	return HTML(ctx, g.Evidence, r)
}

// Manifest is a run's manifest.json.
func (g Grants) Manifest(runID string) (string, error) {
	dir, err := g.Evidence.Dir(runID)
	if err != nil {
		return "", err
	}
	file, _, err := diskfile.Inside(dir, evidence.ManifestFile)
	if err != nil {
		return "", err
	}
	text, err := textfile.Read(file, maxManifest)
	if errors.Is(err, fs.ErrNotExist) {
		err = fault.New("ERR_FILE_NOT_FOUND", "the run %s has no manifest", filepath.Base(dir)).WithFix("review the run first")
	}
	return string(text), err
}

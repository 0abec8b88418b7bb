// Package browse shows a run's evidence to a caller: listed, verified, searched, or read in pages.
package browse

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/job"
)

const (
	filesPerPage = 40
	maxMatches   = 20
	pageBytes    = 6000
)

// Grants is all that browsing needs.
type Grants struct{ Evidence grant.ReadEvidence }

// Request is the input of the evidence tool.
type Request struct {
	RunID   string `json:"run_id"`
	Path    string `json:"path,omitempty" jsonschema_description:"A file to read, such as step-1.stdout.log"`
	Pattern string `json:"pattern,omitempty" jsonschema_description:"A regular expression to search for"`
	Offset  int64  `json:"offset,omitempty"`
}

// Result is the state of the seal, and the part that was asked for.
type Result struct {
	RunID    string             `json:"run_id"`
	Sealed   bool               `json:"sealed"`
	Intact   bool               `json:"intact"`
	Problems []evidence.Problem `json:"problems,omitempty"`
	Files    []File             `json:"files,omitempty"`
	Matches  []evidence.Match   `json:"matches,omitzero"`
	*evidence.Page
	Next string `json:"next"`
}

// File is an entry of the listing.
type File struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

// Verify checks a run's seal and every file under it.
func Verify(g Grants, runID string) (evidence.Report, error) {
	_, report, err := open(g, runID)
	return report, err
}

// open shows evidence that is unsealed or broken too, since that is when people want to look; the report says which it is.
func open(g Grants, runID string) (*evidence.View, evidence.Report, error) {
	dir, err := g.Evidence.Dir(runID)
	if err != nil {
		return nil, evidence.Report{}, err
	}
	trust, err := g.Evidence.Trust()
	if err != nil {
		return nil, evidence.Report{}, err
	}
	view, report := evidence.OpenVerified(dir, trust)
	report.RunID = filepath.Base(dir)
	if view == nil {
		view, err = evidence.OpenUnsealed(dir)
	}
	return view, report, err
}

// Browse lists a run's files, reads one, or searches them all.
func Browse(_ context.Context, g Grants, in Request) (*Result, error) {
	if in.Offset < 0 || in.Path != "" && in.Pattern != "" {
		return nil, fault.Usage("give path or pattern, not both, and no negative offset")
	}
	view, report, err := open(g, in.RunID)
	if err != nil {
		return nil, err
	}
	result := &Result{RunID: report.RunID, Sealed: report.Sealed, Intact: report.Intact, Problems: report.Problems[:min(5, len(report.Problems))]}
	switch {
	case in.Path != "":
		err = result.read(view, in.Path, in.Offset)
	case in.Pattern != "":
		err = result.search(view, in.Pattern)
	default:
		result.list(view.Files(), in.Offset)
	}
	return result, err
}

func (r *Result) list(files []evidence.File, offset int64) {
	files = files[min(offset, int64(len(files))):]
	r.Next = "Give path to read a file, or pattern to search them all."
	if len(files) > filesPerPage {
		files = files[:filesPerPage]
		r.Next += fmt.Sprintf(" More files follow at offset %d.", offset+filesPerPage)
	}
	for _, file := range files {
		r.Files = append(r.Files, File{file.Path, file.Bytes})
	}
}

// read takes a smaller page when escapes would make the result too large to arrive whole.
func (r *Result) read(view *evidence.View, path string, offset int64) error {
	for size := pageBytes; ; size /= 2 {
		page, err := view.ReadPage(path, offset, size)
		if err != nil {
			return err
		}
		r.Page, r.Next = &page, "This is the end of the file."
		if page.NextOffset > 0 {
			r.Next = fmt.Sprintf("Call again with offset %d for more.", page.NextOffset)
		}
		if size < pageBytes/16 || job.Fits(r) {
			return nil
		}
	}
}

func (r *Result) search(view *evidence.View, pattern string) error {
	matches, more, err := view.Search(pattern, maxMatches)
	r.Matches, r.Next = append([]evidence.Match{}, matches...), "Give a match's path and offset to read around it."
	if more {
		r.Next += " There are more matches: narrow the pattern."
	}
	return err
}

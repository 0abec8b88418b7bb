package pipeline

import (
	"context"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/review"
)

// Reviewer is the agent that judges a run. It can read evidence and ask a model, and write nothing.
type Reviewer struct {
	Evidence grant.ReadEvidence
	Model    grant.AskModel
}

// ReviewRequest is all that a reviewer is told.
type ReviewRequest struct {
	RunID string `json:"run_id"`
}

// Finding is the machine's review, not yet recorded. Its questions go to the reviewer's judge when it is,
// since only the journal can say which of them have been answered before.
type Finding struct {
	runID, dir string
	review     *outcome.Review
	reviewer   Reviewer
}

// Review judges a run from its sealed evidence.
func Review(ctx context.Context, r Reviewer, in ReviewRequest) (*Finding, error) {
	dir, err := r.Evidence.Dir(in.RunID)
	if err != nil {
		return nil, err
	}
	child := review.Start(ctx, dir)
	defer child.Close()
	return r.examine(ctx, child, dir)
}

// examine has the confined child evaluate the assertions.
func (r Reviewer) examine(ctx context.Context, child *review.Reviewer, dir string) (*Finding, error) {
	progress.Report(ctx, "reviewing the evidence")
	trust, err := r.Evidence.Trust()
	if err != nil {
		return nil, err
	}
	found, err := child.Review(trust)
	if err != nil {
		return nil, err
	}
	return &Finding{runID: filepath.Base(dir), dir: dir, review: found, reviewer: r}, nil
}

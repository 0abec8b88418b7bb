package tools

import (
	"context"

	"github.com/wicked-testing/wicked-testing/internal/pipeline"
)

func init() {
	declareRecorded(Tool{
		Name:        "acceptance-test-reviewer",
		Tier:        1,
		Description: "Judge a run from its sealed evidence alone. Reviewing again settles only questions that are open.",
	}, pipeline.Review, recordReview)
}

func recordReview(ctx context.Context, r pipeline.Registrar, finding *pipeline.Finding) (*pipeline.Report, error) {
	run, err := pipeline.Record(ctx, r, finding)
	if err != nil {
		return nil, err
	}
	return pipeline.NewReport(run), nil
}

package tools

import (
	"context"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/job"
)

type jobInput struct {
	JobID  string `json:"job_id"`
	Action string `json:"action,omitempty" jsonschema:"enum=wait,enum=status,enum=cancel"`
	Offset *int   `json:"offset,omitempty" jsonschema_description:"Page through a shortened result from this byte"`
}

func init() {
	declare(Tool{
		Name:        "job",
		Description: "Follow a call that returned state \"running\": wait up to 20 s for its result (default), see its status, or cancel it.",
		records:     true,
		rootless:    true,
	}, followJob)
}

func followJob(ctx context.Context, _ struct{}, in jobInput) (any, error) {
	j, err := job.ManagerOf(ctx).Find(in.JobID)
	if err != nil {
		return nil, err
	}
	var limit time.Duration
	if in.Action != "status" {
		limit = job.MaxWait
	}
	if in.Action == "cancel" {
		j.Cancel()
	}
	if j.Wait(ctx, limit) && in.Offset != nil {
		return j.Page(*in.Offset)
	}
	return j.Collected()
}

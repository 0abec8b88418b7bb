package gate

import (
	"context"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

// Request is the input of the gate tool. No argument approves anything.
type Request struct {
	Base     string `json:"base,omitempty"`
	Run      bool   `json:"run,omitempty" jsonschema_description:"Run what is stale"`
	Repeat   bool   `json:"repeat,omitempty" jsonschema_description:"Repeat what is flaky"`
	Strict   bool   `json:"strict,omitempty"`
	Markdown bool   `json:"markdown,omitempty"`
	Dispute  string `json:"dispute,omitempty" jsonschema_description:"A scenario or test that you think is wrong, for a person to decide"`
	Reason   string `json:"reason,omitempty" jsonschema_description:"Why you dispute it"`
}

// Answer is the tool's result.
type Answer struct {
	*Report
	// TaskID is that of the dispute that this call filed.
	TaskID   string `json:"task_id,omitempty"`
	Markdown string `json:"markdown,omitempty"`
}

// Serve files a dispute if it is asked to, and decides.
func Serve(ctx context.Context, g Grants, in Request) (answer *Answer, err error) {
	answer = &Answer{}
	disputing := in.Dispute != "" || in.Reason != ""
	if disputing && (in.Run || in.Repeat) {
		return nil, fault.Usage("a call that disputes runs nothing").WithFix("leave out run and repeat")
	}
	if disputing {
		filed, err := File(g, in.Dispute, in.Reason)
		if err != nil {
			return nil, err
		}
		answer.TaskID = filed.ID
	}
	answer.Report, err = Check(ctx, g, Options{Base: in.Base, Run: in.Run, Repeat: in.Repeat, Strict: in.Strict, Passive: disputing})
	if err != nil {
		return nil, err
	}
	if in.Markdown {
		answer.Markdown = answer.Report.Markdown()
	}
	return answer, nil
}

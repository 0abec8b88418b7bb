package runner

import (
	"bytes"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/plan"
)

// unseen keeps the texts that a stream has not held so far. Without it a reviewer could not tell
// whether a mask hides the text that an assertion looks for.
type unseen struct {
	texts []string
	// end is as much of the stream as a text could have begun in.
	end     []byte
	longest int
}

func soughtBy(step *plan.Step) (texts []string) {
	for _, a := range step.Assertions {
		if a.Operator == plan.Contains || a.Operator == plan.NotContains {
			texts = append(texts, a.Operand)
		}
	}
	return texts
}

func newUnseen(texts []string) *unseen {
	u := &unseen{texts: slices.Clone(texts)}
	for _, text := range texts {
		u.longest = max(u.longest, len(text))
	}
	return u
}

func (u *unseen) look(p []byte) {
	if len(u.texts) == 0 {
		return
	}
	u.end = append(u.end, p...)
	u.texts = slices.DeleteFunc(u.texts, func(text string) bool { return bytes.Contains(u.end, []byte(text)) })
	u.end = u.end[:copy(u.end, u.end[max(0, len(u.end)-u.longest):])]
}

package fault

import (
	"context"
	"errors"
	"fmt"
	"testing"
)

func TestCancellationIsNoInternalError(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	killed := errors.New("git: signal: killed")
	for _, c := range []struct {
		err  error
		want string
	}{
		{fmt.Errorf("reading: %w", context.Canceled), CodeCancelled},
		{Interrupted(cancelled, killed), CodeCancelled},
		{Interrupted(cancelled, Usage("no such flag")), CodeUsage},
		{Interrupted(t.Context(), killed), CodeInternal},
	} {
		if got := Code(c.err); got != c.want {
			t.Errorf("%v has the code %s, want %s", c.err, got, c.want)
		}
	}
}

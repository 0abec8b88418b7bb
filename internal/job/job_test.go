package job

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func ended(t *testing.T, work func(context.Context) (any, error)) *Job {
	j := NewManager(t.Context()).Start(t.Context(), "tool", work)
	_, _ = j.Result()
	return j
}

func TestALargeResultIsShortenedAndCanBePagedWhole(t *testing.T) {
	type result struct {
		Verdict  string   `json:"verdict"`
		Findings []string `json:"findings"`
	}
	whole := result{"FAIL", strings.Split(strings.Repeat(strings.Repeat(`é"<\`, 200)+",", 300), ",")}
	j := ended(t, func(context.Context) (any, error) { return whole, nil })

	answer, err := j.Collected()
	testkit.Must(t, err)
	var short struct {
		result
		Shortened cutNote
	}
	testkit.Must(t, json.Unmarshal(answer, &short))
	if len(answer) > maxResultBytes/2 || short.Verdict != "FAIL" || len(short.Findings) == 0 || short.Shortened.JobID != j.ID {
		t.Fatalf("got %d bytes: %s", len(answer), answer)
	}

	var text strings.Builder
	for offset, more := 0, true; more; more = offset > 0 {
		page, err := j.Page(offset)
		if err != nil || !Fits(page) {
			t.Fatalf("the page at %d does not fit: %v", offset, err)
		}
		text.WriteString(page.Text)
		offset = page.NextOffset
	}
	if want, _ := encode(whole); text.String() != string(want) {
		t.Error("the pages do not add up to the result")
	}
}

func TestNoticesJoinTheResult(t *testing.T) {
	answer, err := ended(t, func(ctx context.Context) (any, error) {
		progress.Notice(ctx, "rebuilt")
		return struct{}{}, nil
	}).Answer()
	if err != nil || string(answer) != `{"notices":["rebuilt"]}` {
		t.Errorf("got %s, %v", answer, err)
	}
}

func TestACrashIsAnError(t *testing.T) {
	if _, err := ended(t, func(context.Context) (any, error) { panic("boom") }).Answer(); err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("got %v", err)
	}
}

func TestAJobOutlivesItsCallButNotItsServer(t *testing.T) {
	manager := NewManager(t.Context())
	call, endCall := context.WithCancel(t.Context())
	j := manager.Start(call, "tool", func(ctx context.Context) (any, error) {
		<-ctx.Done()
		return nil, context.Cause(ctx)
	})
	endCall()
	if answer, _ := j.Answer(); j.Wait(call, MaxWait) || !strings.Contains(string(answer), StateRunning) {
		t.Fatalf("the job ended with its call: %s", answer)
	}
	manager.Shutdown()
	if _, err := j.Result(); !errors.Is(err, errCancelled) {
		t.Errorf("got %v", err)
	}
}

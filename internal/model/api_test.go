package model

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	mock "github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
)

type shoutArgs struct {
	Word string `json:"word"`
}

func shoutRequest(budget Budget) Request {
	shout := NewTool("shout", "Shouts a word.", func(_ context.Context, in shoutArgs) (string, error) {
		if in.Word == "" {
			return "", errors.New("no word")
		}
		return strings.ToUpper(in.Word), nil
	})
	return Request{System: "be loud", Prompt: "go", Tools: []Tool{shout}, Budget: budget}
}

func askAPI(t *testing.T, server *mock.Server, budget Budget) (Result, error) {
	t.Helper()
	t.Setenv(userconfig.EnvKey, mock.Key)
	m, err := New(userconfig.Config{Judge: userconfig.API, URL: server.URL + "/v1/", Model: mock.ModelName}, "")
	testkit.Must(t, err)
	return m.Ask(t.Context(), shoutRequest(budget))
}

func TestAPIRunsTools(t *testing.T) {
	server := mock.Start(t, mock.Turns(
		mock.Call("shout", mock.Args{"word": "hi", "wait_for_previous": true}),
		mock.Reply{Calls: []mock.ToolCall{{Name: "shout"}, {Name: "bash"}, {Name: "shout", Args: mock.Args{"word": 1}}}},
	))
	got, err := askAPI(t, server, Budget{})
	want := Result{"api", mock.ModelName, IsolationView, 3 * mock.InputTokens, 3 * mock.OutputTokens, "DONE"}
	if err != nil || got != want {
		t.Fatalf("got %+v, %v; want %+v", got, err, want)
	}
	last := server.Requests()[2]
	if last.Path != "POST /v1/chat/completions" || last.Auth != mock.Key || !slices.Equal(last.Tools, []string{"shout"}) {
		t.Errorf("request: %+v", last)
	}
	for i, start := range []string{"HI", "error: no word", `error: there is no tool "bash"`, "error: the arguments do not fit"} {
		if !strings.HasPrefix(last.Results[i], start) {
			t.Errorf("result %d is %q, want %q", i, last.Results[i], start)
		}
	}
}

func TestAPIFailuresNameCauseAndFix(t *testing.T) {
	elsewhere := mock.Start(t, mock.Turns())
	loop := mock.Call("shout", mock.Args{"word": "again"})
	for name, c := range map[string]struct {
		reply     mock.Reply
		budget    Budget
		code, fix string
		requests  int
	}{
		"silent":      {mock.Say(" "), Budget{}, CodeSilent, "call tools", 1},
		"logged out":  {mock.Reply{Status: 401, Text: "bad key " + mock.Key}, Budget{}, CodeLoggedOut, userconfig.EnvKey, 1},
		"wrong model": {mock.Reply{Status: 404}, Budget{}, CodeCrashed, userconfig.EnvModel, 1},
		"no choices":  {mock.Reply{Status: 200}, Budget{}, CodeCrashed, "OpenAI-compatible", 1},
		"long wait":   {mock.Reply{Status: 429, Header: http.Header{"Retry-After": {"86400"}}}, Budget{}, CodeCrashed, "rate limit", 1},
		"redirect":    {mock.Reply{Status: 307, Header: http.Header{"Location": {elsewhere.URL + "/v1/chat/completions"}}}, Budget{}, CodeCrashed, "final address", 1},
		"hangs":       {mock.Reply{Hang: true}, Budget{Seconds: 1}, CodeTimedOut, "budget.seconds", 1},
		"loops":       {loop, Budget{Turns: 3}, CodeOverBudget, "budget.turns", 4},
		"spends":      {loop, Budget{Tokens: 2 * mock.InputTokens}, CodeOverBudget, "budget.tokens", 2},
		"long prompt": {loop, Budget{Tokens: 1}, CodeOverBudget, "budget.tokens", 0},
	} {
		t.Run(name, func(t *testing.T) {
			server := mock.Start(t, func(mock.Request) mock.Reply { return c.reply })
			_, err := askAPI(t, server, c.budget)
			if fault.Code(err) != c.code || !strings.Contains(err.Error(), c.fix) || strings.Contains(err.Error(), mock.Key) {
				t.Errorf("got %s: %v", fault.Code(err), err)
			}
			if got := len(server.Requests()); got > c.requests {
				t.Errorf("%d requests, want at most %d", got, c.requests)
			}
		})
	}
	if len(elsewhere.Requests()) > 0 {
		t.Error("a redirect was followed")
	}
}

func TestAPITriesAgain(t *testing.T) {
	var seen atomic.Int32
	replies := []mock.Reply{{Status: 429}, {Status: 503}, mock.Say("at last")}
	got, err := askAPI(t, mock.Start(t, func(mock.Request) mock.Reply { return replies[seen.Add(1)-1] }), Budget{})
	if err != nil || got.Text != "at last" {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestBackOff(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		attempt    int
		retryAfter string
		least      time.Duration
	}{
		{1, "", firstPause}, {3, "", 4 * firstPause}, {1, "7", 7 * time.Second}, {2, "-1", 2 * firstPause}, {1, "NaN", firstPause},
		{1, now.Add(time.Minute).Format(http.TimeFormat), time.Minute}, {1, "1e300", 1e6 * time.Second},
	} {
		if got := backOff(c.attempt, c.retryAfter, now); got < c.least || got > c.least*5/4 {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

func TestAPINeedsAURL(t *testing.T) {
	for _, url := range []string{"", "localhost:11434", "file:///v1", "http://"} {
		if _, err := New(userconfig.Config{Judge: userconfig.API, URL: url}, ""); err == nil || !strings.Contains(err.Error(), userconfig.EnvURL) {
			t.Errorf("%q: %v", url, err)
		}
	}
}

func TestReplyInOtherShapes(t *testing.T) {
	reply, err := (&endpoint{}).decode([]byte(`{"choices":[{"message":{"content":[{"text":"a"},{"text":"b"}],
		"tool_calls":[{"function":{"name":"shout","arguments":{"word":"x"}}}]}}]}`))
	testkit.Must(t, err)
	if m := reply.Choices[0].Message; m.Content != "ab" || m.ToolCalls[0].Function.Arguments != `{"word":"x"}` {
		t.Errorf("got %+v", m)
	}
}

func FuzzReply(f *testing.F) {
	f.Add(`{"choices":[{"message":{"content":null,"tool_calls":[{"function":{"arguments":"{}"}}]}}]}`)
	e, _ := newEndpoint("http://localhost/v1")
	f.Fuzz(func(t *testing.T, body string) {
		if reply, err := e.decode([]byte(body)); err == nil && len(reply.Choices) == 0 {
			t.Error("a reply without a choice was accepted")
		}
	})
}

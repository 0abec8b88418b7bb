// Package mockmodel is a scripted model on loopback that records what it is sent. It speaks OpenAI chat and
// responses, Anthropic messages and Gemini, and it sets up the real AI CLIs to talk to it.
package mockmodel

import (
	"compress/gzip"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	// Key is the made-up secret of every login.
	Key = "mock-secret-key"
	// ModelName is the model that is asked for, where any name will do.
	ModelName = "mock-model"
	// InputTokens and OutputTokens are the usage that every reply reports.
	InputTokens, OutputTokens = 100, 10
)

// Args are a tool's arguments.
type Args = map[string]any

// ToolCall calls the offered tool whose name ends in Name, since each CLI adds a prefix. If none does, Name is sent as it is.
type ToolCall struct {
	Name string
	Args Args
}

// Reply is one turn of the model: tool calls, or else text.
type Reply struct {
	Text  string
	Calls []ToolCall
	// Status, if set, makes the reply an HTTP error with Text as its message.
	Status int
	Header http.Header
	// Hang never answers.
	Hang bool
}

// Say is a reply of text.
func Say(text string) Reply { return Reply{Text: text} }

// Call is a reply that calls one tool.
func Call(name string, args Args) Reply { return Reply{Calls: []ToolCall{{name, args}}} }

// Script decides a reply. It may be called from several goroutines.
type Script func(Request) Reply

// Turns gives one reply for each turn of a conversation, and then says DONE.
// It keeps no state, so it serves any number of conversations.
func Turns(replies ...Reply) Script {
	return func(r Request) Reply {
		if r.Turn >= len(replies) || len(r.Tools) == 0 && len(replies[r.Turn].Calls) > 0 {
			return Say("DONE")
		}
		return replies[r.Turn]
	}
}

// Server is a running mock.
type Server struct {
	// URL has no path. OpenAI clients want URL + "/v1".
	URL    string
	script Script
	done   <-chan struct{}

	mu       sync.Mutex
	requests []Request
}

// Start serves script until the test ends.
func Start(t testing.TB, script Script) *Server {
	s := &Server{script: script, done: t.Context().Done()}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// APIEnv makes this mock the product's judge. Append it to a project's Env.
func (s *Server) APIEnv() []string {
	return []string{
		"WICKED_TESTING_JUDGE=api", "WICKED_TESTING_JUDGE_URL=" + s.URL + "/v1",
		"WICKED_TESTING_JUDGE_MODEL=" + ModelName, "WICKED_TESTING_JUDGE_KEY=" + Key,
	}
}

// Requests are the requests for a reply so far, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return dialectOf(r.Path) == nil })
}

// Saw reports whether any request's body held text, which should be free of characters that JSON escapes.
func (s *Server) Saw(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.requests, func(r Request) bool { return strings.Contains(r.Body, text) })
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	request := parseRequest(r, readBody(r))
	s.mu.Lock()
	s.requests = append(s.requests, request)
	s.mu.Unlock()
	speak := dialectOf(request.Path)
	switch {
	case r.Header.Get("Upgrade") != "":
		w.WriteHeader(http.StatusUpgradeRequired) // Codex then falls back from WebSockets at once.
	case strings.HasSuffix(strings.ToLower(r.URL.Path), "tokens"):
		sendJSON(w, http.StatusOK, object{"input_tokens": InputTokens, "totalTokens": InputTokens})
	case speak == nil:
		w.WriteHeader(http.StatusNotFound)
	default:
		s.reply(w, r, request, speak)
	}
}

func (s *Server) reply(w http.ResponseWriter, r *http.Request, request Request, speak dialect) {
	reply := s.script(request)
	maps.Copy(w.Header(), reply.Header)
	switch {
	case reply.Hang:
		select {
		case <-r.Context().Done():
		case <-s.done:
		}
	case reply.Status != 0:
		sendJSON(w, reply.Status, object{"error": object{"code": reply.Status, "message": reply.Text}})
	default:
		speak(w, request, reply.Text, request.resolve(reply.Calls))
	}
}

func readBody(r *http.Request) []byte {
	body := io.Reader(r.Body)
	if r.Header.Get("Content-Encoding") == "gzip" {
		if unzipped, err := gzip.NewReader(body); err == nil {
			body = unzipped
		}
	}
	data, _ := io.ReadAll(body)
	return data
}

// Package model gives a fresh model context with exactly the tools that the caller names.
// Behind it is an OpenAI-compatible API, or one of the user's AI CLIs in a jail.
package model

import (
	"context"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
)

// Codes of the ways in which asking can fail.
const (
	CodeNone       = "ERR_NO_JUDGE"
	CodeSilent     = "ERR_JUDGE_SILENT"
	CodeCrashed    = "ERR_JUDGE_CRASHED"
	CodeTimedOut   = "ERR_JUDGE_TIMED_OUT"
	CodeLoggedOut  = "ERR_JUDGE_LOGGED_OUT"
	CodeOverBudget = "ERR_JUDGE_OVER_BUDGET"
)

// Levels of isolation. With either, the model is offered only the request's tools.
const (
	// IsolationOS means that the system was seen to keep the CLI from the project and the user's transcripts.
	IsolationOS = "os"
	// IsolationView is an API, which has no process here to confine, or a CLI that could not be confined.
	IsolationView = "view"
)

// Model starts fresh contexts. It may be used from several goroutines.
type Model interface {
	// Name is the back end's, as in WICKED_TESTING_JUDGE.
	Name() string
	// Isolation measures what Ask would report, without spending tokens.
	Isolation(ctx context.Context) (string, error)
	// Ask runs one context to its end. The result is filled in as far as it got, also when there is an error.
	// No handler is running once it has returned.
	Ask(ctx context.Context, request Request) (Result, error)
}

// Budget bounds a context.
type Budget = userconfig.Budget

// Request is all that a context is given.
type Request struct {
	System string
	// Prompt may hold anything. A CLI is given full-width signs in place of those that it would expand, as in @path.
	Prompt string
	Tools  []Tool
	// Budget's zero fields take the user's setting, else the default.
	Budget Budget
}

// Result says who answered, and at what cost.
type Result struct {
	Name, Model, Isolation    string
	InputTokens, OutputTokens int
	// Text is the model's last message.
	Text string
}

// Choose gives the user's judge for the project at root. If there is none, IsNone holds for the error.
func Choose(ctx context.Context, root string) (Model, error) {
	choice, err := userconfig.Choose(ctx, root)
	if err != nil {
		return nil, err
	}
	return New(choice.Config, root)
}

// New gives the back end that config names. root is the project to keep from it, and is empty outside one.
func New(config userconfig.Config, root string) (Model, error) {
	if config.Judge == userconfig.API {
		return newAPI(config)
	}
	if recipe, ok := recipes()[config.Judge]; ok {
		return newCLI(config, recipe, root)
	}
	return nil, fault.New(CodeNone, "no judge is chosen").
		WithFix("set %s to claude, codex, gemini, copilot, opencode or api, or run `wicked-testing install`", userconfig.EnvJudge)
}

// IsNone reports whether err only says that no judge is chosen.
func IsNone(err error) bool { return fault.Code(err) == CodeNone }

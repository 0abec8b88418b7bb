package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
)

const (
	defaultTurns   = 200
	defaultTokens  = 500_000
	defaultSeconds = 300
	// bytesPerToken estimates what a back end does not report until its end.
	bytesPerToken = 4
)

// conversation is what every back end shares: it runs the model's calls, and ends the context when the budget is spent.
type conversation struct {
	Request
	judge string
	stop  context.CancelCauseFunc

	mu           sync.Mutex
	turns, bytes int
}

// converse holds talk to the request's budget, and names the reason if it ends badly.
func converse(ctx context.Context, config userconfig.Config, request Request, talk func(context.Context, *conversation, *Result) error) (Result, error) {
	asked, set := request.Budget, config.Budget
	request.Budget = Budget{
		Turns:   cmp.Or(asked.Turns, set.Turns, defaultTurns),
		Tokens:  cmp.Or(asked.Tokens, set.Tokens, defaultTokens),
		Seconds: cmp.Or(asked.Seconds, set.Seconds, defaultSeconds),
	}
	c := &conversation{Request: request, judge: config.Judge, bytes: len(request.System) + len(request.Prompt)}
	ctx, c.stop = context.WithCancelCause(ctx)
	defer c.stop(nil)
	late := fault.New(CodeTimedOut, "the %s judge timed out after %d s", c.judge, c.Budget.Seconds).
		WithFix("check that it can reach its model, or raise budget.seconds in the user's config")
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(c.Budget.Seconds)*time.Second, late)
	defer cancel()

	result := Result{Name: config.Judge, Model: config.Model, Isolation: IsolationView}
	err := c.checkTokens(c.bytes / bytesPerToken)
	if err == nil {
		err = talk(ctx, c, &result)
	}
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case err == nil && c.turns == 0 && strings.TrimSpace(result.Text) == "":
		err = fault.New(CodeSilent, "the %s judge was silent: it called no tool and said nothing", c.judge).
			WithFix("try again, or choose a model that can call tools")
	}
	return result, err
}

// call runs one tool. Its error is for the model to read.
func (c *conversation) call(ctx context.Context, name string, arguments json.RawMessage) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.turns++; c.turns > c.Budget.Turns {
		c.stop(c.overBudget(c.Budget.Turns, "turns"))
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	at := slices.IndexFunc(c.Tools, func(tool Tool) bool { return tool.Name == name })
	if at < 0 {
		return "", fmt.Errorf("there is no tool %.80q", name)
	}
	text, err := c.Tools[at].Handle(ctx, arguments)
	c.bytes += len(arguments) + len(text)
	if spent := c.checkTokens(c.bytes / bytesPerToken); spent != nil {
		c.stop(spent)
		return "", spent
	}
	return text, err
}

func (c *conversation) checkTokens(used int) error {
	if used > c.Budget.Tokens {
		return c.overBudget(c.Budget.Tokens, "tokens")
	}
	return nil
}

func (c *conversation) overBudget(limit int, unit string) error {
	return fault.New(CodeOverBudget, "the %s judge used up its budget of %d %s", c.judge, limit, unit).
		WithFix("raise budget.%s in the user's config, or ask less at once", unit)
}

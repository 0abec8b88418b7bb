// Package fault is the error that reaches a user: a stable code, the cause, and the fix.
package fault

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
)

// Codes that several packages share.
const (
	CodeUsage     = "ERR_USAGE"
	CodeInternal  = "ERR_INTERNAL"
	CodeCancelled = "ERR_CANCELLED"
	CodeTooLarge  = "ERR_LIMIT_EXCEEDED"
)

// Exit codes of a command that could not do its work.
const (
	ExitError = 3
	ExitUsage = 64
)

// Error is a failure that a user can act on.
type Error struct {
	Code  string
	Fix   string
	cause error
}

// New formats the cause as fmt.Errorf does, so %w keeps the chain.
func New(code, format string, args ...any) *Error {
	return &Error{Code: code, cause: fmt.Errorf(format, args...)}
}

// Usage reports a wrong flag or argument.
func Usage(format string, args ...any) *Error {
	return New(CodeUsage, format, args...)
}

// Crash reports what a deferred call has just recovered, with the stack that led to it.
func Crash(who string, cause any) *Error {
	return New(CodeInternal, "%s crashed: %v\n%s", who, cause, debug.Stack()).WithFix("please report this")
}

// WithFix says what to do about the error.
func (e *Error) WithFix(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	if e.Fix == "" {
		return e.cause.Error()
	}
	return e.cause.Error() + "; " + e.Fix
}

func (e *Error) Unwrap() error { return e.cause }

// Code is the code of the outermost Error in err's chain. Without one it is CodeCancelled or CodeInternal.
func Code(err error) string {
	if f, ok := errors.AsType[*Error](err); ok {
		return f.Code
	}
	if errors.Is(err, context.Canceled) {
		return CodeCancelled
	}
	return CodeInternal
}

// Exit is the process exit code for err.
func Exit(err error) int {
	if Code(err) == CodeUsage {
		return ExitUsage
	}
	return ExitError
}

// Interrupted names the real cause of an error that came of ctx's cancellation, such as a killed child's.
// An Error is kept, since its author knew more.
func Interrupted(ctx context.Context, err error) error {
	if _, known := errors.AsType[*Error](err); err == nil || known || !errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	return New(CodeCancelled, "cancelled before the work was done").WithFix("run it again")
}

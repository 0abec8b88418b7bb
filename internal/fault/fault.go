// Package fault is the error that reaches a user: a stable code, the cause, and the fix.
package fault

import (
	"errors"
	"fmt"
)

// Codes that several packages share.
const (
	CodeUsage    = "ERR_USAGE"
	CodeInternal = "ERR_INTERNAL"
	CodeTooLarge = "ERR_LIMIT_EXCEEDED"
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

// Code is the code of the outermost Error in err's chain, or CodeInternal.
func Code(err error) string {
	if f, ok := errors.AsType[*Error](err); ok {
		return f.Code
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

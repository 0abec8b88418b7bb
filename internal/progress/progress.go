// Package progress carries word of long work, and notices, to whoever started it.
package progress

import (
	"context"
	"fmt"
)

// Listener receives messages, from any goroutine.
type Listener interface {
	// Progress says what is going on now. It may be dropped.
	Progress(message string)
	// Notice says what the user must hear beside the result, such as that the index was rebuilt.
	Notice(message string)
}

type listenerKey struct{}

// With sends the messages of work done under the returned context to l.
func With(ctx context.Context, l Listener) context.Context {
	return context.WithValue(ctx, listenerKey{}, l)
}

// Report says what is going on now.
func Report(ctx context.Context, format string, args ...any) {
	if l, ok := ctx.Value(listenerKey{}).(Listener); ok {
		l.Progress(fmt.Sprintf(format, args...))
	}
}

// Notice adds a message that is shown with the result.
func Notice(ctx context.Context, format string, args ...any) {
	if l, ok := ctx.Value(listenerKey{}).(Listener); ok {
		l.Notice(fmt.Sprintf(format, args...))
	}
}

// ListenerOf is ctx's listener, or nil.
func ListenerOf(ctx context.Context) Listener {
	l, _ := ctx.Value(listenerKey{}).(Listener)
	return l
}

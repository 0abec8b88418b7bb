package agent

import "context"

// Unattended undoes FromTerminal, for an agent that only wants another's measurements.
func Unattended(ctx context.Context) context.Context {
	return context.WithValue(ctx, terminalKey{}, nil)
}

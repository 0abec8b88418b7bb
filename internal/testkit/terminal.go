package testkit

import (
	"bytes"
	"os"
	"testing"

	"github.com/creack/pty"
)

// Terminal is a real terminal on which the text has been typed.
func Terminal(t testing.TB, typed string) *os.File {
	t.Helper()
	keyboard, terminal, err := pty.Open()
	if err != nil {
		Lacking(t, "needs a pseudo-terminal: %v", err)
	}
	t.Cleanup(func() { _, _ = keyboard.Close(), terminal.Close() })
	_, err = keyboard.WriteString(typed)
	Must(t, err)
	return terminal
}

// RunAsPerson runs the product with a terminal for its stdin, on which the text is typed.
func (p *Project) RunAsPerson(typed string, args ...string) Result {
	p.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd := p.Command(Binary(p.T), args...)
	// The end-of-file key answers any question that the test did not expect.
	cmd.Stdin, cmd.Stdout, cmd.Stderr = Terminal(p.T, typed+"\x04\x04\x04\x04"), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		p.T.Fatal(err)
	}
	return Result{Exit: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

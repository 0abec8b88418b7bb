package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

func TestACrashIsAnErrorAndNoVerdict(t *testing.T) {
	before := slices.Clone(commands)
	t.Cleanup(func() { commands = before })
	register(func(*app) *cobra.Command {
		return &cobra.Command{Use: "crash", Run: func(*cobra.Command, []string) { panic("broken") }}
	})
	var stdout, stderr strings.Builder
	exit := newApp(strings.NewReader(""), &stdout, &stderr).run(t.Context(), []string{"crash", "--json"})
	if exit != fault.ExitError || !strings.Contains(stdout.String(), fault.CodeInternal) || !strings.Contains(stdout.String(), "broken") {
		t.Errorf("exit %d, printed %s%s", exit, &stdout, &stderr)
	}
}

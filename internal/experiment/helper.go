package experiment

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/wicked-testing/wicked-testing/internal/grant"
)

// HelperArg is the first argument under which our binary runs Main.
const HelperArg = "--internal-experiment"

const (
	modeTrial     = "trial"
	exitCannotRun = 126
)

// Main is the helper mode. `trial` runs the scenario that stdin describes, and any other mode is a wrapper
// around the command line that follows it. With no arguments it only ends.
func Main(args []string) int {
	var exit int
	var err error
	switch {
	case len(args) == 1 && args[0] == modeTrial:
		err = serveTrial()
	case len(args) > 0:
		exit, err = wrap(args[0], args[1:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return exitCannotRun
	}
	return exit
}

func serveTrial() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var t trial
	if err := json.NewDecoder(os.Stdin).Decode(&t); err != nil {
		return err
	}
	outcome, err := t.run(ctx, grant.Issue[Grants](grant.NewScope(ctx, t.Project)))
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(outcome)
}

func helper(args ...string) ([]string, error) {
	self, err := os.Executable()
	return append([]string{self, HelperArg}, args...), err
}

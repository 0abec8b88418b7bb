// Command wicked-testing runs tests, seals their evidence and has it judged in isolation.
// It is both the command line and, with `serve`, the MCP server.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/wicked-testing/wicked-testing/internal/confine"
	"github.com/wicked-testing/wicked-testing/internal/experiment"
	_ "github.com/wicked-testing/wicked-testing/internal/lategc"
	"github.com/wicked-testing/wicked-testing/internal/model"
	"github.com/wicked-testing/wicked-testing/internal/review"
)

// helpers are the modes in which we start our own binary. Each goes by its first argument,
// and runs before anything else is set up.
var helpers = map[string]func(args []string) int{
	confine.HelperArg:    confine.Main,
	experiment.HelperArg: experiment.Main,
	model.HelperArg:      model.Main,
	review.HelperArg:     review.Main,
}

func main() {
	if len(os.Args) > 1 {
		if helper, ok := helpers[os.Args[1]]; ok {
			os.Exit(helper(os.Args[2:]))
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// With a listener, a closed stdout is an error to handle, not the end of a run that is half recorded.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	exit := newApp(os.Stdin, os.Stdout, os.Stderr).run(ctx, os.Args[1:])
	stop()
	os.Exit(exit)
}

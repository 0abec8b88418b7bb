package crew

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
)

// HelperArg is the first argument under which our binary runs Main.
const HelperArg = "--internal-crew"

// Detach has a process of its own drive the run, which outlives the caller.
func (f Folder) Detach(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.OpenFile(f.path("driver.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(self, HelperArg, f.root, f.id)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = f.root, log, log, detached()
	// The driver has no calling CLI to fall back on as its judge.
	if choice, err := userconfig.Choose(ctx, f.root); err == nil {
		cmd.Env = append(os.Environ(), userconfig.EnvJudge+"="+choice.Judge)
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}

// Main is a detached driver. Its arguments are the project's root and the run's id.
func Main(args []string) int {
	if len(args) != 2 {
		return fault.ExitUsage
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	f, err := Open(args[0], args[1])
	if err == nil {
		err = f.Drive(ctx)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return fault.ExitError
	}
	return 0
}

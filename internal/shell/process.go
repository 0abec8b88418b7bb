package shell

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

var (
	//go:embed helpers.sh
	helpersScript string
	//go:embed driver.sh
	driverScript string
)

const maxComplaint = 2000

// process is one bash. It reads our commands from its stdin and answers on its stdout; scripts see neither.
type process struct {
	tree     *proc.Tree
	commands io.WriteCloser
	answers  *os.File
	ends     chan ending
	// ready is closed once bash has loaded the driver, and silent once it can say no more.
	ready, silent chan struct{}
	complaint     *proc.Buffer
}

// ending is where a script ended: its status, and the driver's counters at that time.
type ending struct{ code, turn, top, site int }

// shell is the current bash, started anew if the last one has ended.
func (s *Session) shell() (*process, error) {
	if n := len(s.shells); n > 0 && !s.shells[n-1].tree.Ended() {
		return s.shells[n-1], nil
	}
	restore, err := s.restoreCommand()
	if err != nil {
		return nil, err
	}
	p, err := start(s.config)
	if err != nil {
		return nil, err
	}
	s.shells = append(s.shells, p)
	p.send("exec 2>/dev/null\n%s\n__wt_dir=%s\n"+
		". \"$__wt_dir/helpers.sh\" && . \"$__wt_dir/driver.sh\" && builtin printf '\\n__wt_ready\\n' || exit\n", restore, quote(s.path("")))
	return p, nil
}

func start(config Config) (*process, error) {
	p := &process{ends: make(chan ending, 1), ready: make(chan struct{}), silent: make(chan struct{}), complaint: proc.NewBuffer(maxComplaint)}
	cmd := exec.Command(config.Argv[0], slices.Concat(config.Argv[1:], []string{"--noprofile", "--norc", "-s"})...)
	cmd.Dir, cmd.Env = config.Dir, config.Env
	answers, output, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = output.Close() }()
	cmd.Stdout, cmd.Stderr, p.answers = output, output, answers
	if p.commands, err = cmd.StdinPipe(); err == nil {
		p.tree, err = proc.Start(cmd)
	}
	if err != nil {
		return nil, errors.Join(err, answers.Close())
	}
	go p.listen()
	return p, nil
}

func (p *process) listen() {
	defer close(p.silent)
	lines := bufio.NewScanner(p.answers)
	for lines.Scan() && lines.Text() != "__wt_ready" {
		_, _ = fmt.Fprintln(p.complaint, lines.Text())
	}
	if lines.Text() != "__wt_ready" {
		return
	}
	close(p.ready)
	for lines.Scan() {
		if n := parseNote(lines.Text()); n.kind == "__wt_end" {
			select {
			case p.ends <- n.ending():
			default:
			}
		}
	}
}

// send ignores a shell that has ended; run finds that out.
func (p *process) send(format string, args ...any) { _, _ = fmt.Fprintf(p.commands, format, args...) }

// run returns no ending if the shell ended with the command.
func (p *process) run(ctx context.Context, command string, save bool, timeout time.Duration) (end *ending, stopped bool) {
	// The time that bash takes to start is not the script's.
	select {
	case <-p.ready:
	case <-p.silent:
	case <-ctx.Done():
	case <-time.After(chore):
	}
	since, saves := proc.Now(), "''"
	if save {
		saves = "1"
	}
	p.send("%s\n__wt_end %s\n", command, saves)
	limit := time.NewTimer(timeout)
	defer limit.Stop()
	select {
	case end := <-p.ends:
		return &end, false
	case <-p.tree.Done():
		return nil, false
	case <-limit.C:
	case <-ctx.Done():
	}
	return p.stop(since), true
}

// stop kills what the script started. The shell gets SIGTERM, on which it saves its state and says where it was.
func (p *process) stop(since proc.Moment) *ending {
	p.tree.Terminate()
	p.tree.KillSince(since)
	var end ending
	select {
	case end = <-p.ends:
	case <-p.tree.Done():
	case <-time.After(stopGrace):
		p.tree.Kill()
	}
	p.tree.KillSince(since)
	end.code = TimeoutCode
	return &end
}

// ending completes what run returned with the note of a shell that has left.
func (p *process) ending(said *ending, notes []note) ending {
	i := slices.IndexFunc(notes, note.isLeft)
	switch {
	case i < 0 && said != nil:
		return *said
	case i < 0:
		// It was killed, or a foreign EXIT trap hides its status: that is never a success.
		return ending{code: max(p.tree.Wait(), 1)}
	}
	end := notes[i].ending()
	if said != nil {
		end.code = said.code
	} else if end.code == 0 {
		end.code = p.tree.Wait()
	}
	return end
}

// failure is the reason, if any, why the script's result means nothing.
func (p *process) failure(ctx context.Context) error {
	if ctx.Err() != nil || !p.tree.Ended() {
		return ctx.Err()
	}
	select {
	case <-p.ready:
	case <-p.silent:
	case <-time.After(stopGrace):
	}
	select {
	case <-p.ready:
		return nil
	default:
		return fault.New("ERR_SHELL", "bash did not start (exit %d): %s", p.tree.Wait(), textfile.OneLine(string(p.complaint.Bytes())))
	}
}

func (p *process) close() {
	p.tree.Kill()
	_ = p.answers.Close()
}

package main

import (
	"cmp"
	"encoding/json"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/gate"
	"github.com/wicked-testing/wicked-testing/internal/person"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

func init() { register(hookCommand) }

const maxHookInput = 64 << 20

// hookInput is what the AI CLIs send a hook, under each one's names.
type hookInput struct {
	Session        string   `json:"session_id"`
	CopilotSession string   `json:"sessionId"`
	Conversation   string   `json:"conversation_id"`
	Dir            string   `json:"cwd"`
	Workspaces     []string `json:"workspace_roots"`
	Prompt         string   `json:"prompt"`
	Active         bool     `json:"stop_hook_active"`
	Loops          int      `json:"loop_count"`
	Status         string   `json:"status"`
}

type hookOutput struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Message  string `json:"systemMessage,omitempty"`
	FollowUp string `json:"followup_message,omitempty"`
}

func hookCommand(a *app) *cobra.Command {
	var cli, base string
	cmd := &cobra.Command{
		Use:       "hook start|stop",
		Short:     "Be an AI CLI's hook at the start and the end of a turn; `install --hooks` sets this up",
		Example:   `  echo '{"session_id": "1"}' | wicked-testing hook stop --cli claude`,
		GroupID:   groupSetup,
		ValidArgs: []string{"start", "stop"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(_ *cobra.Command, args []string) error {
			stop, err := a.runHook(args[0], base)
			if err != nil && args[0] == "stop" && fault.Code(err) != "ERR_NO_ROOT" {
				stop = gate.Stop{ToUser: version.Name + ": the gate could not be checked, so the work is not known to be done: " + err.Error()}
			}
			return a.answerHook(cli, stop)
		},
	}
	cmd.Flags().StringVar(&cli, "cli", "claude", "whose hook this is: claude, codex, gemini, copilot or cursor")
	baseFlag(cmd, &base)
	return cmd
}

func (a *app) runHook(event, base string) (stop gate.Stop, err error) {
	var in hookInput
	if !isTerminal(a.stdin) {
		// Input that cannot be read leaves the working directory to go by.
		_ = json.NewDecoder(io.LimitReader(a.stdin, maxHookInput)).Decode(&in)
	}
	if len(in.Workspaces) > 0 {
		in.Dir = cmp.Or(in.Dir, in.Workspaces[0])
	}
	if in.Dir != "" && a.rootFlag == "" {
		_ = os.Chdir(in.Dir)
	}
	if err := person.RuleOut(); err != nil || in.Status == "aborted" {
		return stop, err
	}
	turn := gate.Turn{Session: cmp.Or(in.Session, in.CopilotSession, in.Conversation), Base: base, Continued: in.Active || in.Loops > 0}
	if started := os.Getenv("CLAUDE_PROJECT_DIR"); started != "" && a.rootFlag == "" && !a.inScenarioProject() {
		// The agent's shell may have left the project that it works on.
		_ = os.Chdir(started)
	}
	err = withGrants(a, func(g gate.Grants) (err error) {
		if event == "start" {
			return gate.StartTurn(a.ctx, g, turn, in.Prompt)
		}
		stop, err = gate.EndTurn(a.ctx, g, turn)
		return err
	})
	return stop, err
}

func (a *app) inScenarioProject() (has bool) {
	_ = withGrants(a, func(g gate.Grants) error {
		has = gate.HasScenarios(g)
		return nil
	})
	return has
}

func (a *app) answerHook(cli string, stop gate.Stop) error {
	var out hookOutput
	switch {
	case stop == gate.Stop{}:
		return nil
	case stop.ToAgent != "" && cli == "cursor":
		out.FollowUp = stop.ToAgent
	case stop.ToAgent != "":
		out.Decision, out.Reason = "block", stop.ToAgent
	case cli == "copilot" || cli == "cursor":
		// These have no field for the user, but report a hook that fails.
		a.exit = 2
		_, err := io.WriteString(a.stderr, textfile.Plain(stop.ToUser)+"\n")
		return err
	default:
		out.Message = textfile.Plain(stop.ToUser)
	}
	return json.NewEncoder(a.stdout).Encode(out)
}

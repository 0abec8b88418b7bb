package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/shell"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/harness"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const maxArgumentBytes = 4 << 20

func init() { register(callCommand) }

func callCommand(a *app) *cobra.Command {
	var list bool
	var server string
	cmd := &cobra.Command{
		Use:   "call TOOL [JSON]",
		Short: "Call a tool over MCP, as an AI CLI would",
		Long:  "Start the MCP server, call a tool, wait for its job and print the result. JSON may be - for standard input.",
		Example: `  wicked-testing call --list
  wicked-testing call acceptance '{"scenario": "scenarios/export.md"}'`,
		GroupID: groupSetup,
		Args:    cobra.MaximumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			if list == (len(args) > 0) {
				return fault.Usage("call needs either a tool's name or --list")
			}
			arguments, err := a.jsonArgument(args, 1)
			if err != nil {
				return err
			}
			session, err := a.startServer(server)
			if err != nil {
				return err
			}
			defer session.Close()
			if list {
				return a.listTools(session)
			}
			return a.callTool(session, args[0], arguments)
		},
	}
	cmd.Flags().BoolVar(&list, "list", false, "list the server's tools")
	cmd.Flags().StringVar(&server, "server", "", "the command that starts the server (default: this binary's serve)")
	return cmd
}

// jsonArgument is the JSON object in args[i]: {} if absent, or standard input for "-".
func (a *app) jsonArgument(args []string, i int) (json.RawMessage, error) {
	if i >= len(args) {
		return json.RawMessage("{}"), nil
	}
	text := []byte(args[i])
	if args[i] == "-" {
		raw, err := io.ReadAll(io.LimitReader(a.stdin, maxArgumentBytes+1))
		if err != nil {
			return nil, err
		}
		if len(raw) > maxArgumentBytes {
			return nil, fault.New(fault.CodeTooLarge, "the arguments are over the limit of %s", textfile.Size(maxArgumentBytes))
		}
		text = textfile.Decode(raw)
	}
	var object map[string]json.RawMessage
	if err := json.Unmarshal(text, &object); err != nil || object == nil {
		return nil, fault.Usage("%.80q is not a JSON object", text).WithFix(`write the arguments as '{"name": "value"}'`)
	}
	return text, nil
}

func (a *app) startServer(command string) (*harness.Session, error) {
	if command == "" {
		self, err := os.Executable()
		if err != nil {
			return nil, err
		}
		return harness.Start(a.ctx, []string{self, "serve", "--root", a.rootFlag}, nil, a.stderr)
	}
	argv, err := shell.Fields(command, nil)
	if err != nil || len(argv) == 0 {
		return nil, fault.Usage("--server %q is not a command", command).WithFix("give a program and its arguments, quoted as in a shell")
	}
	return harness.Start(a.ctx, argv, nil, a.stderr)
}

func (a *app) listTools(session *harness.Session) error {
	listed, err := session.Tools(a.ctx)
	if err != nil {
		return err
	}
	return a.show(struct {
		Tools any `json:"tools"`
	}{listed}, func(p *printer) {
		var rows [][]string
		for _, tool := range listed {
			rows = append(rows, []string{tool.Name, textfile.Clip(tool.Description, 100)})
		}
		p.table(rows...)
	})
}

func (a *app) callTool(session *harness.Session, tool string, arguments json.RawMessage) error {
	result, err := session.Call(a.ctx, tool, arguments)
	if err != nil {
		return err
	}
	a.exit = exitOf(result)
	return a.show(result, func(p *printer) {
		var indented bytes.Buffer
		_ = json.Indent(&indented, result, "", "  ")
		p.line("%s", indented.String())
	})
}

// exitOf is the exit code for a result's verdict. An agent's own words, such as "ship it", are advice and exit 0,
// unless the result names an exit code, as for a refused submission.
func exitOf(result json.RawMessage) int {
	var judged struct {
		Verdict verdict.Word
		Exit    int
	}
	if json.Unmarshal(result, &judged) != nil || judged.Exit != 0 || !judged.Verdict.Known() {
		return judged.Exit
	}
	return judged.Verdict.Exit()
}

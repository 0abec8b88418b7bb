package main

import (
	"cmp"
	"crypto/rand"
	"os"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/loopback"
	"github.com/wicked-testing/wicked-testing/internal/person"
	"github.com/wicked-testing/wicked-testing/mcp"
)

const (
	tokenVariable = "WICKED_TESTING_HTTP_TOKEN"
	shortestToken = 16
	httpPort      = 7702
)

func init() { register(serveCommand) }

func serveCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Serve the tools over MCP, on stdio or on loopback",
		Long:    "Serve the tools over MCP on stdio. An AI CLI starts this itself, once `install` has registered it.",
		Example: "  wicked-testing serve --root ~/src/shop\n  wicked-testing serve --http --port 7702",
		GroupID: groupSetup,
		Args:    cobra.NoArgs,
	}
	overHTTP := cmd.Flags().Bool("http", false, "serve streamable HTTP on 127.0.0.1, with the bearer token in "+tokenVariable+" or a new one")
	port := cmd.Flags().Int("port", httpPort, "the port for --http, or 0 for any")
	cmd.RunE = func(*cobra.Command, []string) error {
		if err := person.RuleOut(); err != nil {
			return err
		}
		if *overHTTP {
			return a.serveHTTP(*port)
		}
		// Nothing but protocol may reach stdout, not even an error's envelope.
		if a.json = false; cmd.Flags().Changed("port") {
			return fault.Usage("--port needs --http")
		}
		return mcp.Serve(a.ctx, a.rootFlag, a.stdin, a.stdout, a.stderr)
	}
	return cmd
}

func (a *app) serveHTTP(port int) error {
	given := os.Getenv(tokenVariable)
	if given != "" && len(given) < shortestToken {
		return fault.Usage("%s is too short to keep anybody out", tokenVariable).WithFix("use %d characters or more, or unset it", shortestToken)
	}
	// The steps that we run are not to inherit it.
	if err := os.Unsetenv(tokenVariable); err != nil {
		return err
	}
	listener, err := loopback.Listen(port)
	if err != nil {
		return err
	}
	var data struct {
		URL   string `json:"url"`
		Token string `json:"token,omitempty"`
	}
	if data.URL = "http://" + listener.Addr().String() + mcp.HTTPPath; given == "" {
		data.Token = rand.Text()
	}
	err = a.show(data, func(p *printer) {
		p.line("MCP is at %s\nAuthorization: Bearer %s", data.URL, cmp.Or(data.Token, "$"+tokenVariable))
	})
	if err != nil {
		return err
	}
	return mcp.ServeHTTP(a.ctx, a.rootFlag, listener, cmp.Or(given, data.Token))
}

package main

import (
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/studio"
)

func init() { register(studioCommand) }

func studioCommand(a *app) *cobra.Command {
	port, err := strconv.Atoi(os.Getenv("CREW_PORT"))
	if err != nil {
		port = studio.DefaultPort
	}
	cmd := &cobra.Command{
		Use: "studio", Short: "Serve a local page that shows and steers crew runs, and shows the ledger", GroupID: groupLedger, Args: cobra.NoArgs,
		Example: "  wicked-testing studio --port 8080",
		RunE: func(*cobra.Command, []string) error {
			root, err := a.root()
			if err != nil {
				return err
			}
			server, err := studio.Listen(root, port)
			if err != nil {
				return err
			}
			data := struct {
				URL  string `json:"url"`
				Port int    `json:"port"`
			}{server.Address(), server.Port()}
			err = a.show(data, func(p *printer) {
				p.line("The studio is at %s\nWhoever has that address can start agents here. Ctrl-C stops the studio, and runs go on.", data.URL)
			})
			if err != nil {
				return err
			}
			return server.Serve(a.ctx)
		},
	}
	cmd.Flags().IntVar(&port, "port", port, "the port on 127.0.0.1, or 0 for any")
	return cmd
}

package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/tools"
)

func init() { register(agentsCommand) }

type agentListing struct {
	Name         string   `json:"name"`
	Tier         int      `json:"tier"`
	Capabilities []string `json:"capabilities"`
	Description  string   `json:"description"`
}

func agentsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "agents",
		Short:   "List the agents and what each may do",
		Example: "  wicked-testing agents --json",
		GroupID: groupSetup,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			agents := slices.DeleteFunc(listEverything(), func(agent agentListing) bool { return agent.Tier == 0 })
			return a.show(struct {
				Agents []agentListing `json:"agents"`
			}{agents}, func(p *printer) {
				rows := [][]string{{"AGENT", "TIER", "CAPABILITIES"}}
				for _, agent := range agents {
					rows = append(rows, []string{agent.Name, strconv.Itoa(agent.Tier), strings.Join(agent.Capabilities, " ")})
				}
				p.table(rows...)
			})
		},
	}
}

// listEverything lists the agents, and as tier 0 the tools around them.
func listEverything() (agents []agentListing) {
	for _, tool := range tools.All() {
		agents = append(agents, agentListing{tool.Name, tool.Tier, tool.Capabilities(), tool.Description})
	}
	return agents
}

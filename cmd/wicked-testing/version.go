package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/version"
)

func init() { register(versionCommand, checkCommand) }

var targetFlags = []string{"cli", "assume-cli", "path", "scope"}

func versionCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Example: "  wicked-testing version --json"}
	return hideFlags(installerCommand(a, cmd, func(*installerFlags) error {
		return a.showInstaller(struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		}{version.Name, version.Number}, func(p *printer) { p.line("%s", version.Number) })
	}), append(targetFlags, unusedByReaders...)...)
}

type versionCheck struct {
	Current   string `json:"current"`
	Require   string `json:"require"`
	Satisfies *bool  `json:"satisfies,omitempty"`
	Error     string `json:"error,omitempty"`
}

func checkCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check --require SPEC",
		Short:   "Exit 0 if this version satisfies a range, 1 if not, 2 if the range is malformed",
		Example: "  wicked-testing check --require '>=0.4.0'",
	}
	hideFlags(installerCommand(a, cmd, func(f *installerFlags) error {
		result := versionCheck{Current: version.Number, Require: f.require}
		var summary string
		summary, a.exit = result.decide()
		return a.showInstaller(result, func(p *printer) { p.line("%s", summary) })
	}), append(targetFlags, unusedByReaders...)...)
	cmd.Flags().Lookup("require").Hidden = false
	return cmd
}

func (c *versionCheck) decide() (summary string, exit int) {
	spec := strings.TrimSpace(c.Require)
	satisfies, valid := version.Satisfies(c.Current, spec)
	if !valid {
		c.Error = fmt.Sprintf("--require %q is not a version range; give x.y.z, bare or after one of = ^ ~ >= > <= <", c.Require)
		return c.Error, 2
	}
	if c.Satisfies = &satisfies; !satisfies {
		return c.Current + " does not satisfy " + spec, 1
	}
	return c.Current + " satisfies " + spec, 0
}

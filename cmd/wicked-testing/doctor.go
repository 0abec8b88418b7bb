package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/doctor"
	"github.com/wicked-testing/wicked-testing/internal/install"
	"github.com/wicked-testing/wicked-testing/internal/judge"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

func init() { register(doctorCommand, statusCommand) }

// unusedByReaders are the installer's flags that only matter to a command that changes files.
var unusedByReaders = []string{"force", "dry-run", "skip-self-test", "remove-legacy", "require"}

type diagnosis struct {
	ClaudeConfigDir string           `json:"claude_config_dir,omitempty"`
	DetectedCLIs    []string         `json:"detected_clis"`
	DetectedTargets []install.Target `json:"detected_targets"`
	SQLiteOK        bool             `json:"sqlite_ok"`
	Checks          []doctor.Check   `json:"checks"`
	Healthy         bool             `json:"healthy"`
	Warnings        int              `json:"warnings"`
	Judge           *judge.Score     `json:"judge,omitempty"`
}

func doctorCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Check the server, the ledger, confinement, the key, bash and git",
		Example: "  wicked-testing doctor\n  wicked-testing doctor --judge",
	}
	measure := cmd.Flags().Bool("judge", false, "also measure the judge on known-good and known-bad evidence; this spends tokens")
	return hideFlags(installerCommand(a, cmd, func(f *installerFlags) error {
		root, err := a.root()
		if err != nil && a.rootFlag != "" {
			return err
		}
		states, err := install.Status(f.Selection)
		if err != nil {
			return err
		}
		checks := append(doctor.Run(a.ctx, root), install.Checks(states)...)
		if !*measure {
			return a.showDiagnosis(diagnose(checks, states))
		}
		score, check := doctor.MeasureJudge(a.ctx, root)
		d := diagnose(append(checks, check), states)
		d.Judge = score
		return a.showDiagnosis(d)
	}), unusedByReaders...)
}

func diagnose(checks []doctor.Check, states []install.State) diagnosis {
	d := diagnosis{
		ClaudeConfigDir: os.Getenv("CLAUDE_CONFIG_DIR"), Checks: checks, Healthy: true, SQLiteOK: true,
		DetectedCLIs: []string{}, DetectedTargets: []install.Target{},
	}
	for _, state := range states {
		d.DetectedCLIs = slices.Compact(append(d.DetectedCLIs, state.CLI))
		d.DetectedTargets = append(d.DetectedTargets, state.Target)
	}
	for _, check := range checks {
		switch check.Status {
		case doctor.Fail:
			d.Healthy, d.SQLiteOK = false, d.SQLiteOK && check.Name != doctor.LedgerCheck
		case doctor.Warn:
			d.Warnings++
		}
	}
	return d
}

func (a *app) showDiagnosis(d diagnosis) error {
	if !d.Healthy {
		a.exit = 1
	}
	return a.showInstaller(d, func(p *printer) {
		for _, check := range d.Checks {
			p.line("%-4s  %-12s %s", check.Status, check.Name, check.Message)
			if check.Fix != "" {
				p.line("%19sfix: %s", "", check.Fix)
			}
		}
		if d.Judge == nil {
			return
		}
		said := ""
		for _, trial := range d.Judge.Cases {
			if trial.Got == trial.Want {
				continue
			}
			p.line("  %s (%s): got %s, should %s", trial.Name, trial.Kind, trial.Got, trial.Want)
			if trial.Reason != said {
				said = trial.Reason
				p.detail("why", said)
			}
		}
	})
}

func statusCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show what is installed in each AI CLI", Example: "  wicked-testing status --scope project"}
	return hideFlags(installerCommand(a, cmd, func(f *installerFlags) error {
		states, err := install.Status(f.Selection)
		if err != nil {
			return err
		}
		return a.showInstaller(struct {
			Version string          `json:"version"`
			Targets []install.State `json:"targets"`
		}{cmd.Root().Version, states}, func(p *printer) {
			p.line("wicked-testing %s, %s found", cmd.Root().Version, textfile.Count(len(states), "CLI folder"))
			var rows [][]string
			for i, check := range install.Checks(states)[:len(states)] {
				rows = append(rows, []string{states[i].CLI, check.Message, check.Fix})
			}
			p.table(rows...)
		})
	}), unusedByReaders...)
}

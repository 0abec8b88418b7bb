package main

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/onboard"
)

func init() { register(guideCommand) }

// guideVerb is one call of a guide subcommand. Unlike the tool, a person may name a guide outside the project.
type guideVerb struct {
	*app
	onboard.Options
	repo, draftFile string
	force           bool
	timeout         uint16
}

func guideCommand(a *app) *cobra.Command {
	v := &guideVerb{app: a}
	cmd := &cobra.Command{
		Use:     "guide",
		Short:   "Draft, check and verify the build guide, which says how this repository runs its tests",
		Example: "  wicked-testing guide discover --draft " + guide.Path + "\n  wicked-testing guide probe",
		GroupID: groupGate,
		RunE:    needsSubcommand,
	}
	cmd.PersistentFlags().StringVar(&v.repo, "repo", "", "the same as --root")
	discover := v.subcommand("discover", "Read what CI and the manifests say about tests", v.discover)
	discover.Flags().StringVar(&v.draftFile, "draft", "", "write a complete guide to this file")
	discover.Flags().BoolVar(&v.force, "force", false, "let the draft replace the file")
	check := v.subcommand("check", "Validate a guide, and with --repo compare it with the project", v.check)
	check.Flags().BoolVar(&v.Draft, "draft", false, "refuse a guide that carries verified")
	rehearse := v.subcommand("rehearse", "Try the probes on a copy of the work tree, and write nothing", v.rehearse)
	rehearse.Flags().StringArrayVar(&v.Exclude, "exclude", []string{"target"}, "a name to leave out of the copy")
	rehearse.Flags().StringArrayVar(&v.Link, "link", nil, "an ignored folder that the copy needs, besides node_modules and .venv")
	probe := v.subcommand("probe", "Run the probes on copies of HEAD, and write verified into the guide", v.probe)
	for _, sub := range []*cobra.Command{check, rehearse, probe} {
		sub.Flags().StringVar(&v.Guide, "guide", "", "the guide file (default "+guide.Path+")")
		if sub != probe {
			sub.Flags().StringVar(&v.Schema, "schema", "", "a JSON Schema that the guide must also satisfy")
		}
		if sub != check {
			sub.Flags().StringVar(&v.Check, "check", "", "only the check of this name")
			sub.Flags().Uint16Var(&v.timeout, "timeout", 0, "seconds for each command (default: 900 to rehearse, 3600 to probe)")
		}
	}
	cmd.AddCommand(discover, check, rehearse, probe)
	return cmd
}

func (v *guideVerb) subcommand(name, short string, run func() error) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Example: "  wicked-testing guide " + name + " --json", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) (err error) {
			v.rootFlag, v.TimeoutS = cmp.Or(v.repo, v.rootFlag), int(v.timeout)
			// A guide that is named is checked by itself, unless --repo says that it belongs to a project.
			alone := name == "check" && v.Guide != "" && v.repo == ""
			if v.Root, err = v.root(); err != nil && !alone {
				return err
			}
			v.Guide, v.Schema, v.draftFile = cmp.Or(v.file(v.Guide), filepath.Join(v.Root, guide.Path)), v.file(v.Schema), v.file(v.draftFile)
			if alone {
				v.Root = ""
			}
			return run()
		},
	}
}

func (v *guideVerb) file(typed string) string {
	if path := v.path(typed); path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(v.Root, typed)
}

func (v *guideVerb) discover() error {
	d, err := onboard.Discover(v.ctx, v.Root)
	if err == nil && v.draftFile != "" {
		err = d.WriteDraft(v.writeDraft)
	}
	if err != nil {
		return err
	}
	return v.show(d, func(p *printer) {
		p.line("%s", d.Verdict)
		var rows [][]string
		for _, entry := range d.Commands {
			rows = append(rows, []string{entry.Source, entry.Command})
		}
		p.table(rows...)
		printEach(p, "warning", d.Warnings)
		p.detail("draft", d.Draft)
		p.next(d.Next)
	})
}

func (v *guideVerb) writeDraft(text []byte) (string, error) {
	if diskfile.Exists(v.draftFile) && !v.force {
		return "", fault.New("ERR_FILE_EXISTS", "%s already exists", v.draftFile).WithFix("draft into another file, or replace it with --force")
	}
	return v.draftFile, diskfile.Write(v.draftFile, text, 0o644)
}

func (v *guideVerb) check() error {
	checked, err := onboard.Check(v.ctx, v.Options)
	if err != nil {
		return err
	}
	state := "is valid"
	if !checked.OK {
		v.exit, state = 1, "has errors"
	}
	return v.show(checked, func(p *printer) {
		p.line("%s %s", checked.Guide, state)
		printEach(p, "error", checked.Errors)
		printEach(p, "warning", checked.Warnings)
		p.next(checked.Next)
	})
}

func (v *guideVerb) rehearse() error {
	rehearsal, err := onboard.Rehearse(v.ctx, v.Options)
	if err != nil {
		return err
	}
	v.exit = rehearsal.Exit
	return v.show(rehearsal, func(p *printer) {
		p.line("%s", rehearsal.Note)
		for _, c := range rehearsal.Checks {
			printProbes(p, c.Name, c.Results)
		}
		printEach(p, "error", rehearsal.Errors)
		p.next(rehearsal.Next)
	})
}

func (v *guideVerb) probe() error {
	probing, err := onboard.Probe(v.ctx, v.Options)
	if err != nil {
		return err
	}
	v.exit = probing.Exit
	return v.show(probing, func(p *printer) {
		p.line("%s", cmp.Or(probing.Message, "probe "+probing.Probe))
		for _, c := range probing.Checks {
			printProbes(p, c.Check, c.Verified.Results)
		}
		p.detail("reason", probing.Reason)
		p.next(probing.Next)
	})
}

func printProbes(p *printer, check string, results map[string]string) {
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(results)) {
		rows = append(rows, []string{check, name, results[name]})
	}
	p.table(rows...)
}

func printEach(p *printer, label string, values []string) {
	for _, value := range values {
		p.detail(label, value)
	}
}

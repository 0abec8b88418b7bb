package onboard

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/packages"
)

// runner is how one package's tests are run.
type runner struct {
	// command is the runner as a person would start it.
	command string
	test    *guide.Check
	// gates run before the test check.
	gates       []*guide.Check
	derivedFrom []string
}

// runnerOf is nil for a package with no tests, or with a runner that we cannot draft for.
func (d *Discovery) runnerOf(p packages.Package) *runner {
	switch {
	case p.Err != nil:
		return nil
	case p.Kind == packages.Go:
		return goRunner(p)
	case p.Kind == packages.Cargo:
		return cargoRunner(p, d.packages)
	case p.Kind == packages.Python:
		return pytestRunner(p)
	}
	return nodeRunner(p, d.packages)
}

// draft gives a guide with a test check for each package whose runner we know.
func (d *Discovery) draft() (*guide.Guide, error) {
	g := &guide.Guide{Version: 1}
	var drafted []packages.Package
	for _, p := range d.packages {
		r := d.runnerOf(p)
		if r == nil || slices.ContainsFunc(drafted, func(outer packages.Package) bool { return outer.Contains(p) }) {
			continue
		}
		drafted, g.DerivedFrom = append(drafted, p), append(g.DerivedFrom, r.derivedFrom...)
		addChecks(g, p, append(r.gates, r.test))
	}
	if len(drafted) == 0 {
		return nil, fault.New("ERR_NO_DRAFT", "no build/test guide: found no tests for go test, pytest, vitest, jest or cargo, so the floor will run this repo's checks exit-code only").
			WithFix("add a first test, or write %s by hand", guide.Path)
	}
	d.keepDetectedGates(g, drafted)
	for _, entry := range d.Commands {
		if file, _, _ := strings.Cut(entry.Source, ":"); workflowFile().MatchString(file) || file == ".gitlab-ci.yml" {
			g.DerivedFrom = append(g.DerivedFrom, file)
		}
	}
	slices.Sort(g.DerivedFrom)
	g.DerivedFrom = slices.Compact(g.DerivedFrom)
	return g, nil
}

// keepDetectedGates declares the scripts of a Node package that shares its folder with a drafted one, since the
// guide ends detection in that folder.
func (d *Discovery) keepDetectedGates(g *guide.Guide, drafted []packages.Package) {
	for _, p := range d.packages {
		sharesFolder := slices.ContainsFunc(drafted, func(other packages.Package) bool { return other.Dir == p.Dir })
		if p.Kind == packages.Node && sharesFolder && d.runnerOf(p) == nil {
			addChecks(g, p, scriptGates(p, "typecheck", "lint", "test"))
		}
	}
}

var notInName = lazyre.New(`[^A-Za-z0-9._-]+`)

func addChecks(g *guide.Guide, p packages.Package, checks []*guide.Check) {
	for _, c := range checks {
		c.Cwd = &p.Dir
		if c.Name != guide.InstallName {
			c.Name = freeName(g, c.Name, p.Dir)
		}
		g.Checks = append(g.Checks, c)
	}
}

func freeName(g *guide.Guide, name, dir string) string {
	if dir != "." {
		name += "-" + notInName().ReplaceAllString(dir, "-")
		name = name[:min(len(name), 58)]
	}
	free := name
	for n := 2; slices.ContainsFunc(g.Checks, func(c *guide.Check) bool { return c.Name == free }); n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	return free
}

// inPackage makes paths or globs that are relative to a package relative to the project.
func inPackage(p packages.Package, names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, path.Join(p.Dir, name))
	}
	return paths
}

// WriteDraft drafts a guide, and hands its text to write, which gives the name of the file.
func (d *Discovery) WriteDraft(write func(text []byte) (string, error)) error {
	g, err := d.draft()
	if err != nil {
		return err
	}
	text, err := diskfile.MarshalJSON(g)
	if err != nil {
		return err
	}
	if d.Draft, err = write(text); err != nil {
		return err
	}
	d.Warnings = append(d.Warnings, d.undeclaredSteps(g)...)
	d.Next = fmt.Sprintf("Read the draft, then run `wicked-testing guide probe --guide %s` on a green commit, and propose it as %s.", d.Draft, guide.Path)
	return nil
}

// undeclaredSteps names each command of CI that no check of the guide runs.
func (d *Discovery) undeclaredSteps(g *guide.Guide) (warnings []string) {
	for _, step := range d.CISteps {
		declares := func(c *guide.Check) bool {
			return runs(c, step.Command) || slices.ContainsFunc(step.Resolves, func(line Entry) bool { return runs(c, line.Command) })
		}
		if !slices.ContainsFunc(g.Checks, declares) {
			warnings = append(warnings, fmt.Sprintf("no check declares the CI step at %s: %s", step.Source, step.Command))
		}
	}
	return warnings
}

// runs reports whether a check's argv has every word of a command, flags and launchers aside.
func runs(c *guide.Check, command string) bool {
	words := strings.Fields(strings.Join(c.Run, " "))
	return !slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		return word[0] != '-' && !slices.Contains([]string{"npx", "run", "python", "python3"}, word) && !slices.Contains(words, word)
	})
}

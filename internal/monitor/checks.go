package monitor

import (
	"context"
	"errors"
	"io/fs"
	"os/exec"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/packages"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// checks are the commands behind the lint and coverage signals. The same ones run on both sides.
type checks struct {
	install, lint, test []*guide.Check
	// unlinted and untested name the packages for which no command is known.
	unlinted, untested []string
}

// findChecks takes the build guide's checks, and detects those that it lacks for a package.
func findChecks(ctx context.Context, p grant.ReadProject, base string, paths []string) (*checks, error) {
	c := &checks{}
	declared, err := readGuide(ctx, p, base)
	if err != nil {
		return nil, err
	}
	for _, check := range declared {
		switch {
		case check.Name == guide.InstallName:
			c.install = append(c.install, check)
		case check.IsTest() || strings.Contains(check.Name, "test") || strings.Contains(check.Name, "cover"):
			c.test = append(c.test, check)
		case check.RunsAt(guide.StageCreator):
			c.lint = append(c.lint, check)
		}
	}
	all := packages.Find(p.Root(), paths)
	lints, tests := slices.Clone(c.lint), slices.Clone(c.test)
	for n, pkg := range all {
		if slices.ContainsFunc(all[:n], func(outer packages.Package) bool { return outer.Contains(pkg) }) {
			continue
		}
		here := func(check *guide.Check) bool { return check.Dir() == pkg.Dir }
		lint, test := detect(pkg)
		if !slices.ContainsFunc(lints, here) {
			if c.lint = append(c.lint, lint...); lint == nil {
				c.unlinted = append(c.unlinted, string(pkg.Kind)+" in "+pkg.Dir)
			}
		}
		if !slices.ContainsFunc(tests, here) {
			if c.test = append(c.test, test...); test == nil {
				c.untested = append(c.untested, string(pkg.Kind)+" in "+pkg.Dir)
			}
		}
	}
	for n, check := range c.test {
		covered := *check
		at := slices.IndexFunc(all, func(pkg packages.Package) bool { return pkg.Dir == check.Dir() && pkg.Kind == packages.Node })
		script := ""
		if at >= 0 {
			script = all[at].Scripts[check.Run[len(check.Run)-1]]
		}
		covered.Run, c.test[n] = withCoverage(check.Run, script), &covered
	}
	return c, nil
}

// readGuide prefers the base's guide, so that a change cannot choose its own yardstick.
func readGuide(ctx context.Context, p grant.ReadProject, base string) ([]*guide.Check, error) {
	text, err := git.ReadFile(ctx, p.Root(), base, guide.Path)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = p.ReadText(guide.Path, guide.MaxSize)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	g, err := guide.Load(textfile.Decode(text))
	if err != nil {
		return nil, err
	}
	return g.Checks, nil
}

func detect(p packages.Package) (lint, test []*guide.Check) {
	check := func(name string, argv ...string) []*guide.Check {
		return []*guide.Check{{Name: name, Cwd: &p.Dir, Run: argv}}
	}
	switch p.Kind {
	case packages.Go:
		return check("vet", "go", "vet", "./..."), check("test", "go", "test", "./...")
	case packages.Cargo:
		return check("clippy", "cargo", "clippy", "--workspace", "--message-format=short"), check("test", "cargo", "test", "--workspace")
	case packages.Python:
		if _, err := exec.LookPath("ruff"); err != nil && !strings.Contains(p.Text("pyproject.toml"), "ruff") {
			return check("flake8", "flake8"), check("test", p.Pytest()...)
		}
		return check("ruff", "ruff", "check", "--output-format=concise", "."), check("test", p.Pytest()...)
	}
	for _, script := range []string{"lint", "typecheck"} {
		if p.HasScript(script) {
			lint = append(lint, check(script, "npm", "run", "--silent", script)...)
		}
	}
	for _, script := range []string{"coverage", "test:coverage", "test"} {
		if p.HasScript(script) {
			return lint, check(script, "npm", "run", "--silent", script)
		}
	}
	return lint, nil
}

// withCoverage asks a runner that we know for a report. script is what an npm command line stands for.
// Any other command runs as it is, and may leave a report of its own.
func withCoverage(argv []string, script string) []string {
	line, separator := strings.Join(argv, " "), []string(nil)
	if script != "" {
		if line = script; argv[0] == "npm" {
			separator = []string{"--"}
		}
	}
	switch {
	case strings.HasPrefix(line, "go test") && script == "" && !strings.Contains(line, "-coverprofile"):
		return slices.Concat(argv[:2], []string{"-coverprofile=coverage.out"}, argv[2:])
	case strings.Contains(line, "pytest"):
		return slices.Concat(argv, []string{"--cov=.", "--cov-report=xml:coverage.xml"})
	case strings.Contains(line, "vitest"):
		return slices.Concat(argv, separator, []string{"--coverage.enabled", "--coverage.reporter=lcov"})
	case strings.Contains(line, "jest"):
		return slices.Concat(argv, separator, []string{"--coverage", "--coverageReporters=lcov"})
	case strings.HasPrefix(line, "node --test") && !strings.ContainsAny(line, `'"&|;$`):
		return slices.Concat([]string{"node", "--experimental-test-coverage", "--test-reporter=lcov", "--test-reporter-destination=lcov.info"}, strings.Fields(line)[1:])
	case strings.HasPrefix(line, "cargo test") && script == "":
		return slices.Concat([]string{"cargo", "llvm-cov", "--lcov", "--output-path=lcov.info"}, argv[2:])
	}
	return argv
}

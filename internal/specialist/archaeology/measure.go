package archaeology

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/coverage"
	"github.com/wicked-testing/wicked-testing/internal/packages"
	"github.com/wicked-testing/wicked-testing/internal/scratch"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
)

var goTool = specialist.Program{Name: "go", Install: "see go.dev/dl"}

// meter gets the project's coverage: from its tests, where it has the means, else from a report that lies about.
type meter struct {
	specialist.Runs
	run     *specialist.Run
	paths   []string
	target  string
	report  coverage.Report
	reports int
}

func (m *meter) measure(ctx context.Context, named string) error {
	if named != "" {
		return m.supply(named)
	}
	var dirs []string
	all := packages.Find(m.Project.Root(), m.paths)
	for _, pkg := range all {
		isMember := slices.ContainsFunc(all, func(outer packages.Package) bool {
			return outer.Dir != pkg.Dir && outer.Kind != packages.Go && outer.Contains(pkg)
		})
		if isMember || !codefacts.Under(pkg.Dir, m.target) && !codefacts.Under(m.target, pkg.Dir) {
			continue
		}
		dirs = append(dirs, pkg.Dir)
		if err := m.runTests(ctx, pkg); err != nil {
			return err
		}
	}
	if m.reports > 0 {
		return nil
	}
	if found := coverage.Find(m.Project.Root(), dirs...); len(found) > 0 {
		m.run.Note("%s is from %s, and may not match the source.", found[0].Path, found[0].Modified.Format("2006-01-02 15:04"))
		return m.supply(found[0].Path)
	}
	return specialist.Skip(specialist.CodeProgramMissing, "there is no coverage report, and no means to make one",
		"Install it: go, pytest-cov, jest or @vitest/coverage-v8. Or give an lcov, Cobertura or Go cover report as coverage.")
}

func (m *meter) supply(name string) error {
	text, err := m.Project.ReadText(name, coverage.MaxSize)
	if err != nil {
		return err
	}
	m.run.MarkSupplied("the report %s", name)
	m.reports++
	return m.add(name, text, ".")
}

// add takes in a report on the package in dir.
func (m *meter) add(name string, text []byte, dir string) error {
	report, err := coverage.Parse(name, text)
	if err != nil {
		return err
	}
	var local []string
	for _, file := range m.paths {
		if codefacts.Under(file, dir) {
			local = append(local, strings.TrimPrefix(file, dir+"/"))
		}
	}
	for file, lines := range report.Rooted(local).Files {
		m.report.Merge(&coverage.Report{Files: map[string]coverage.Lines{path.Join(dir, file): lines}})
	}
	return m.run.Write(fmt.Sprintf("coverage-%d.%s", m.reports, report.Format), text)
}

func (m *meter) runTests(ctx context.Context, pkg packages.Package) error {
	name := fmt.Sprintf("tests-%d", m.reports+1)
	report := m.run.Temp(name + "/lcov.info")
	c := m.command(ctx, pkg, report)
	if _, _, err := m.run.FindIn(pkg.Dir, c.Program); c.Args == nil || err != nil {
		return nil
	}
	if _, err := m.run.UseCopy(ctx, m.Execute, scratch.Options{}); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(report), 0o700); err != nil {
		return err
	}
	m.reports++
	c.Name, c.Dir = name, filepath.FromSlash(pkg.Dir)
	ended, err := m.run.Exec(ctx, m.Execute, c)
	if err != nil {
		return err
	}
	if !ended.OK() {
		m.run.Doubt("the tests in %s failed, so their coverage is unsure: see %s", pkg.Dir, ended.StdoutFile)
	}
	text, _ := os.ReadFile(report) // a missing report fails to parse
	if err := m.add("the coverage of "+pkg.Dir, text, pkg.Dir); err != nil {
		m.run.Doubt("%v", err)
	}
	return nil
}

// command has no arguments for a package that cannot measure its coverage.
func (m *meter) command(ctx context.Context, pkg packages.Package, report string) (c specialist.Command) {
	folder := filepath.Dir(report)
	switch {
	case pkg.Kind == packages.Go:
		c.Program, c.Args = goTool, []string{"test", "-vet=off", "-coverpkg=./...", "-coverprofile=" + report, "./..."}
	case pkg.Kind == packages.Python && m.hasPytestCov(ctx, pkg):
		c.Program, c.Args = m.run.Pytest(pkg, "-q", "--cov=.", "--cov-fail-under=0", "--cov-report=lcov:"+report)
	case pkg.Kind == packages.Node && (pkg.Installed("@vitest/coverage-v8") || pkg.Installed("@vitest/coverage-istanbul")):
		c.Program, c.Args = specialist.Program{Name: "vitest", Local: true}, []string{"run", "--coverage", "--coverage.reporter=lcovonly", "--coverage.reportsDirectory=" + folder}
	case pkg.Kind == packages.Node && pkg.Needs("jest"):
		c.Program, c.Args = specialist.Program{Name: "jest", Local: true}, []string{"--ci", "--coverage", "--coverageReporters=lcovonly", "--coverageThreshold={}", "--coverageDirectory=" + folder}
	case pkg.Kind == packages.Node && strings.TrimSpace(pkg.Scripts["test"]) == "node --test":
		c.Program, c.Args = specialist.Program{Name: "node"}, []string{"--test", "--experimental-test-coverage", "--test-reporter=lcov", "--test-reporter-destination=" + report}
	}
	return c
}

func (m *meter) hasPytestCov(ctx context.Context, pkg packages.Package) bool {
	c := specialist.Command{Name: path.Join("pytest", pkg.Dir, "plugins"), Dir: m.run.Temp("")}
	c.Program, c.Args = m.run.Pytest(pkg, "--version", "--version")
	c.Program.Name, _, _ = m.run.FindIn(pkg.Dir, c.Program)
	ended, err := m.run.Exec(ctx, m.Execute, c)
	return err == nil && bytes.Contains(ended.Stdout, []byte("pytest-cov"))
}

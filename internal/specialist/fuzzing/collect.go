package fuzzing

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/packages"
	"github.com/wicked-testing/wicked-testing/internal/scratch"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
)

const (
	// budgetSeconds is shared among the Go targets, unless the caller gives each its time.
	budgetSeconds = 120
	maxSeconds    = 24 * 60 * 60
)

var (
	goTool = specialist.Program{Name: "go", Install: "see go.dev/dl"}
	node   = specialist.Program{Name: "node", Install: "see nodejs.org"}

	parserName     = lazyre.New(`(?i)^(parse|decode|unmarshal|deserialize|read|load|from_?(json|str|bytes))`)
	missingLibrary = lazyre.New(`(No module named|Cannot find (module|package)) \S{1,6}(hypothesis|fast-check)`)
)

type collector struct {
	grants
	run    *specialist.Run
	in     input
	root   string
	trials []trial
}

func collect(ctx context.Context, run *specialist.Run, g grants, in input) error {
	if in.Seconds < 0 || in.Seconds > maxSeconds || in.Executions < 0 {
		return fault.Usage("seconds is from 1 to %d, and executions is positive", maxSeconds)
	}
	target, err := run.Target(in.Target)
	if err != nil {
		return err
	}
	project, err := codefacts.Load(ctx, g.Project.Root(), target)
	if err != nil {
		return err
	}
	targets, properties := discover(project, in.Fuzz)
	if len(targets)+len(properties) == 0 {
		return specialist.Skip("NO_FUZZ_TARGET", target+" has no such Go fuzz target, and no test that imports hypothesis or fast-check", "Write one"+candidates(project)+".")
	}
	for _, unread := range project.Unread {
		if codefacts.HasTestName(unread.Path) {
			run.Doubt("%s cannot be read: %s", unread.Path, unread.Reason)
		}
	}
	c := &collector{grants: g, run: run, in: in}
	c.in.Seconds = cmp.Or(in.Seconds, min(10, max(2, budgetSeconds/max(len(targets), 1))))
	if c.root, err = run.UseCopy(ctx, g.Execute, scratch.Options{}); err != nil {
		return err
	}
	for _, t := range targets {
		if err := c.goTarget(ctx, t); err != nil {
			return err
		}
	}
	found := packages.Find(g.Project.Root(), project.Paths)
	for _, file := range properties {
		if err := c.propertyFile(ctx, file, found); err != nil {
			return err
		}
	}
	return run.WriteJSON(scopeFile, c.trials)
}

func discover(project *codefacts.Project, only string) (targets []trial, properties []*codefacts.File) {
	for _, file := range project.Files {
		if !file.IsTest {
			continue
		}
		for _, fn := range file.Functions {
			if file.Language == lexer.Go && strings.HasPrefix(fn.Name, "Fuzz") && file.Mentions(fn.Params, "F") && cmp.Or(only, fn.Name) == fn.Name {
				targets = append(targets, trial{Target: fn.Name, Path: file.Path, Line: fn.Line})
			}
		}
		imports := slices.ContainsFunc(file.Imports, func(i codefacts.Import) bool {
			return strings.HasPrefix(i.Module+".", "hypothesis.") || strings.HasPrefix(strings.TrimPrefix(i.Module, "@")+"/", "fast-check/")
		})
		if only == "" && imports && (codefacts.HasTestName(file.Path) && path.Base(file.Path) != "conftest.py" || len(file.Tests()) > 0) {
			properties = append(properties, file)
		}
	}
	return targets, properties
}

// candidates names the most intricate functions that take input apart.
func candidates(project *codefacts.Project) string {
	type candidate struct {
		name       string
		complexity int
	}
	var all []candidate
	for _, file := range project.Sources("") {
		for _, fn := range file.Functions {
			if parserName().MatchString(strings.TrimLeft(fn.Name, "_")) && fn.Params.End > fn.Params.Start {
				all = append(all, candidate{fmt.Sprintf("%s (%s:%d)", fn.FullName(), file.Path, fn.Line), fn.Complexity})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return b.complexity - a.complexity })
	hint, joint := "", ", starting with "
	for _, c := range all[:min(len(all), 3)] {
		hint, joint = hint+joint+c.name, " or "
	}
	return hint
}

func (c *collector) goTarget(ctx context.Context, t trial) error {
	t.Command = fmt.Sprintf("fuzz-%d", len(c.trials)+1)
	limit := fmt.Sprintf("%ds", c.in.Seconds)
	if c.in.Executions > 0 {
		limit = fmt.Sprintf("%dx", c.in.Executions)
	}
	_, err := c.run.Exec(ctx, c.Execute, specialist.Command{
		Name: t.Command, Program: goTool, Dir: filepath.FromSlash(path.Dir(t.Path)), Timeout: time.Duration(c.in.Seconds)*time.Second + 10*time.Minute,
		Args: []string{"test", "-vet=off", "-run=^$", "-fuzz=^" + t.Target + "$", "-fuzztime=" + limit, "-fuzzminimizetime=2000x", "."},
	})
	if err == nil {
		t.Crashes, err = c.keepCrashes(path.Join(path.Dir(t.Path), "testdata", "fuzz", t.Target), t.Command)
	}
	c.trials = append(c.trials, t)
	return err
}

// keepCrashes stores the inputs that the copy's corpus has gained.
func (c *collector) keepCrashes(corpus, command string) (names []string, err error) {
	entries, _ := os.ReadDir(filepath.Join(c.root, corpus)) // there is none before the first crash
	for _, entry := range entries {
		file := path.Join(corpus, entry.Name())
		if diskfile.Exists(filepath.Join(c.Project.Root(), file)) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(c.root, file))
		if err == nil && c.in.Keep {
			_, err = c.Write.Create(file, data)
			c.run.Note("Added %s.", file)
		}
		if err != nil {
			return nil, err
		}
		names = append(names, path.Join("crashes", command, entry.Name()))
		if err := c.run.Write(names[len(names)-1], data); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func (c *collector) propertyFile(ctx context.Context, file *codefacts.File, found []packages.Package) error {
	kind := packages.Node
	if file.Language == lexer.Python {
		kind = packages.Python
	}
	pkg := packages.Package{Kind: kind, Dir: "."}
	for _, candidate := range found {
		if candidate.Kind == kind && codefacts.Under(file.Path, candidate.Dir) {
			pkg = candidate
		}
	}
	t := trial{Command: fmt.Sprintf("properties-%d", len(c.trials)+1), Path: file.Path}
	t.Report = t.Command + ".xml"
	command := specialist.Command{Name: t.Command, Dir: filepath.FromSlash(pkg.Dir), Env: []string{"PYTHONDONTWRITEBYTECODE=1"}}
	local := func(name string) specialist.Program {
		return specialist.Program{Name: name, Install: "npm install", Local: true}
	}
	switch name := "./" + strings.TrimPrefix(file.Path, pkg.Dir+"/"); {
	case kind == packages.Python:
		command.Program, command.Args = c.run.Pytest(pkg, "-q", "-m", "hypothesis", "--junitxml="+c.run.Temp(t.Report), name)
		if c.in.Seed != nil {
			command.Args = append(command.Args, fmt.Sprintf("--hypothesis-seed=%d", *c.in.Seed))
		}
	case pkg.Needs("vitest") || strings.Contains(file.Source, "vitest"):
		command.Program, command.Args = local("vitest"), []string{"run", "--reporter=junit", "--outputFile=" + c.run.Temp(t.Report), name}
	case pkg.Needs("jest"):
		t.Report = t.Command + ".json"
		command.Program, command.Args = local("jest"), []string{"--json", "--outputFile=" + c.run.Temp(t.Report), "--runTestsByPath", name}
	default:
		command.Program, command.Args = node, []string{"--test", "--test-reporter=junit", "--test-reporter-destination=" + c.run.Temp(t.Report), name}
	}
	if _, err := c.run.Exec(ctx, c.Execute, command); err != nil {
		return err
	}
	c.trials = append(c.trials, t)
	if text, _ := os.ReadFile(c.run.Temp(t.Report)); missingLibrary().Match(text) {
		return specialist.Skip(specialist.CodeProgramMissing, "the library that "+file.Path+" imports is not installed", "Install it: pip install hypothesis, or npm install")
	}
	return c.run.Keep(t.Report, c.run.Temp(t.Report))
}

package suite

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
	"github.com/wicked-testing/wicked-testing/internal/specialist/postgres"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const (
	firstPass   = "tests"
	secondPass  = "tests-again"
	serviceFile = "service.json"
)

var (
	goTool = specialist.Program{Name: "go", Install: "see https://go.dev/dl"}
	pytest = specialist.Program{Name: "pytest", Install: "pip install pytest", Local: true}
)

type integrationInput struct {
	Service string `json:"service,omitempty" jsonschema:"enum=postgres" jsonschema_description:"Started afresh, and given as $DATABASE_URL (default: if the project has its driver)"`
	app.Target
	Schema  []string `json:"schema,omitempty" jsonschema_description:"SQL files to load first"`
	Tests   []string `json:"tests,omitempty" jsonschema_description:"Test files or folders (default: those with integration in their path, else all)"`
	Command string   `json:"command,omitempty" jsonschema_description:"Runs the tests, if not go, pytest, vitest or jest. It writes JUnit to $WT_REPORT or prints TAP"`
}

type serviceUse struct {
	Service string `json:"service"`
	// Connections are those that the first pass of the tests made.
	Connections int `json:"connections"`
}

func init() {
	specialist.Declare(specialist.Definition[specialist.Runs, integrationInput]{
		Name:       "integration-test-engineer",
		Brief:      "Runs the project's tests against a fresh PostgreSQL or another real service. Then runs them again, to find those that leave state behind.",
		Programs:   []specialist.Program{postgres.Server, goTool, pytest, vitest, jest},
		ReportFile: "integration-findings.md", Collect: collectIntegration, Judge: judgeIntegration,
	})
}

func collectIntegration(ctx context.Context, run *specialist.Run, g specialist.Runs, in integrationInput) error {
	var env []string
	var db *postgres.Database
	if in.Service != "" || len(in.Schema) > 0 || postgres.UsedBy(g.Project) {
		var err error
		if db, err = postgres.Start(ctx, run, g.Execute); err != nil {
			return err
		}
		defer db.Stop()
		if err := loadSchema(ctx, g, db, in.Schema); err != nil {
			return err
		}
		env = db.Env()
	} else if !in.Given() {
		return fault.Usage(`no service was found: give "service", or "start" or "target" for another one, which the tests get as $BASE_URL`)
	}
	if in.Given() {
		address, stop, err := in.Open(ctx, run, g.Execute, env...)
		if err != nil {
			return err
		}
		defer stop()
		env = append(env, "BASE_URL="+address)
	}
	ended, err := in.pass(ctx, run, g, firstPass, env)
	if err == nil && db != nil {
		err = run.WriteJSON(serviceFile, serviceUse{"PostgreSQL", db.Connections()})
	}
	if err == nil && ended.OK() {
		_, err = in.pass(ctx, run, g, secondPass, env)
	}
	return err
}

func loadSchema(ctx context.Context, g specialist.Runs, db *postgres.Database, files []string) error {
	for _, file := range files {
		text, err := g.Project.ReadText(file, 64<<20)
		if err != nil {
			return err
		}
		if _, err := db.SQL(ctx, string(text)); err != nil {
			return fault.New("ERR_SCHEMA_FAILED", "%s could not be loaded: %w", file, err)
		}
	}
	return nil
}

func (in integrationInput) pass(ctx context.Context, run *specialist.Run, g specialist.Runs, name string, env []string) (ended specialist.Ended, err error) {
	report := run.Temp(name + ".report")
	if in.Command != "" {
		ended, err = run.Shell(ctx, g.Execute, in.Command, specialist.Command{Name: name, Env: append(slices.Clone(env), "WT_REPORT="+report)})
	} else {
		var command specialist.Command
		if command, err = in.runner(ctx, run, g, report); err != nil {
			return ended, err
		}
		command.Name, command.Env = name, append(command.Env, env...)
		ended, err = run.Exec(ctx, g.Execute, command)
	}
	switch {
	case err != nil:
		return ended, err
	case diskfile.Exists(report):
		return ended, run.Keep(reportOf(name), report)
	}
	return ended, run.Write(reportOf(name), ended.Stdout)
}

func (in integrationInput) runner(ctx context.Context, run *specialist.Run, g specialist.Runs, report string) (specialist.Command, error) {
	files, err := worktree.Files(ctx, g.Project.Root())
	named, pathErr := inProject(g.Project, in.Tests)
	if err := errors.Join(err, pathErr); err != nil {
		return specialist.Command{}, err
	}
	tests := slices.DeleteFunc(files, func(file string) bool { return language(file) == "" || len(named) > 0 && !worktree.Match(named, file) })
	marked := slices.DeleteFunc(slices.Clone(tests), func(file string) bool { return !strings.Contains(strings.ToLower(file), "integration") })
	if len(named) == 0 && len(marked) > 0 {
		tests = marked
	}
	if len(tests) == 0 {
		return specialist.Command{}, specialist.Skip(codeNoTests, "no test in Go, Python or JavaScript was found", `Name the tests' "command".`)
	}
	chosen, count := language(tests[0]), len(tests)
	if tests = slices.DeleteFunc(tests, func(file string) bool { return language(file) != chosen }); len(tests) < count {
		return specialist.Command{}, fault.Usage(`the project has tests in several languages: name those of one in "tests"`)
	}
	switch chosen {
	case "go":
		for i, file := range tests {
			tests[i] = "./" + path.Dir(file)
		}
		slices.Sort(tests)
		return specialist.Command{Program: goTool, Args: append([]string{"test", "-json", "-count=1", "-p=1", "-tags=integration"}, slices.Compact(tests)...)}, nil
	case "python":
		return specialist.Command{Program: pytest, Args: append([]string{"-p", "no:cacheprovider", "--junitxml=" + report, "--"}, tests...)}, nil
	}
	return scriptRunner(run, source(g.Project, "package.json"), report, tests)
}

// language is empty for a file that is no test.
func language(file string) string {
	base := path.Base(file)
	switch {
	case diskfile.InFolder(file, "testdata", "node_modules", "vendor"):
		return ""
	case strings.HasSuffix(base, "_test.go"):
		return "go"
	case strings.HasSuffix(base, "_test.py"), strings.HasPrefix(base, "test_") && path.Ext(base) == ".py":
		return "python"
	case isScriptTest(file):
		return "script"
	}
	return ""
}

func judgeIntegration(sealed *specialist.Sealed, _ integrationInput) (specialist.Assessment, error) {
	a, err := assess(sealed, firstPass)
	if err != nil || a.Verdict == verdict.Fail {
		return a, err
	}
	again, err := assess(sealed, secondPass)
	if err != nil {
		return a, err
	}
	for _, finding := range again.Findings {
		if finding.Severity == specialist.High {
			finding.Severity, finding.Rule, finding.Message = specialist.Medium, "state-left-behind", "Fails when run again on the same service: "+finding.Message
			finding.Fix = "Give each test its own transaction or schema, or clean up after it."
			a.Findings = append(a.Findings, finding)
		}
	}
	a.Verdict = specialist.BySeverity(a.Findings)
	if !sealed.Has(serviceFile) {
		a.Verdict, a.Reason = verdict.Conditional, a.Reason+"; whether they used the target was not observed"
		return a, nil
	}
	var use serviceUse
	if err := sealed.JSON(serviceFile, &use); err != nil {
		return a, err
	}
	a.Reason += "; they made " + textfile.Count(use.Connections, "connection") + " to " + use.Service
	if use.Connections == 0 {
		a.Verdict, a.Code, a.Next = verdict.Inconclusive, "SERVICE_NOT_USED", "Have the tests connect to $DATABASE_URL, and not to a mock."
	}
	return a, nil
}

package suite

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/app"
	"github.com/wicked-testing/wicked-testing/internal/specialist/browser"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const (
	journeys     = "playwright"
	maxArtifacts = 30
)

type e2eInput struct {
	app.Target
	Config string   `json:"config,omitempty" jsonschema_description:"Playwright's config file (default: the one nearest the root)"`
	Tests  []string `json:"tests,omitempty" jsonschema_description:"Test files or folders (default: all)"`
	Grep   string   `json:"grep,omitempty" jsonschema_description:"Only the tests whose titles match"`
	Report string   `json:"report,omitempty" jsonschema_description:"A JUnit report to read in place of a run, as from Cypress"`
}

func init() {
	specialist.Declare(specialist.Definition[specialist.Runs, e2eInput]{
		Name:       "e2e-orchestrator",
		Brief:      "Runs the project's Playwright journeys without retries, and seals the traces of failures. A target reaches them as $BASE_URL.",
		Programs:   []specialist.Program{browser.Playwright, browser.Chromium},
		ReportFile: "e2e-findings.md", Collect: collectJourneys,
		Judge: func(sealed *specialist.Sealed, _ e2eInput) (specialist.Assessment, error) {
			return assess(sealed, journeys)
		},
	})
}

func collectJourneys(ctx context.Context, run *specialist.Run, g specialist.Runs, in e2eInput) error {
	if in.Report != "" {
		return run.Supply(reportOf(journeys), in.Report)
	}
	args, err := in.arguments(ctx, g)
	if err != nil {
		return err
	}
	setup, err := browser.Prepare(run)
	if err != nil {
		return err
	}
	defer setup.Close()
	report, artifacts := run.Temp("junit.xml"), run.Temp("artifacts")
	env := slices.Concat(setup.Env, []string{
		"PLAYWRIGHT_JUNIT_OUTPUT_FILE=" + report, "PLAYWRIGHT_JUNIT_OUTPUT_NAME=" + report,
		"NODE_OPTIONS=" + run.Getenv("NODE_OPTIONS") + " --require " + strconv.Quote(filepath.Join(setup.Dir, "preload.js")),
	})
	if in.Given() {
		address, stop, err := in.Open(ctx, run, g.Execute)
		if err != nil {
			return err
		}
		defer stop()
		env = append(env, "BASE_URL="+address, "PLAYWRIGHT_TEST_BASE_URL="+address)
	}
	command := specialist.Command{Name: journeys, Program: browser.Playwright, Args: append(args, "--output="+artifacts), Env: env}
	ended, err := run.Exec(ctx, g.Execute, command)
	if err != nil {
		return err
	}
	if !ended.OK() && strings.Contains(string(ended.Stdout), "Executable doesn't exist") {
		return specialist.Skip(specialist.CodeProgramMissing, "a browser that the tests need is not installed", "Install it: npx playwright install")
	}
	if refused := setup.Refused(); len(refused) > 0 && !ended.OK() {
		run.Note("Requests to %s were refused, since the scenario does not allow them.", some(refused))
	}
	return errors.Join(run.Keep(reportOf(journeys), report), keepArtifacts(run, artifacts))
}

func (in e2eInput) arguments(ctx context.Context, g specialist.Runs) ([]string, error) {
	args := []string{"test", "--reporter=junit,line", "--forbid-only", "--retries=0", "--trace=retain-on-failure", "--update-snapshots=none"}
	if in.Grep != "" {
		args = append(args, "--grep="+in.Grep)
	}
	files, err := worktree.Files(ctx, g.Project.Root())
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	if i := slices.IndexFunc(files, func(file string) bool { return strings.HasPrefix(path.Base(file), "playwright.config.") }); in.Config == "" && i >= 0 {
		in.Config = files[i]
	}
	if in.Config != "" {
		config, _, err := g.Project.Resolve(in.Config)
		if err != nil {
			return nil, err
		}
		args = append(args, "--config="+config)
	} else if len(in.Tests) == 0 {
		in.Tests = slices.DeleteFunc(files, func(file string) bool {
			return !isScriptTest(file) || !strings.Contains(source(g.Project, file), "@playwright/test")
		})
		if len(in.Tests) == 0 {
			return nil, specialist.Skip(codeNoTests, "the project has no playwright.config and no test that imports @playwright/test",
				`Write one test for each journey, or give another runner's JUnit file in "report".`)
		}
	}
	tests, err := inProject(g.Project, in.Tests)
	return append(args, tests...), err
}

// keepArtifacts stores the traces, screenshots and videos that Playwright left.
func keepArtifacts(run *specialist.Run, dir string) error {
	kept := 0
	return filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), ".") || kept == maxArtifacts {
			return nil
		}
		kept++
		return run.Keep("artifacts"+filepath.ToSlash(strings.TrimPrefix(file, dir)), file)
	})
}

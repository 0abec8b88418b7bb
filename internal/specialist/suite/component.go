package suite

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const (
	components    = "components"
	inventoryFile = "components.json"
)

type componentInput struct {
	Tests []string `json:"tests,omitempty" jsonschema_description:"Test files (default: those that import Testing Library or Vue's test utils)"`
}

type inventory struct {
	Untested []string `json:"untested"`
	// ByMarkup are the first lines, in each test file, that find an element by test id or selector.
	ByMarkup []place `json:"by_markup"`
}

type place struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

var (
	rendersComponents = lazyre.New(`["'](@testing-library/|@vue/test-utils|vitest-browser-|@angular/core/testing)`)
	queryByMarkup     = lazyre.New(`ByTestId\(|\.querySelector(All)?\(`)
)

func init() {
	specialist.Declare(specialist.Definition[specialist.Runs, componentInput]{
		Name:       "ui-component-test-engineer",
		Brief:      "Runs the component tests in vitest or jest. Fails when one does, and names untested components and queries that are not by role or label.",
		Programs:   []specialist.Program{vitest, jest},
		ReportFile: "component-findings.md", Collect: collectComponents, Judge: judgeComponents,
	})
}

func collectComponents(ctx context.Context, run *specialist.Run, g specialist.Runs, in componentInput) error {
	files, err := worktree.Files(ctx, g.Project.Root())
	if err != nil {
		return err
	}
	named, err := inProject(g.Project, in.Tests)
	if err != nil {
		return err
	}
	var tests []string
	var all strings.Builder
	var found inventory
	for _, file := range files {
		if !isScriptTest(file) {
			continue
		}
		text := source(g.Project, file)
		all.WriteString(text)
		isComponentTest := rendersComponents().MatchString(text) || strings.HasSuffix(file, "sx")
		if len(named) > 0 && !worktree.Match(named, file) || len(named) == 0 && !isComponentTest {
			continue
		}
		tests = append(tests, file)
		if at := queryByMarkup().FindStringIndex(text); at != nil {
			found.ByMarkup = append(found.ByMarkup, place{file, 1 + strings.Count(text[:at[0]], "\n")})
		}
	}
	if len(tests) == 0 {
		return specialist.Skip(codeNoTests, "no component test was found", `Write one for each component with Testing Library, or name the files in "tests".`)
	}
	found.Untested = slices.DeleteFunc(files, func(file string) bool {
		name := componentName(file)
		return name == "" || strings.Contains(all.String(), name)
	})
	command, err := scriptRunner(run, source(g.Project, "package.json"), run.Temp("report.json"), tests)
	if err != nil {
		return err
	}
	command.Name = components
	if _, err := run.Exec(ctx, g.Execute, command); err != nil {
		return err
	}
	return errors.Join(run.Keep(reportOf(components), run.Temp("report.json")), run.WriteJSON(inventoryFile, found))
}

// componentName is empty for a file that holds no component.
func componentName(file string) string {
	name, kind, _ := strings.Cut(path.Base(file), ".")
	if !slices.Contains([]string{"jsx", "tsx", "vue", "svelte", "component.ts"}, kind) || isScriptTest(file) || name == "main" || name == "index" {
		return ""
	}
	return name
}

func judgeComponents(sealed *specialist.Sealed, _ componentInput) (specialist.Assessment, error) {
	a, err := assess(sealed, components)
	var found inventory
	if err := errors.Join(err, sealed.JSON(inventoryFile, &found)); err != nil {
		return a, err
	}
	if len(found.Untested) > 0 {
		a.Findings = append(a.Findings, specialist.Finding{Severity: specialist.Low, Rule: "component-untested", Message: "No test names " + some(found.Untested)})
	}
	for _, at := range found.ByMarkup {
		a.Findings = append(a.Findings, specialist.Finding{
			Severity: specialist.Low, Rule: "query-by-markup", Path: at.Path, Line: at.Line,
			Message: "Finds an element by its markup, which no user can", Fix: "Use getByRole or getByLabelText.",
		})
	}
	return a, nil
}

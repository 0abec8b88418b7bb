package mutation

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/mutate"
	"github.com/wicked-testing/wicked-testing/internal/packages"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
)

// builtin runs the package's whole suite on each of our own mutants. It has no coverage, so an uncovered mutant survives.
func (t *trial) builtin(ctx context.Context) error {
	mutants, total := map[*codefacts.File][]mutate.Mutant{}, 0
	for _, file := range t.sources {
		if file.Language == lexer.TypeScript {
			return specialist.Skip("NOTHING_TO_MUTATE", "builtin cannot tell a type error from a kill", "Use stryker for TypeScript.")
		}
		mutants[file] = mutate.Of(file.Path, file.Source)
		total += len(mutants[file])
	}
	if total > maxMutants {
		return tooMany(total, "")
	}
	suite := t.suite("suite")
	baseline, err := t.run.Exec(ctx, t.Execute, suite)
	if err != nil || !baseline.OK() {
		return err
	}
	suite.MayTimeOut, suite.Timeout = true, time.Duration(baseline.DurationMS*int64(t.in.TimeoutCoefficient))*time.Millisecond+5*time.Second
	report := standard{Files: map[string]standardFile{}}
	for _, file := range t.sources {
		var tried standardFile
		for _, m := range mutants[file] {
			suite.Name = fmt.Sprintf("mutants/%d-%d", len(report.Files), len(tried.Mutants))
			result, err := t.try(ctx, suite, file, m)
			if err != nil {
				return err
			}
			tried.Mutants = append(tried.Mutants, result)
		}
		report.Files[t.local(file)] = tried
	}
	// If a mutant left damage behind, the later ones were killed by that.
	again, err := t.run.Exec(ctx, t.Execute, t.suite("suite-again"))
	if err != nil || !again.OK() {
		return err
	}
	return t.run.WriteJSON(reportFile, report)
}

func (t *trial) suite(name string) specialist.Command {
	// Python would take a mutant of the same size and second for the file that it has compiled.
	c := specialist.Command{Name: name, Dir: t.dir, Env: []string{"PYTHONDONTWRITEBYTECODE=1", "CI=1"}}
	if t.pkg.Kind == packages.Node {
		c.Program, c.Args = specialist.Program{Name: "npm", Install: "install Node.js"}, []string{"test", "--silent"}
		return c
	}
	c.Program, c.Args = t.run.Pytest(t.pkg, "-x", "-q")
	return c
}

func (t *trial) try(ctx context.Context, suite specialist.Command, file *codefacts.File, m mutate.Mutant) (standardMutant, error) {
	result := standardMutant{Mutator: m.From, Replacement: m.To, Status: "Killed"}
	result.Location.Start.Line = m.Line
	if err := t.write(file, m.Apply(file.Source)); err != nil {
		return result, err
	}
	ended, err := t.run.Exec(ctx, t.Execute, suite)
	if err != nil {
		return result, err
	}
	if ended.TimedOut {
		result.Status = "Timeout"
	} else if ended.OK() {
		result.Status = "Survived"
	}
	return result, t.write(file, file.Source)
}

// write replaces the file, so that a link in the copy cannot lead a mutant into the checkout.
func (t *trial) write(file *codefacts.File, source string) error {
	name := filepath.Join(t.dir, t.local(file))
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	return diskfile.WriteUnsynced(name, []byte(source), info.Mode().Perm())
}

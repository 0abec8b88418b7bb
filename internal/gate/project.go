package gate

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/floor"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/testdiff"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

func (c *check) checkJournal() {
	for _, problem := range c.history.Problems {
		change := Change{Kind: CodeChain, Detail: "the chain of verdicts is broken, so a FAIL may be missing: " + problem.Message, loss: &problem}
		c.report.ask(CodeChain, "restore "+project.DataDirName+"/journal", change.bound(problem.Message, ""))
	}
	for _, key := range c.history.Untrusted {
		c.report.note("UNTRUSTED_KEY: what %s signed does not count; %s", key, keys.TrustFix)
	}
	if text, err := os.ReadFile(filepath.Join(c.root(), configPath)); err == nil {
		if here, err := parseSettings(text); err != nil {
			c.report.note("mend %s before it reaches the base, where it would stop the gate: %v", configPath, err)
		} else if !reflect.DeepEqual(here, c.base.Settings) {
			c.report.note("the gate's settings in %s count only once they are in the base", configPath)
		}
	}
}

func (c *check) checkFloor(ctx context.Context) (err error) {
	if !c.base.HasGuide {
		return nil
	}
	result := floor.Recorded(c.history, c.report.Base, c.tree.Digest(), guide.StageVerify)
	if result == nil && c.Passive {
		c.report.shut(Reason{Code: CodeFloor, Message: "the floor has not run on this tree", Next: runIt()})
		return nil
	}
	if result == nil {
		if result, err = floor.Run(ctx, floor.Options{Root: c.root(), Base: c.report.Base}); err != nil {
			return err
		}
	}
	c.report.Floor = result
	for _, note := range result.Notes {
		c.report.note("floor: %s", note)
	}
	for _, d := range result.FewerTests() {
		c.fewerTests(d.Label(), d.Executed.Base, d.Executed.Head)
	}
	message := "the floor does not hold: " + strings.Join(result.Reasons, "; ")
	switch {
	case result.Verdict == verdict.Pass:
	case result.Outcome == floor.BaseRedUnseparated:
		c.report.ask(CodeFloor, "make the check pass", Change{Kind: CodeFloor, Detail: message}.bound("base "+result.Base, "tree "+result.Tree))
	default:
		c.report.shut(Reason{Code: CodeFloor, Message: message, Next: result.Next, against: result.Verdict == verdict.Fail})
	}
	return nil
}

// checkCoverage goes by what scenarios declare. Where none has paths, each claims everything. Otherwise one without
// them covers only the files that it names: a single smoke test must not switch the check off.
func (c *check) checkCoverage() {
	r := c.report
	counting := slices.DeleteFunc(slices.Clone(r.Scenarios), func(s *Scenario) bool { return s.plan == nil || s.State == StateQuarantined })
	declared := slices.ContainsFunc(counting, func(s *Scenario) bool { return len(s.plan.Paths) > 0 })
	if r.Strict && !declared && len(counting) > 0 {
		r.note("no scenario has paths, so all source counts as covered; add paths to their front matter to find what is not")
	}
	for _, change := range c.base.Changes {
		file := change.Path
		covered := slices.ContainsFunc(counting, func(s *Scenario) bool {
			return worktree.Match(s.plan.Paths, file) || len(s.plan.Paths) == 0 && (!declared || names(s.plan, file))
		})
		if !covered && change.Status != git.Deleted && c.isProgram(file) && !c.base.Settings.ignores(file) && !c.trees.madeByRun(file, c.tree) {
			r.Uncovered = append(r.Uncovered, file)
		}
	}
	if !r.Strict {
		return
	}
	if len(r.Uncovered) > 0 {
		r.shut(Reason{Code: CodeUncovered, Message: "no scenario covers " + some(r.Uncovered), Next: "write a scenario that exercises it, and name it in that scenario's paths"})
	}
	for _, s := range counting {
		if s.New && !s.SeenToFail {
			r.shut(Reason{Code: CodeUnproven, Subject: s.Path, Message: "it is new, and was never seen to fail", Next: "run " + command("prove "+s.Path)})
		}
	}
}

// isProgram reports whether a file is the product's source: code, or a script without an extension.
func (c *check) isProgram(file string) bool {
	if codefacts.IsTest(file) || strings.HasPrefix(file, project.ScenariosDirName+"/") || testdiff.ConfiguresRunner(file) {
		return false
	}
	if isSource(file) || filepath.Ext(file) != "" {
		return isSource(file)
	}
	return isExecutable(filepath.Join(c.root(), file))
}

// isExecutable goes by a leading #! on Windows, as Git Bash does, since files have no executable bit there.
func isExecutable(path string) bool {
	if runtime.GOOS != "windows" {
		info, err := os.Stat(path)
		return err == nil && info.Mode()&0o100 != 0
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 2)
	_, err = file.Read(start)
	return err == nil && string(start) == "#!"
}

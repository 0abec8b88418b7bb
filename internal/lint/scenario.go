package lint

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/scenario"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

var (
	slug = lazyre.New(`^[a-z0-9]+([-_.][a-z0-9]+)*$`)
	// scriptCall is a line that starts a script of the project, by its path or through an interpreter.
	scriptCall = lazyre.New(`^\s*(?:(\./[\w./-]+)|(?:bash|sh|source|python3?|node)\s+([\w.][\w./-]*\.\w+))(?:\s|$)`)
	changesDir = lazyre.New(`\b(cd|pushd)\s`)
)

var categories = []string{"api", "browser", "perf", "infra", "security", "a11y", "cli"}

func (l *linter) checkScenario(ctx context.Context, file string) {
	draft, err := pipeline.Write(ctx, pipeline.Writer{Project: l.project}, pipeline.WriteRequest{Scenario: file})
	var front *scenario.FrontMatter
	if err == nil {
		front, err = scenario.ParseFrontMatter(file, draft.Source)
	}
	if err != nil {
		l.invalid(file, err)
		return
	}
	l.checkFrontMatter(file, front)
	l.checkName(draft.Plan)
	l.checkQuestions(draft.Plan)
	l.checkLinks(file, textfile.Decode(draft.Source))
	l.checkScripts(draft.Plan)
}

func (l *linter) checkFrontMatter(file string, front *scenario.FrontMatter) {
	switch {
	case front.Name == "":
		l.add(Error, RuleFrontMatter, file, 1, "it has no `name`, so renaming the file would split its history")
	case !slug().MatchString(front.Name):
		l.add(Warning, RuleFrontMatter, file, 1, "the name %q is not a lower-case slug", front.Name)
	}
	if front.Description == "" {
		l.add(Warning, RuleFrontMatter, file, 1, "it has no `description`")
	}
	if front.Category != "" && !slices.Contains(categories, strings.ToLower(front.Category)) {
		l.add(Warning, RuleFrontMatter, file, 1, "the category %q is none of %s", front.Category, strings.Join(categories, ", "))
	}
	for _, glob := range front.Paths {
		if !slices.ContainsFunc(l.sources, func(source string) bool { return worktree.Match([]string{glob}, source) }) {
			l.add(Error, RuleReference, file, 1, "`paths` has %q, which matches no file of the project", glob)
		}
	}
}

func (l *linter) checkName(p *plan.Plan) {
	key := strings.ToLower(p.Name)
	if first, taken := l.names[key]; taken {
		l.add(Error, RuleDuplicate, p.ScenarioPath, 1, "%s is also named %q, so the two would share one history; rename one", first, p.Name)
		return
	}
	l.names[key] = p.ScenarioPath
}

func (l *linter) checkQuestions(p *plan.Plan) {
	for _, a := range p.All() {
		switch {
		case a.Operator != plan.HumanReview:
		case a.Origin == plan.FromCriterion:
			l.add(Error, RuleUncovered, p.ScenarioPath, a.Line, "no assertion covers the criterion %s; start an Assert line with [%[1]s]", a.ID)
		case a.Origin == plan.FromExpect:
			l.add(Warning, RuleProse, p.ScenarioPath, a.Line, "%q needs a judge; an Assert line such as `%s` would not", textfile.Clip(a.Operand, 80), a.Settle())
		}
	}
}

// checkScripts looks for scripts that are started but do not exist. It keeps quiet about one that an earlier line
// names, and so may have made, and about everything after a change of directory.
func (l *linter) checkScripts(p *plan.Plan) {
	blocks := slices.Clone(p.Setup)
	for _, step := range p.Steps {
		blocks = append(blocks, step.Blocks...)
	}
	var earlier strings.Builder
	for _, block := range blocks {
		for i, line := range strings.Split(block.Code, "\n") {
			if changesDir().MatchString(line) {
				return
			}
			if call := scriptCall().FindStringSubmatch(line); call != nil {
				l.checkScript(p.ScenarioPath, block.Line+i, call[1]+call[2], earlier.String())
			}
			earlier.WriteString(line + "\n")
		}
	}
}

func (l *linter) checkScript(file string, line int, script, earlier string) {
	if l.exists(script) || strings.Contains(earlier, path.Base(script)) {
		return
	}
	// A program with no extension is often the output of a build.
	severity := Error
	if path.Ext(script) == "" {
		severity = Warning
	}
	l.add(severity, RuleReference, file, line, "%s is not in the project; steps start in the project's root", script)
}

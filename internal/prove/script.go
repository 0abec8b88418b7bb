package prove

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const maxValue = 1024

// script is the scenario's commands, by what they do to the project.
type script struct {
	calls []call
	// unparsed says that calls may lack some.
	unparsed bool
	// redirects holds the steps that send output elsewhere, where we cannot read it.
	redirects map[int]bool
	// variables holds the last value given to each.
	variables map[string]string
}

// call is one simple command. A word that needs expanding is given as far as it is literal.
type call struct {
	step int
	// first and last are the lines of the scenario that the command's pipeline spans.
	first, last int
	words       []string
}

var (
	// inert matches the programs that run nothing of the project's: builtins, and tools that read or move files.
	inert = lazyre.New(`^(?:echo|printf|true|false|:|exit|return|cd|pwd|set|read|sleep|date|seq|expr|test|\[|\[\[|mkdir|touch|cp|rm|tee` +
		`|[ef]?grep|rg|ag|cat|head|tail|wc|sed|g?awk|cut|sort|uniq|tr|nl|diff|cmp|ls|stat|file|jq|yq|basename|dirname|cksum|md5sum|sha\d*sum` +
		`)(?: |$)|^git (?:grep|diff|show|log|status|ls-files)\b`)
	// builds matches the commands that only compile or lint.
	builds = lazyre.New(`^(?:npx )?(?:go (?:build|vet|install)|gofmt|cargo (?:build|check|clippy|fmt)|tsc|javac|gcc|g\+\+|cc|clang|rustc|eslint|prettier|ruff|mypy` +
		`|shellcheck|(?:npm|pnpm|yarn) (?:run )?(?:build|lint|typecheck|install|ci)|make(?: (?:build|all|lint))?$|python[0-9.]* -m (?:py_compile|compileall|mypy|ruff)` +
		`|node (?:--check|-c)|(?:ba)?sh -n)(?: |$)`)
)

func parseScript(p *plan.Plan) *script {
	s := &script{redirects: map[int]bool{}, variables: map[string]string{}}
	for _, step := range append([]plan.Step{{Blocks: p.Setup}}, p.Steps...) {
		for _, block := range step.Blocks {
			file, err := syntax.NewParser().Parse(strings.NewReader(block.Code), "")
			if err != nil {
				s.unparsed = true
				continue
			}
			for _, statement := range file.Stmts {
				s.addStatement(step.Number, block.Line-1, statement)
			}
		}
	}
	return s
}

func (s *script) addStatement(step, lineBefore int, statement *syntax.Stmt) {
	add := func(words ...string) {
		s.calls = append(s.calls, call{step, lineBefore + int(statement.Pos().Line()), lineBefore + int(statement.End().Line()), words})
	}
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CallExpr:
			if len(n.Args) > 0 {
				add(s.literals(n.Args...)...)
			}
		case *syntax.Assign:
			if n.Name != nil && n.Value != nil {
				s.variables[n.Name.Value] = textfile.Clip(s.literals(n.Value)[0], maxValue)
			}
		case *syntax.UnaryTest:
			if operand, ok := n.X.(*syntax.Word); ok {
				add("[[", n.Op.String(), s.literals(operand)[0])
			}
		case *syntax.Redirect:
			if n.Op == syntax.RdrIn {
				add("cat", s.literals(n.Word)[0])
			} else {
				s.redirects[step] = true
			}
		}
		return true
	})
}

func (s *script) literals(words ...*syntax.Word) (texts []string) {
	for _, word := range words {
		var text strings.Builder
		syntax.Walk(word, func(node syntax.Node) bool {
			switch n := node.(type) {
			case *syntax.Lit:
				text.WriteString(n.Value)
			case *syntax.SglQuoted:
				text.WriteString(n.Value)
			case *syntax.ParamExp:
				if n.Param != nil {
					text.WriteString(cmp.Or(s.variables[n.Param.Value], "$"))
				}
				return false
			case *syntax.CmdSubst, *syntax.ArithmExp, *syntax.ProcSubst:
				text.WriteString("$")
				return false
			}
			return true
		})
		texts = append(texts, text.String())
	}
	return texts
}

func (c call) matches(pattern *regexp.Regexp) bool {
	return pattern.MatchString(strings.Join(c.words, " "))
}

// isInert leaves out a program file that sed or awk is given, which may be the project's.
func (c call) isInert() bool {
	runsFile := slices.Contains([]string{"sed", "awk", "gawk", "jq"}, c.words[0]) && slices.Contains(c.words, "-f")
	return c.matches(inert()) && !runsFile
}

// operands are the words that name what an inert command reads. A pattern or a printed text is not among them.
func (c call) operands() []string {
	words := slices.DeleteFunc(slices.Clone(c.words[1:]), func(word string) bool { return strings.HasPrefix(word, "-") })
	switch c.words[0] {
	case "git":
		return []string{"."}
	case "grep", "egrep", "fgrep", "rg", "ag", "sed", "awk", "gawk", "jq", "yq":
		return words[min(1, len(words)):]
	case "test", "[", "[[":
		at := slices.IndexFunc(c.words, func(word string) bool { return slices.Contains([]string{"-e", "-f", "-d", "-s", "-x", "-r"}, word) })
		if at >= 0 {
			return c.words[at+1:]
		}
	case "cat", "head", "tail", "wc", "sort", "cut", "nl", "diff", "cmp", "ls", "stat", "file", "cksum", "md5sum", "shasum", "sha1sum", "sha256sum":
		return words
	}
	return nil
}

// reaches reports whether an operand is the file, a folder above it or a glob of it.
func (c call) reaches(file string) bool {
	return slices.ContainsFunc(c.operands(), func(word string) bool {
		return word != "" && (path.Clean(word) == "." || worktree.Match([]string{path.Clean(word)}, file))
	})
}

func (s *script) where(keep func(call) bool) []call {
	return slices.DeleteFunc(slices.Clone(s.calls), func(c call) bool { return !keep(c) })
}

// runsNothing reports whether every command is inert.
func (s *script) runsNothing() bool {
	return !s.unparsed && len(s.where(call.isInert)) == len(s.calls)
}

// names reports whether a command up to the end of a step has the file's path as a word.
func (s *script) names(step int, file string) bool {
	return slices.ContainsFunc(s.calls, func(c call) bool {
		return c.step <= step && slices.ContainsFunc(c.words, func(word string) bool {
			return strings.HasSuffix(word, file) && slices.Contains([]string{"", "./", "$/"}, strings.TrimSuffix(word, file))
		})
	})
}

// onlyRead reports whether calls do nothing but look at files, one of which is among the given ones.
func onlyRead(calls []call, files []string) bool {
	return !slices.ContainsFunc(calls, func(c call) bool { return !c.isInert() }) &&
		slices.ContainsFunc(calls, func(c call) bool { return slices.ContainsFunc(files, c.reaches) })
}

// onlyBuild reports whether calls compile or lint, and run nothing.
func onlyBuild(calls []call) bool {
	return slices.ContainsFunc(calls, func(c call) bool { return c.matches(builds()) }) &&
		!slices.ContainsFunc(calls, func(c call) bool { return !c.isInert() && !c.matches(builds()) })
}

package automate

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/plan"
)

// hardener adds calls to the helpers of support/steps.sh where `set -eo pipefail` differs from a scenario's rules.
// All other code stays as its author wrote it, so that the generated test can be read.
type hardener struct {
	// checksOutput makes printing $? a way to handle it.
	checksOutput bool
	// script is the step's code, and everything the whole scenario's.
	script, everything string
	insertions         []insertion
	functionBody       syntax.Command
	refusal            error
}

var printingLine = lazyre.New(`^\s*(echo|printf)\b[^;&|]*$`)

type insertion struct {
	at   uint
	text string
}

func join(blocks []plan.Block) string {
	var script strings.Builder
	for _, block := range blocks {
		script.WriteString(strings.TrimRight(block.Code, "\n") + "\n")
	}
	return script.String()
}

func parse(script string) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(script), "")
}

func harden(p *plan.Plan, step plan.Step) (string, error) {
	script := join(step.Blocks)
	file, err := parse(script)
	if err != nil {
		return "", err
	}
	h := &hardener{checksOutput: step.ChecksOutput(), script: script, everything: join(p.Setup)}
	for _, other := range p.Steps {
		h.everything += join(other.Blocks)
	}
	if len(file.Stmts) > 0 && (expectsFailure(step) || mayLeaveEarly(file)) {
		h.markLast(file.Stmts)
	}
	syntax.Walk(file, h.visit)
	slices.SortStableFunc(h.insertions, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	for _, in := range slices.Backward(h.insertions) {
		script = script[:in.at] + in.text + script[in.at:]
	}
	return script, h.refusal
}

func expectsFailure(step plan.Step) bool {
	return slices.ContainsFunc(step.Assertions, func(a plan.Assertion) bool {
		return a.Target == plan.ExitCode && (a.Operator != plan.Equals || a.Operand != "0")
	})
}

func (h *hardener) insert(at syntax.Pos, format string, args ...any) {
	h.insertions = append(h.insertions, insertion{at.Offset(), fmt.Sprintf(format, args...)})
}

func (h *hardener) markLast(stmts []*syntax.Stmt) {
	last := stmts[len(stmts)-1]
	if chain, ok := last.Cmd.(*syntax.BinaryCmd); ok && chain.Op == syntax.AndStmt {
		h.insert(chain.Y.Pos(), "wt_last && ")
	} else if len(stmts) > 1 {
		h.insert(last.Pos(), "wt_last && :; ")
	}
}

func (h *hardener) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.File:
		h.list(node.Stmts, true)
	case *syntax.FuncDecl:
		h.functionBody = node.Body.Cmd
	case *syntax.WordIter:
		h.searchesMayFindNothing(node)
	case *syntax.Block:
		h.list(node.Stmts, h.functionBody != syntax.Command(node))
	case *syntax.Subshell:
		h.list(node.Stmts, true)
	case *syntax.IfClause:
		h.list(node.Then, false)
	case *syntax.ForClause:
		h.list(node.Do, false)
	case *syntax.WhileClause:
		h.list(node.Do, false)
	case *syntax.CaseItem:
		h.list(node.Stmts, false)
	case *syntax.CmdSubst:
		return !node.Backquotes // Their escapes shift the offsets.
	case *syntax.ProcSubst:
		h.mayFindNothing(node.Stmts)
	case *syntax.Stmt:
		h.statement(node)
	}
	return true
}

// list hardens statements. At the top, every `a && b` is a check.
func (h *hardener) list(stmts []*syntax.Stmt, top bool) {
	for i, stmt := range stmts {
		chain, _ := stmt.Cmd.(*syntax.BinaryCmd)
		switch {
		case stmt.Background:
			if strings.Contains(h.script, "wait") {
				h.insertions = append(h.insertions, insertion{stmt.Semicolon.Offset() + 1, ` wt_jobs+=" $!"; `})
			}
		case isCounter(stmt):
			h.insert(end(stmt), " || :")
		case i+1 < len(stmts) && h.readsStatus(stmts[i+1]):
			h.insert(end(stmt), " && :")
		case isRetryLoop(stmt):
			h.insert(end(stmt), "; wt_check")
		case stmt.Negated:
			var kinds string
			for _, stage := range stages(stmt) {
				kinds += map[bool]string{true: "g", false: "x"}[isSearch(stage)]
			}
			h.insert(end(stmt), `; wt_refuted %s "${PIPESTATUS[@]}"`, kinds)
		case chain != nil && (chain.Op == syntax.AndStmt || chain.Y.Negated) && (top || !isGuard(chain)):
			h.splitChain(chain)
			h.insert(end(stmt), "; wt_check")
		}
	}
}

func (h *hardener) searchesMayFindNothing(within syntax.Node) {
	syntax.Walk(within, func(node syntax.Node) bool {
		substitution, ok := node.(*syntax.CmdSubst)
		if ok && !substitution.Backquotes {
			h.mayFindNothing(substitution.Stmts)
		}
		return !ok
	})
}

func (h *hardener) statement(stmt *syntax.Stmt) {
	if h.nested(stmt); isTest(stmt) {
		h.searchesMayFindNothing(stmt.Cmd)
	}
	pipe, _ := stmt.Cmd.(*syntax.BinaryCmd)
	if pipe == nil || !isPipe(pipe) {
		return
	}
	if reader := stages(pipe.Y)[0]; name(reader) == "head" || isSearch(reader) && stopsEarly(reader) {
		h.insert(reader.Cmd.(*syntax.CallExpr).Args[0].Pos(), "wt_reader ")
		for _, writer := range stages(pipe.X) {
			if slices.Contains([]string{"yes", "tr", "cat", "seq", "base64"}, name(writer)) {
				h.insert(writer.Cmd.(*syntax.CallExpr).Args[0].Pos(), "wt_writer ")
			}
		}
	}
}

func (h *hardener) mayFindNothing(stmts []*syntax.Stmt) {
	if len(stmts) == 0 {
		return
	}
	last := stmts[len(stmts)-1]
	if all := stages(last); isSearch(all[len(all)-1]) {
		h.insert(end(last), ` || wt_or_nothing "${PIPESTATUS[@]}"`)
	}
}

// readsStatus reports whether a statement's first line handles the exit code of the one before.
func (h *hardener) readsStatus(stmt *syntax.Stmt) (reads bool) {
	syntax.Walk(stmt, func(node syntax.Node) bool {
		if p, ok := node.(*syntax.ParamExp); ok && p.Param != nil && p.Pos().Line() == stmt.Pos().Line() {
			reads = reads || p.Param.Value == "?" || p.Param.Value == "PIPESTATUS"
		}
		return true
	})
	return reads && (h.checksOutput || name(stmt) != "echo" && name(stmt) != "printf" && !h.onlyPrinted(stmt))
}

// onlyPrinted reports whether a statement stores $? in a variable that the scenario does no more than print.
func (h *hardener) onlyPrinted(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) > 0 || len(call.Assigns) != 1 {
		return false
	}
	use := regexp.MustCompile(`(\$\{?|\(\(.*\b)` + regexp.QuoteMeta(call.Assigns[0].Name.Value) + `\b`)
	return !slices.ContainsFunc(strings.Split(h.everything, "\n"), func(line string) bool {
		return use.MatchString(line) && !printingLine().MatchString(line)
	})
}

// splitChain makes `f && b` into `f; wt_check && b`, since set -e is off inside whatever stands left of &&.
func (h *hardener) splitChain(chain *syntax.BinaryCmd) {
	if chain.Op != syntax.AndStmt {
		return
	}
	left := chain.X
	if inner, ok := left.Cmd.(*syntax.BinaryCmd); ok && inner.Op == syntax.AndStmt {
		h.splitChain(inner)
		left = inner.Y
	}
	_, isCall := left.Cmd.(*syntax.CallExpr)
	called := regexp.QuoteMeta(name(left))
	isFunction := called != "" && regexp.MustCompile(`\b`+called+`\s*\(\)|\bfunction\s+`+called+`\b`).MatchString(h.everything)
	if _, isChain := left.Cmd.(*syntax.BinaryCmd); !left.Negated && (isFunction || !isCall && !isChain && !isTest(left)) {
		h.insert(end(left), "; wt_check")
	}
}

// nested makes the code of `bash -c` and its like strict. Code that would need our helpers is refused, since they cannot go inside quotes.
func (h *hardener) nested(stmt *syntax.Stmt) {
	options := map[string]string{"bash": " -eo pipefail", "sh": " -e", "eval": ""}
	option, runsCode := options[name(stmt)]
	if !runsCode {
		return
	}
	args := stmt.Cmd.(*syntax.CallExpr).Args
	var code string
	if at := slices.IndexFunc(args, func(arg *syntax.Word) bool { return arg.Lit() == "-c" || arg.Lit() == "eval" }); at >= 0 && at+1 < len(args) {
		code = strings.Trim(h.text(args[at+1]), `"'`)
	} else if len(args) == 1 && len(stmt.Redirs) > 0 && stmt.Redirs[0].Hdoc != nil {
		code = h.text(stmt.Redirs[0].Hdoc)
	} else {
		return
	}
	h.insert(args[0].End(), "%s", option)
	inner := &hardener{script: code, everything: h.everything, checksOutput: h.checksOutput}
	if file, err := parse(code); err == nil && len(file.Stmts) > 0 && name(stmt) != "sh" {
		syntax.Walk(file, inner.visit)
		last := end(file.Stmts[len(file.Stmts)-1]).Offset()
		if inner.refusal != nil || slices.ContainsFunc(inner.insertions, func(in insertion) bool { return in.at < last && !strings.HasPrefix(in.text, " -e") }) {
			h.refusal = errors.New("a test cannot hold the code inside " + name(stmt) + " to the scenario's rules; write it in the step itself")
		}
	}
}

func (h *hardener) text(word *syntax.Word) string {
	return h.script[word.Pos().Offset():min(word.End().Offset(), uint(len(h.script)))]
}

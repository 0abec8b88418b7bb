package automate

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wicked-testing/wicked-testing/internal/plan"
)

// hardener adds calls to the helpers of support/steps.sh where `set -eo pipefail` differs from a scenario's rules.
// All other code stays as its author wrote it, so that the generated test can be read.
type hardener struct {
	// checksOutput makes printing $? a way to handle it.
	checksOutput bool
	insertions   []insertion
}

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

func harden(step plan.Step) (string, error) {
	script := join(step.Blocks)
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(script), "")
	if err != nil {
		return "", err
	}
	h := &hardener{checksOutput: step.ChecksOutput()}
	if len(file.Stmts) > 0 && expectsFailure(step) {
		h.markLast(file.Stmts)
	}
	syntax.Walk(file, h.visit)
	slices.SortStableFunc(h.insertions, func(a, b insertion) int { return cmp.Compare(a.at, b.at) })
	for _, in := range slices.Backward(h.insertions) {
		script = script[:in.at] + in.text + script[in.at:]
	}
	return script, nil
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
	case *syntax.Block:
		h.list(node.Stmts, true)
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

// list hardens statements. In a loop or a branch, `[ test ] && action` is a condition and not a check.
func (h *hardener) list(stmts []*syntax.Stmt, testsAreChecks bool) {
	for i, stmt := range stmts {
		chain, _ := stmt.Cmd.(*syntax.BinaryCmd)
		switch {
		case stmt.Background:
		case i+1 < len(stmts) && h.readsStatus(stmts[i+1]):
			h.insert(end(stmt), " && :")
		case stmt.Negated:
			var kinds string
			for _, stage := range stages(stmt) {
				kinds += map[bool]string{true: "g", false: "x"}[isSearch(stage)]
			}
			h.insert(end(stmt), `; wt_refuted %s "${PIPESTATUS[@]}"`, kinds)
		case chain != nil && (chain.Op == syntax.AndStmt || chain.Y.Negated) && (testsAreChecks || !isTest(chain.X)):
			h.insert(end(stmt), "; wt_check")
		}
	}
}

func (h *hardener) statement(stmt *syntax.Stmt) {
	if isTest(stmt) {
		syntax.Walk(stmt.Cmd, func(node syntax.Node) bool {
			substitution, ok := node.(*syntax.CmdSubst)
			if ok && !substitution.Backquotes {
				h.mayFindNothing(substitution.Stmts)
			}
			return !ok
		})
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
	return reads && (h.checksOutput || name(stmt) != "echo" && name(stmt) != "printf")
}

// end is where a statement's own line ends, before any here-document's body.
func end(stmt *syntax.Stmt) (at syntax.Pos) {
	if chain, ok := stmt.Cmd.(*syntax.BinaryCmd); ok {
		at = end(chain.Y)
	} else if stmt.Cmd != nil {
		at = stmt.Cmd.End()
	}
	for _, redirect := range stmt.Redirs {
		if redirect.Word.End().Offset() > at.Offset() {
			at = redirect.Word.End()
		}
	}
	return at
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

func stages(stmt *syntax.Stmt) []*syntax.Stmt {
	if pipe, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && isPipe(pipe) {
		return append(stages(pipe.X), stages(pipe.Y)...)
	}
	return []*syntax.Stmt{stmt}
}

func name(stmt *syntax.Stmt) string {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return path.Base(call.Args[0].Lit())
	}
	return ""
}

func isSearch(stmt *syntax.Stmt) bool {
	return slices.Contains([]string{"grep", "egrep", "fgrep", "rg"}, name(stmt))
}

func stopsEarly(search *syntax.Stmt) bool {
	return slices.ContainsFunc(search.Cmd.(*syntax.CallExpr).Args, func(arg *syntax.Word) bool {
		return strings.HasPrefix(arg.Lit(), "-") && strings.ContainsAny(arg.Lit(), "qml")
	})
}

func isTest(stmt *syntax.Stmt) bool {
	_, isClause := stmt.Cmd.(*syntax.TestClause)
	return isClause || name(stmt) == "[" || name(stmt) == "test"
}

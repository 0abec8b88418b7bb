package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// commandName is the name of a simple command, if it is a plain word.
func commandName(stmt *syntax.Stmt) string {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

// contains reports whether a node of type T under root satisfies match.
func contains[T syntax.Node](root syntax.Node, match func(T) bool) (found bool) {
	syntax.Walk(root, func(node syntax.Node) bool {
		if typed, ok := node.(T); ok && !found {
			found = match(typed)
		}
		return !found
	})
	return found
}

func mentions(root syntax.Node, parameter string) bool {
	return contains(root, func(p *syntax.ParamExp) bool { return p.Param != nil && p.Param.Value == parameter }) ||
		contains(root, func(a *syntax.ArithmCmd) bool { return namesVariable(a, parameter) }) ||
		contains(root, func(a *syntax.ArithmExp) bool { return namesVariable(a, parameter) })
}

func namesVariable(arithmetic syntax.Node, name string) bool {
	return contains(arithmetic, func(lit *syntax.Lit) bool { return lit.Value == name })
}

// head is the part of a statement that runs first, and so sees the status of the statement before.
func head(stmt *syntax.Stmt) syntax.Node {
	var first []*syntax.Stmt
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.AndStmt || cmd.Op == syntax.OrStmt {
			return head(cmd.X)
		}
		return stmt
	case *syntax.IfClause:
		first = cmd.Cond
	case *syntax.WhileClause:
		first = cmd.Cond
	case *syntax.Block:
		first = cmd.Stmts
	case *syntax.Subshell:
		first = cmd.Stmts
	case *syntax.CaseClause:
		return cmd.Word
	case *syntax.ForClause:
		return cmd.Loop
	case *syntax.FuncDecl:
	default:
		return stmt
	}
	if len(first) == 0 {
		return &syntax.Lit{}
	}
	return head(first[0])
}

func leaves(stmt *syntax.Stmt) bool {
	return commandName(stmt) == "exit" || commandName(stmt) == "return"
}

// mayLeaveEarly is true of a script that fails if it reaches its end, as after a loop that exits 0 on success.
func mayLeaveEarly(stmts []*syntax.Stmt) bool {
	final := stmts[len(stmts)-1]
	call, ok := final.Cmd.(*syntax.CallExpr)
	fails := slices.Contains([]string{"false", "fail", "die"}, commandName(final)) ||
		ok && leaves(final) && len(call.Args) == 2 && strings.Trim(call.Args[1].Lit(), "0") != ""
	return fails && !slices.ContainsFunc(stmts[:len(stmts)-1], func(stmt *syntax.Stmt) bool {
		return leaves(stmt) || commandName(stmt) == "exec" && len(stmt.Cmd.(*syntax.CallExpr).Args) > 1
	})
}

func isAndList(stmt *syntax.Stmt) bool {
	cmd, ok := stmt.Cmd.(*syntax.BinaryCmd)
	return ok && cmd.Op == syntax.AndStmt
}

func isCoprocess(stmt *syntax.Stmt) bool {
	_, ok := stmt.Cmd.(*syntax.CoprocClause)
	return ok
}

// isGuard reports whether `a && b` reads as `if a; then b; fi`: a is a test, or b steers or keeps count.
func isGuard(stmt *syntax.Stmt) bool {
	cmd := stmt.Cmd.(*syntax.BinaryCmd)
	return steers(cmd.Y) || assigns(cmd.Y) || isTest(cmd.X) && !isTest(cmd.Y)
}

func steers(stmt *syntax.Stmt) bool {
	return contains(stmt, func(s *syntax.Stmt) bool {
		return slices.Contains([]string{"break", "continue", "return", "exit"}, commandName(s))
	})
}

func assigns(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 0 || onlyCounts(stmt)
}

func isTest(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	case *syntax.BinaryCmd:
		return isTest(cmd.X) && isTest(cmd.Y)
	}
	return commandName(stmt) == "[" || commandName(stmt) == "test"
}

// endsInGuard reports whether a statement's status may be that of a guard that was false in a loop's last round.
// A retry loop that never reached its `break` is not one of those.
func endsInGuard(stmt *syntax.Stmt) bool {
	hasGuard := func(body []*syntax.Stmt) bool {
		return len(body) > 0 && contains(body[len(body)-1], func(s *syntax.Stmt) bool {
			return isAndList(s) && isGuard(s) && !contains(s, func(s *syntax.Stmt) bool { return commandName(s) == "break" })
		})
	}
	return contains(stmt, func(loop *syntax.ForClause) bool { return hasGuard(loop.Do) }) ||
		contains(stmt, func(loop *syntax.WhileClause) bool { return hasGuard(loop.Do) })
}

// onlyCounts is true of `((n++))` and the like, whose status is the old value and no verdict.
func onlyCounts(stmt *syntax.Stmt) bool {
	var expression syntax.ArithmExpr
	switch cmd := stmt.Cmd.(type) {
	case *syntax.ArithmCmd:
		expression = cmd.X
	case *syntax.LetClause:
		expression = cmd.Exprs[len(cmd.Exprs)-1]
	}
	switch e := expression.(type) {
	case *syntax.UnaryArithm:
		return e.Op == syntax.Inc || e.Op == syntax.Dec
	case *syntax.BinaryArithm:
		return e.Op == syntax.Assgn || e.Op == syntax.AddAssgn || e.Op == syntax.SubAssgn
	}
	return false
}

// escapesOldErrexit is true of what bash 3.2 does not apply set -e to.
func escapesOldErrexit(stmt *syntax.Stmt) bool {
	switch stmt.Cmd.(type) {
	case *syntax.Subshell, *syntax.TestClause, *syntax.ArithmCmd:
		return true
	}
	return len(pipelineCommands(stmt)) > 1
}

func pipelineCommands(stmt *syntax.Stmt) []*syntax.Stmt {
	if cmd, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && (cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll) {
		return append(pipelineCommands(cmd.X), pipelineCommands(cmd.Y)...)
	}
	return []*syntax.Stmt{stmt}
}

// isSearch is true of a program whose status 1 is the answer "no", and whose higher ones are errors.
func isSearch(stmt *syntax.Stmt) bool {
	return slices.Contains([]string{"grep", "egrep", "fgrep", "zgrep", "rg", "pgrep", "diff", "cmp"}, path.Base(commandName(stmt)))
}

func endsInSearch(stmts []*syntax.Stmt) bool {
	return len(stmts) == 1 && slices.ContainsFunc(pipelineCommands(stmts[0]), isLookup)
}

func isLookup(stmt *syntax.Stmt) bool {
	return isSearch(stmt) || slices.Contains([]string{"command", "which", "type", "lsof"}, commandName(stmt))
}

// searchKinds is the first argument of __wt_negated.
func searchKinds(stmt *syntax.Stmt) string {
	var kinds strings.Builder
	for _, command := range pipelineCommands(stmt) {
		if isSearch(command) {
			kinds.WriteByte('g')
		} else {
			kinds.WriteByte('x')
		}
	}
	return kinds.String()
}

// LeavesJob reports whether a script starts a background process and waits for none.
func LeavesJob(script string) bool {
	file, err := source{text: script}.parse()
	return err == nil && contains(file, func(stmt *syntax.Stmt) bool { return stmt.Background }) &&
		!contains(file, func(stmt *syntax.Stmt) bool { return commandName(stmt) == "wait" })
}

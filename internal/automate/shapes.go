package automate

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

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
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() != "" {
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

// isGuard reports whether `a && b` is meant as a condition, as it is inside a loop, a branch or a function.
func isGuard(chain *syntax.BinaryCmd) bool {
	return isTest(chain.X) || slices.Contains([]string{"break", "continue", "return", "exit"}, name(chain.Y))
}

// isRetryLoop reports whether a loop ends in `cmd && break`, so that its status says whether cmd ever succeeded.
func isRetryLoop(stmt *syntax.Stmt) bool {
	var body []*syntax.Stmt
	switch loop := stmt.Cmd.(type) {
	case *syntax.ForClause:
		body = loop.Do
	case *syntax.WhileClause:
		body = loop.Do
	}
	if len(body) == 0 {
		return false
	}
	chain, ok := body[len(body)-1].Cmd.(*syntax.BinaryCmd)
	return ok && chain.Op == syntax.AndStmt && name(chain.Y) == "break"
}

func isCounter(stmt *syntax.Stmt) bool {
	if cmd, ok := stmt.Cmd.(*syntax.ArithmCmd); ok {
		step, ok := cmd.X.(*syntax.UnaryArithm)
		return ok && (step.Op == syntax.Inc || step.Op == syntax.Dec)
	}
	return false
}

// mayLeaveEarly reports whether a script can end well before its last statement. After a retry loop, that statement is a failure.
func mayLeaveEarly(file *syntax.File) (leaves bool) {
	last := file.Stmts[len(file.Stmts)-1]
	mayLeave := func(stmt *syntax.Stmt) bool {
		return stmt != last && slices.Contains([]string{"exit", "exec", "return", "source", "."}, name(stmt))
	}
	if slices.ContainsFunc(file.Stmts, mayLeave) {
		return true
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if stmt, ok := node.(*syntax.Stmt); ok {
			leaves = leaves || mayLeave(stmt)
		}
		return true
	})
	call, _ := last.Cmd.(*syntax.CallExpr)
	return leaves && name(last) != "false" && (name(last) != "exit" || len(call.Args) < 2 || call.Args[1].Lit() == "0")
}

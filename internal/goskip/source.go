package goskip

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
)

const deepestHelper = 3

// source is a package's test code.
type source struct {
	facts
	// functions has more than one body for a name that files with different build tags declare.
	functions map[string][]*ast.BlockStmt
}

// skips reports whether a body cannot end without calling Skip.
func (s source) skips(body *ast.BlockStmt, depth int) bool {
	// empty is the variable that the statement before has read from an unset one.
	empty := ""
	for _, statement := range body.List {
		switch statement := statement.(type) {
		case *ast.ExprStmt:
			if s.callSkips(statement.X, depth) {
				return true
			}
		case *ast.AssignStmt:
			if s.callSkips(statement.Rhs[0], depth) {
				return true
			}
		case *ast.IfStmt:
			if statement.Init != nil {
				empty = s.emptied(statement.Init)
			}
			if s.holds(statement.Cond, empty) && s.skips(statement.Body, depth) {
				return true
			}
		}
		if mayRunOrLeave(statement) {
			return false
		}
		empty = s.emptied(statement)
	}
	return false
}

func (s source) callSkips(expression ast.Expr, depth int) bool {
	call, ok := expression.(*ast.CallExpr)
	if !ok {
		return false
	}
	switch callee := call.Fun.(type) {
	case *ast.SelectorExpr:
		return slices.Contains([]string{"t", "tb", "f"}, name(callee.X)) && slices.Contains([]string{"Skip", "Skipf", "SkipNow"}, callee.Sel.Name)
	case *ast.Ident:
		bodies := s.functions[callee.Name]
		return depth < deepestHelper && len(bodies) == 1 && s.skips(bodies[0], depth+1)
	}
	return false
}

// holds is true only of a condition that is known to be.
func (s source) holds(condition ast.Expr, empty string) bool {
	binary, ok := condition.(*ast.BinaryExpr)
	if !ok {
		text := name(condition)
		return text == "true" || s.short && text == "testing.Short()"
	}
	if binary.Op == token.LOR {
		return s.holds(binary.X, empty) || s.holds(binary.Y, empty)
	}
	text, isText := literal(binary.Y)
	isEmpty := s.readsUnset(binary.X) || empty != "" && name(binary.X) == empty
	return isText && isEmpty && (binary.Op == token.EQL && text == "" || binary.Op == token.NEQ && text != "")
}

// emptied names the variable of `v := os.Getenv("UNSET")`.
func (s source) emptied(statement ast.Stmt) string {
	if assignment, ok := statement.(*ast.AssignStmt); ok && s.readsUnset(assignment.Rhs[0]) {
		return name(assignment.Lhs[0])
	}
	return ""
}

func (s source) readsUnset(expression ast.Expr) bool {
	call, ok := expression.(*ast.CallExpr)
	if !ok || s.unset == nil || len(call.Args) != 1 || name(call.Fun) != "os.Getenv" {
		return false
	}
	variable, isText := literal(call.Args[0])
	return isText && s.unset(variable)
}

func literal(expression ast.Expr) (string, bool) {
	basic, ok := expression.(*ast.BasicLit)
	if !ok {
		return "", false
	}
	text, err := strconv.Unquote(basic.Value)
	return text, err == nil
}

// mayRunOrLeave is true of a statement that may start a subtest, or keep the next one from running.
func mayRunOrLeave(statement ast.Stmt) bool {
	for node := range ast.Preorder(statement) {
		switch node := node.(type) {
		case *ast.ReturnStmt, *ast.BranchStmt:
			return true
		case *ast.SelectorExpr:
			if node.Sel.Name == "Run" {
				return true
			}
		}
	}
	return false
}

// name spells out `a`, `a.b` and `a.b()`, and gives "" for anything else.
func name(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return name(e.X) + "." + e.Sel.Name
	case *ast.CallExpr:
		return name(e.Fun) + "()"
	}
	return ""
}

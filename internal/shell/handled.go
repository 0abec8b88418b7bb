package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// handles reports whether stmt deals with the status of the statement before it.
// To print the status, or to store it only to print it, counts only if an assertion reads what was printed.
func (in *instrumenter) handles(stmt *syntax.Stmt) bool {
	first := head(stmt)
	if !mentions(first, "?") && !mentions(first, "PIPESTATUS") {
		return false
	}
	reader, ok := first.(*syntax.Stmt)
	if !ok {
		return true
	}
	if names := assignedNames(reader); len(names) > 0 {
		return slices.ContainsFunc(names, in.isUsed)
	}
	return !in.printsUnseen(reader)
}

// assignedNames are the variables of a statement that does nothing but assign.
func assignedNames(stmt *syntax.Stmt) (names []string) {
	var assignments []*syntax.Assign
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		if len(cmd.Args) == 0 {
			assignments = cmd.Assigns
		}
	case *syntax.DeclClause:
		if cmd.Variant.Value != "export" {
			assignments = cmd.Args
		}
	}
	for _, assignment := range assignments {
		if assignment.Name != nil {
			names = append(names, assignment.Name.Value)
		}
	}
	return names
}

// isUsed is false of a variable that the script only prints where no assertion looks.
// One that it does not read at all may be meant for a later step.
func (in *instrumenter) isUsed(name string) bool {
	var printed, used bool
	syntax.Walk(in.file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			if in.printsUnseen(node) {
				printed = printed || mentions(node, name)
				return false
			}
		case *syntax.ParamExp, *syntax.ArithmCmd, *syntax.ArithmExp:
			used = used || mentions(node, name)
		case *syntax.BinaryCmd:
			used = used || node.Op == syntax.Pipe && mentions(node, name) && commandName(node.Y) != "tee"
		}
		return !used
	})
	return used || !printed || in.script.UsedLater != nil && in.script.UsedLater(name)
}

// printsUnseen reports whether stmt only prints, and no assertion reads the result.
func (in *instrumenter) printsUnseen(stmt *syntax.Stmt) bool {
	commands := pipelineCommands(stmt)
	if !slices.Contains([]string{"echo", "printf", ":", "true"}, commandName(commands[0])) {
		return false
	}
	for _, next := range commands[1:] {
		if commandName(next) != "tee" && commandName(next) != "cat" {
			return false
		}
	}
	for _, redirect := range stmt.Redirs {
		switch toStdout := redirect.N == nil || redirect.N.Value == "1"; {
		case !toStdout:
		case redirect.Word.Lit() == "2" || redirect.Word.Lit() == "/dev/stderr":
			return !in.script.AssertsStderr
		default:
			// A file keeps the status for a later check.
			return redirect.Word.Lit() == "/dev/null"
		}
	}
	return !in.script.AssertsStdout
}

package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// call instruments a simple command.
func (in *instrumenter) call(stmt *syntax.Stmt, call *syntax.CallExpr, at place) {
	if sub := loneSubstitution(call); sub != nil {
		// The assignment has the substitution's status, so no site needs to answer for it.
		in.substitution(sub.Stmts, at, "''", 0, sub.Backquotes)
		return
	}
	var code *syntax.Word
	name := commandName(stmt)
	switch {
	case name == "kill" || name == "wait" || name == "disown" || setsReservedTrap(call):
		in.replace(call.Args[0], "__wt_"+name)
	case name == "exit" && !at.forked && !at.inFunction && !in.traits.trapsExit:
		// The script is sourced, so this ends it and keeps the shell with its jobs.
		in.replace(call.Args[0], "return")
	case name == "exec" && len(call.Args) > 1 && !at.forked && !at.handled:
		from, _ := extent(stmt)
		in.insert(from, "%s && ", quiet("__wt_leave 0"))
	case name == "eval" && len(call.Args) == 2:
		code = in.codeWord(call.Args[1], at, at, "")
	case !at.handled:
		code = in.childShell(stmt, call, at)
	}
	for _, assignment := range call.Assigns {
		in.substitutions(assignment, at, false)
	}
	for _, word := range call.Args {
		if word != code {
			in.substitutions(word, at, name == "[" || name == "test")
		}
	}
}

// loneSubstitution is the substitution of `name=$(...)`.
func loneSubstitution(call *syntax.CallExpr) *syntax.CmdSubst {
	if len(call.Args) > 0 || len(call.Assigns) != 1 || call.Assigns[0].Value == nil {
		return nil
	}
	parts := call.Assigns[0].Value.Parts
	if len(parts) == 1 {
		if quoted, ok := parts[0].(*syntax.DblQuoted); ok {
			parts = quoted.Parts
		}
	}
	if len(parts) != 1 {
		return nil
	}
	sub, _ := parts[0].(*syntax.CmdSubst)
	return sub
}

func setsReservedTrap(call *syntax.CallExpr) bool {
	if len(call.Args) < 2 || call.Args[0].Lit() != "trap" || call.Args[1].Lit() == "-p" {
		return false
	}
	return slices.ContainsFunc(call.Args[1:], func(word *syntax.Word) bool {
		return slices.Contains([]string{"0", "EXIT", "ERR"}, strings.ToUpper(word.Lit()))
	})
}

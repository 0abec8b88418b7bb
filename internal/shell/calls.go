package shell

import (
	"path"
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
	name := commandName(stmt)
	switch {
	case name == "kill" || name == "wait" || setsReservedTrap(call):
		in.replace(call.Args[0], "__wt_"+name)
	case name == "exit" && !at.forked && !at.inFunction && !in.traits.trapsExit:
		// The script is sourced, so this ends it and keeps the shell with its jobs.
		in.replace(call.Args[0], "return")
	case name == "exec" && len(call.Args) > 1 && !at.forked && !at.handled:
		from, _ := extent(stmt)
		in.insert(from, "%s && ", quiet("__wt_leave 0"))
	case name == "eval" && len(call.Args) == 2:
		in.literal(call.Args[1], at, "")
	case !at.handled:
		in.childShell(call, at)
	}
	in.substitutions(call, at, name == "[" || name == "test")
}

// childShell checks the literal of `bash -c` as a block is checked, and stops that of `sh -c` at a failure.
func (in *instrumenter) childShell(call *syntax.CallExpr, at place) {
	args := call.Args
	if len(args) > 2 && args[0].Lit() == "timeout" {
		args = args[2:]
	}
	if len(args) < 3 || args[1].Lit() != "-c" {
		return
	}
	switch path.Base(args[0].Lit()) {
	case "bash":
		in.literal(args[2], at.fork(), `"__wt_dir=$__wt_quoted_dir __wt_turn=$__wt_turn __wt_top=$__wt_top; . $__wt_quoted_dir/helpers.sh; __wt_strict $__wt_flags; "`)
	case "sh":
		if text, ok := literalText(args[2]); ok && !strings.Contains(text, "$?") {
			in.insert(args[2].Pos().Offset(), `"case $__wt_flags in *e*) set -e;; esac; "`)
		}
	}
}

// literal instruments a word that holds code, and puts opening before it.
func (in *instrumenter) literal(word *syntax.Word, at place, opening string) {
	text, ok := literalText(word)
	if !ok {
		return
	}
	inner := instrumenter{source: source{text, []part{{1, in.line(word.Pos())}}}, compilation: in.compilation}
	file, err := inner.parse()
	if err != nil || len(file.Stmts) == 0 {
		return
	}
	outer := in.file
	in.file = &syntax.File{Stmts: slices.Concat(outer.Stmts, file.Stmts)}
	inner.list(file.Stmts, at)
	in.file = outer
	in.replace(word, opening+quote(inner.apply(inner.edits)))
}

// literalText is the text of a quoted word in which nothing expands.
func literalText(word *syntax.Word) (string, bool) {
	if len(word.Parts) != 1 {
		return "", false
	}
	switch quoted := word.Parts[0].(type) {
	case *syntax.SglQuoted:
		return quoted.Value, !quoted.Dollar
	case *syntax.DblQuoted:
		text := (&syntax.Word{Parts: quoted.Parts}).Lit()
		return text, text != "" && !strings.Contains(text, `\`)
	}
	return "", false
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

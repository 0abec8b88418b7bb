package shell

import (
	"fmt"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
)

// A redirection that cannot be opened gives status 1 without running its command, and so could pass for
// the failure that a step expects of that command.

// witnessRedirects ends a last command's redirections with one of ours, whose file shows that bash got past the others.
func (in *instrumenter) witnessRedirects(stmt *syntax.Stmt, at place) {
	if !in.script.ExpectsFailure || !at.last || at.handled || !slices.ContainsFunc(stmt.Redirs, opensFile) {
		return
	}
	// With these, the redirection itself is what is being tried.
	if _, defines := stmt.Cmd.(*syntax.FuncDecl); defines || stmt.Cmd == nil ||
		slices.Contains([]string{"exec", "echo", "printf", ":", "true", "cat"}, commandName(stmt)) {
		return
	}
	owner := &(*in.sites)[at.owner]
	witness := fmt.Sprintf("opened.%d.%d", at.owner, len(owner.witnesses))
	owner.witnesses = append(owner.witnesses, witness)
	_, end := extent(stmt)
	in.insert(end, ` 19>|"$__wt_dir/%s" 19>&-`, witness)
}

func opensFile(redirect *syntax.Redirect) bool {
	opening := []syntax.RedirOperator{syntax.RdrIn, syntax.RdrOut, syntax.AppOut, syntax.RdrInOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll}
	return slices.Contains(opening, redirect.Op) && redirect.Word.Lit() != "/dev/null"
}

// neverRan reports whether a redirection kept a command of the site from running.
func (s *Session) neverRan(at site) bool {
	return slices.ContainsFunc(at.witnesses, func(name string) bool { return !diskfile.Exists(s.path(name)) })
}

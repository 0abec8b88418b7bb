package shell

import (
	"fmt"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
)

// A redirection that cannot be opened gives status 1 without running its command, and so could pass for
// the failure that a step, or a `!`, expects of that command.

// witnessRedirects is for a last command. The session looks for its witness once the script has failed.
func (in *instrumenter) witnessRedirects(stmt *syntax.Stmt, at place) {
	if in.script.ExpectsFailure && at.last && !at.handled && dependsOnRedirects(stmt) {
		owner := &(*in.sites)[at.owner]
		witness := fmt.Sprintf("opened.%d.%d", at.owner, len(owner.witnesses))
		owner.witnesses = append(owner.witnesses, witness)
		in.addWitness(stmt, witness)
	}
}

// witnessNegated is for `! command`, and returns the check that must follow it, if any.
func (in *instrumenter) witnessNegated(stmt *syntax.Stmt) string {
	if !stmt.Negated {
		return ""
	}
	commands := pipelineCommands(stmt)
	last := commands[len(commands)-1]
	if !dependsOnRedirects(last) {
		return ""
	}
	witness := fmt.Sprintf("opened.%d", in.newSite(stmt, false))
	in.addWitness(last, witness)
	return "; " + quiet("__wt_opened %s", witness)
}

// addWitness ends a command's redirections with one of ours, whose empty file shows that bash got past the others.
func (in *instrumenter) addWitness(stmt *syntax.Stmt, witness string) {
	_, end := extent(stmt)
	in.insert(end, ` 19>|"$__wt_dir/%s" 19>&-`, witness)
}

// dependsOnRedirects is false of a command with which the redirection itself is what is being tried.
func dependsOnRedirects(stmt *syntax.Stmt) bool {
	_, defines := stmt.Cmd.(*syntax.FuncDecl)
	return slices.ContainsFunc(stmt.Redirs, opensFile) && !defines && stmt.Cmd != nil &&
		!slices.Contains([]string{"exec", "echo", "printf", ":", "true", "cat"}, commandName(stmt))
}

func opensFile(redirect *syntax.Redirect) bool {
	opening := []syntax.RedirOperator{syntax.RdrIn, syntax.RdrOut, syntax.AppOut, syntax.RdrInOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll}
	return slices.Contains(opening, redirect.Op) && redirect.Word.Lit() != "/dev/null"
}

// neverRan reports whether a redirection kept a command of the site from running.
func (s *Session) neverRan(at site) bool {
	return slices.ContainsFunc(at.witnesses, func(name string) bool { return !diskfile.Exists(s.path(name)) })
}

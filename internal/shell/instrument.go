package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const maxCommandLength = 400

// instrumenter splices calls to helpers.sh into a script, and never adds a line.
// Real `set -e` does the stopping, so bash itself decides which failures the author has handled.
type instrumenter struct {
	source
	*compilation
	edits []edit
	// holes are the expansions of the enclosing script that this one's text has placeholders for.
	holes []hole
}

// compilation is what a script shares with the literals of eval and `bash -c` inside it.
type compilation struct {
	script Script
	sites  *[]site
	file   *syntax.File
	traits traits
	// holeCount keeps placeholders apart.
	holeCount int
}

// place is where a statement stands.
type place struct {
	// handled is set where the author deals with the status, as in a condition.
	handled bool
	last    bool
	// nested is set in a loop or a function, where `a && b` is often a guard.
	nested     bool
	inFunction bool
	// forked is set where `exit` does not end the main shell.
	forked bool
	// tested is set in a substitution whose text is tested or looped over.
	tested bool
	// owner is the site of the enclosing statement.
	owner int
	// lasting is set in the redirections of `exec`, which outlive it.
	lasting bool
}

func (p place) notLast() place   { p.last = false; return p }
func (p place) condition() place { p.handled, p.last = true, false; return p }
func (p place) fork() place      { p.forked = true; return p }

func (in *instrumenter) insert(at uint, format string, args ...any) {
	in.edits = append(in.edits, edit{at, at, fmt.Sprintf(format, args...)})
}

func (in *instrumenter) replace(node syntax.Node, text string) {
	in.edits = append(in.edits, edit{node.Pos().Offset(), node.End().Offset(), text})
}

// quiet keeps a helper out of the trace of `set -x`.
func quiet(format string, args ...any) string {
	return "{ " + fmt.Sprintf(format, args...) + "; } 2>/dev/null"
}

func (in *instrumenter) newSite(stmt *syntax.Stmt, last bool) int {
	_, to := extent(stmt)
	command := in.written(in.text[min(stmt.Pos().Offset(), to):to])
	*in.sites = append(*in.sites, site{line: in.line(stmt.Pos()), command: command[:min(len(command), maxCommandLength)], last: last})
	return len(*in.sites) - 1
}

// mark makes stmt the current site, and keeps $? and $_ as they were.
func (in *instrumenter) mark(stmt *syntax.Stmt, at place) int {
	id := in.newSite(stmt, at.last && !isAndList(stmt))
	if !mentions(head(stmt), "PIPESTATUS") {
		top := fmt.Sprint(id)
		if at.inFunction {
			top = "''"
		}
		in.insert(stmt.Pos().Offset(), "%s; ", quiet(`__wt_at %d %s "$_" && : "$_"`, id, top))
	}
	return id
}

// steps instruments the script's own statements. After an error in an expansion, such as $((1/0)),
// bash goes on with the next line even under set -e, so each line checks the one before.
func (in *instrumenter) steps(stmts []*syntax.Stmt, at place) {
	for i, stmt := range stmts {
		if i > 0 && !in.handles(stmt) && !mentions(head(stmt), "PIPESTATUS") && !endsInGuard(stmts[i-1]) {
			in.insert(stmt.Pos().Offset(), "%s; ", quiet(`__wt_check "$_"`))
		}
		if i == len(stmts)-1 && !mayLeaveEarly(stmts) && !mentions(head(stmt), "PIPESTATUS") {
			in.traits.finalSite = len(*in.sites)
		}
		in.member(stmts, i, at)
	}
}

func (in *instrumenter) list(stmts []*syntax.Stmt, at place) {
	for i := range stmts {
		in.member(stmts, i, at)
	}
}

func (in *instrumenter) member(stmts []*syntax.Stmt, i int, at place) {
	stmt := stmts[i]
	isFinal := i == len(stmts)-1
	at.last = at.last && (isFinal || leaves(stmt)) || leaves(stmt) && at.inFunction
	if at.handled {
		in.statement(stmt, at)
		return
	}
	at.owner = in.mark(stmt, at)
	_, end := extent(stmt)
	switch {
	case stmt.Background:
		in.background(stmt, at)
	case !isFinal && in.handles(stmts[i+1]):
		in.statement(stmt, at.condition())
		// Unlike `:`, an empty case leaves PIPESTATUS alone.
		in.insert(end, " && case 0 in 1) ;; esac")
	default:
		in.checked(stmt, at, end)
	}
}

func (in *instrumenter) background(stmt *syntax.Stmt, at place) {
	at.last, at.forked = false, true
	switch cmd := stmt.Cmd.(type) {
	case *syntax.Subshell:
		in.list(cmd.Stmts, at)
	case *syntax.Block:
		in.list(cmd.Stmts, at)
	case *syntax.CallExpr:
		in.childShell(stmt, cmd, at)
	}
	in.insert(stmt.Semicolon.Offset()+1, " %s;", in.noteJob(at))
}

func (in *instrumenter) noteJob(at place) string {
	keepsTrap := "''"
	if in.traits.trapsExit {
		keepsTrap = "1"
	}
	return quiet("__wt_job %d %s", at.owner, keepsTrap)
}

// checked instruments a statement that must not fail, and adds what set -e lacks.
func (in *instrumenter) checked(stmt *syntax.Stmt, at place, end uint) {
	first := len(in.edits)
	opened := in.witnessNegated(stmt)
	in.statement(stmt, at)
	switch {
	case stmt.Negated:
		in.insert(end, "; %s%s", quiet(`__wt_negated %s "${PIPESTATUS[@]}"`, searchKinds(stmt)), opened)
	case answer(stmt, at) != "":
		in.insert(end, "%s", answer(stmt, at))
	case isCoprocess(stmt):
		in.insert(end, "; %s", in.noteJob(at))
	case onlyCounts(stmt):
		in.insert(end, " || :")
	case isAndList(stmt) && (!at.nested || !isGuard(stmt)) || escapesOldErrexit(stmt):
		in.insert(end, "; %s", quiet(`__wt_check "$_"`))
	}
	if in.inserted(first, "__wt_substitution %d ", at.owner) > 0 {
		readers := in.inserted(first, "__wt_reader %d ", at.owner)
		in.insert(end, "; %s", quiet(`__wt_substituted %d %d %d "$_"`, at.owner, in.newSite(stmt, false), readers))
	}
}

// inserted counts the edits from firstEdit on that hold a helper's call.
func (in *instrumenter) inserted(firstEdit int, call string, owner int) (count int) {
	call = fmt.Sprintf(call, owner)
	for _, e := range in.edits[firstEdit:] {
		count += strings.Count(e.text, call)
	}
	return count
}

func (in *instrumenter) statement(stmt *syntax.Stmt, at place) {
	if stmt.Negated {
		at = at.condition()
	}
	at.lasting = commandName(stmt) == "exec"
	for _, redirect := range stmt.Redirs {
		if at.handled || redirect != scriptOnStdin(stmt) {
			in.substitutions(redirect, at, false)
		}
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		in.call(stmt, cmd, at)
	case *syntax.BinaryCmd:
		in.binary(stmt, cmd, at)
	case *syntax.TestClause:
		in.substitutions(cmd, at, true)
	case *syntax.DeclClause, *syntax.ArithmCmd, *syntax.LetClause:
		in.substitutions(cmd, at, false)
	default:
		in.compound(cmd, at)
	}
	in.witnessRedirects(stmt, at)
}

func (in *instrumenter) compound(cmd syntax.Command, at place) {
	body := at.notLast()
	body.nested = true
	switch cmd := cmd.(type) {
	case *syntax.Block:
		in.list(cmd.Stmts, at)
	case *syntax.Subshell:
		in.list(cmd.Stmts, at.fork())
	case *syntax.IfClause:
		for clause := cmd; clause != nil; clause = clause.Else {
			in.list(clause.Cond, at.condition())
			in.list(clause.Then, at)
		}
	case *syntax.WhileClause:
		in.list(cmd.Cond, at.condition())
		in.list(cmd.Do, body)
	case *syntax.ForClause:
		in.substitutions(cmd.Loop, at, true)
		in.list(cmd.Do, body)
	case *syntax.CaseClause:
		in.substitutions(cmd.Word, at, true)
		for _, item := range cmd.Items {
			in.list(item.Stmts, at)
		}
	case *syntax.FuncDecl:
		in.compound(cmd.Body.Cmd, place{last: true, nested: true, inFunction: true})
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			in.statement(cmd.Stmt, at)
		}
	}
}

func (in *instrumenter) binary(stmt *syntax.Stmt, cmd *syntax.BinaryCmd, at place) {
	switch cmd.Op {
	case syntax.AndStmt:
		left := at.notLast()
		left.handled = at.handled || at.nested && isGuard(stmt)
		in.leftOperand(cmd.X, left)
		if _, end := extent(cmd.X); !left.handled {
			// Before &&, set -e would be off inside a function or a group. On its own, the operand is checked throughout.
			in.insert(end, "; %s", quiet(`__wt_check "$_"`))
		}
		in.rightOperand(cmd.Y, at)
	case syntax.OrStmt:
		in.leftOperand(cmd.X, at.condition())
		in.rightOperand(cmd.Y, at)
	default:
		in.pipeline(stmt, at)
	}
}

// leftOperand lets `export X=$(cmd) || handler` see cmd fail.
func (in *instrumenter) leftOperand(stmt *syntax.Stmt, at place) {
	from, to := extent(stmt)
	_, declares := stmt.Cmd.(*syntax.DeclClause)
	switch {
	case stmt.Negated && !at.handled:
		in.checked(stmt, at, to)
		return
	case !declares || stmt.Negated:
		in.statement(stmt, at)
		return
	}
	at.handled, at.owner = false, in.newSite(stmt, false)
	in.insert(from, "{ ")
	in.checked(stmt, at, to)
	in.insert(to, "; }")
}

// rightOperand has a site of its own, since only it can be the step's last command.
func (in *instrumenter) rightOperand(stmt *syntax.Stmt, at place) {
	if at.handled {
		in.statement(stmt, at)
		return
	}
	_, end := extent(stmt)
	in.insert(stmt.Pos().Offset(), "{ ")
	at.last = at.last || leaves(stmt) && at.inFunction
	at.owner = in.mark(stmt, at)
	in.checked(stmt, at, end)
	in.insert(end, "; }")
}

// pipeline wraps each command, so that a reader drains its input and a writer that was cut off is forgiven.
func (in *instrumenter) pipeline(stmt *syntax.Stmt, at place) {
	commands := pipelineCommands(stmt)
	if in.traits.lastPipe || mentions(stmt, "PIPESTATUS") || commandName(commands[0]) == "jobs" {
		return
	}
	reads := "''"
	for i, command := range commands {
		writes := "''"
		if i < len(commands)-1 {
			writes = fmt.Sprint(in.newSite(command, false))
		}
		from, _ := extent(command)
		// The code that a step expects is its last command's. Only tee is taken to pass a writer's on.
		early := "''"
		if at.last && !at.handled && slices.ContainsFunc(commands[i+1:], func(s *syntax.Stmt) bool { return commandName(s) != "tee" }) {
			early = "1"
		}
		in.insert(from, " ( %s; ", quiet("__wt_piped %s %s %s && :", reads, writes, early))
		reads = writes
	}
	// All are opened first, since a writer of code adds to its reader.
	for i, command := range commands {
		_, to := extent(command)
		if at.handled || i == len(commands)-1 || !in.pipedCode(command, commands[i+1], at.fork()) {
			in.statement(command, at.fork())
		}
		in.insert(to, "%s )", answer(command, at))
	}
}

// substitutions instruments each $(...) and <(...) under node. Where their text is tested or looped over,
// a search that finds nothing has given an answer and has not failed.
func (in *instrumenter) substitutions(node syntax.Node, at place, tested bool) {
	const brokenPipe = 141
	at = at.notLast()
	syntax.Walk(node, func(node syntax.Node) bool {
		switch sub := node.(type) {
		case *syntax.CmdSubst:
			harmless := 0
			if at.tested = tested; tested && sub.Backquotes && endsInSearch(sub.Stmts) {
				harmless = 1
			}
			in.substitution(sub.Stmts, at, fmt.Sprint(at.owner), harmless, sub.Backquotes)
		case *syntax.ProcSubst:
			at.tested = true
			if sub.Op == syntax.CmdOut && len(sub.Stmts) > 0 && !at.handled && !at.lasting {
				in.insert(sub.Stmts[0].Pos().Offset(), "%s; ", quiet("__wt_reader %d && :", at.owner))
			}
			in.substitution(sub.Stmts, at, fmt.Sprint(at.owner), brokenPipe, false)
		default:
			return true
		}
		return false
	})
}

// substitution leaves the inside of backquotes as it is, since their escapes shift the offsets.
func (in *instrumenter) substitution(stmts []*syntax.Stmt, at place, owner string, harmless int, backquotes bool) {
	readsFile := len(stmts) == 1 && stmts[0].Cmd == nil
	if len(stmts) == 0 || readsFile || mentions(head(stmts[0]), "PIPESTATUS") {
		return
	}
	if !at.handled {
		in.insert(stmts[0].Pos().Offset(), "%s; ", quiet("__wt_substitution %s %d && :", owner, harmless))
	}
	if !backquotes {
		in.list(stmts, at.fork())
	}
}

// answer is what follows a search that may find nothing.
func answer(stmt *syntax.Stmt, at place) string {
	if at.tested && !at.handled && isLookup(stmt) {
		return " || " + quiet("__wt_answered")
	}
	return ""
}

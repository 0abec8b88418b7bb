package shell

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// traits are what the session must know of a script as a whole.
type traits struct {
	// changesState is false only where no variable, function, option or directory can change.
	changesState bool
	trapsExit    bool
	// killsByName is set if it may kill a process without our seeing which.
	killsByName bool
	// endsJobs is set if it may kill or wait for a background process.
	endsJobs         bool
	exportsFunctions bool
	lastPipe         bool
	// finalSite is the statement that a script must reach to have run in full; 0 if it may leave early.
	finalSite int
}

// exportHelpers lets an exported function, which calls them, run in a child shell.
const exportHelpers = `export __wt_dir __wt_quoted_dir; export -f $(compgen -A function __wt_); `

// compile instruments a script, and adds its sites to the session's.
func compile(script Script, sites *[]site) (string, traits, error) {
	in := instrumenter{source: joinBlocks(script.Blocks), compilation: &compilation{script: script, sites: sites}}
	if script.Lenient {
		return in.text, traits{changesState: true}, nil
	}
	file, err := in.parse()
	if err != nil {
		return "", traits{}, in.syntaxError(err)
	}
	in.file, in.traits = file, traitsOf(file)
	in.steps(file.Stmts, place{last: true})
	code := in.apply(in.edits)
	if in.traits.exportsFunctions {
		code = exportHelpers + code
	}
	return code, in.traits, nil
}

// syntaxError is a block that cannot be parsed. It is not run, since it could not be checked.
type syntaxError struct {
	line   int
	reason string
}

func (e *syntaxError) Error() string { return "syntax error: " + e.reason }

func (s source) syntaxError(err error) error {
	if parse, ok := errors.AsType[syntax.ParseError](err); ok {
		return &syntaxError{s.line(parse.Pos), parse.Text}
	}
	if lang, ok := errors.AsType[syntax.LangError](err); ok {
		return &syntaxError{s.line(lang.Pos), lang.Feature + " is not bash"}
	}
	return &syntaxError{s.parts[0].line, err.Error()}
}

func traitsOf(file *syntax.File) (t traits) {
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			t.noteCall(node)
		case *syntax.DeclClause:
			t.changesState = true
			t.exportsFunctions = t.exportsFunctions || contains(node, func(flag *syntax.Lit) bool {
				return slices.Contains([]string{"-f", "-fx", "-xf"}, flag.Value)
			})
		case *syntax.ParamExp:
			t.changesState = t.changesState || node.Exp != nil
		case *syntax.FuncDecl, *syntax.ForClause, *syntax.ArithmCmd, *syntax.ArithmExp, *syntax.LetClause:
			t.changesState = true
		}
		return true
	})
	return t
}

func (t *traits) noteCall(call *syntax.CallExpr) {
	if len(call.Args) == 0 {
		t.changesState = true
		return
	}
	name := call.Args[0].Lit()
	isPlain := strings.Contains(name, "/") || slices.Contains([]string{"echo", "test", "[", "true", "cat", "grep", "curl", "ls"}, name)
	t.changesState = t.changesState || !isPlain
	t.trapsExit = t.trapsExit || setsReservedTrap(call)
	t.endsJobs = t.endsJobs || name == "wait"
	for i, word := range call.Args {
		switch arg := word.Lit(); {
		case arg == "lastpipe":
			t.lastPipe = true
		case arg == "kill" && i == 0:
			t.endsJobs = true
		case slices.Contains([]string{"kill", "pkill", "killall", "fuser", "taskkill"}, arg) || strings.HasSuffix(arg, "/kill"):
			t.endsJobs, t.killsByName = true, true
		}
	}
}

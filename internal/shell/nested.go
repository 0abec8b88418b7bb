package shell

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Code that a script hands to eval or to another shell is checked as the script is, as far as it is written out.
// What only an expansion supplies still runs under set -e.

const (
	bashOpening = `__wt_dir=$__wt_quoted_dir __wt_turn=$__wt_turn __wt_top=$__wt_top; . $__wt_quoted_dir/helpers.sh; __wt_strict $__wt_flags; `
	shOpening   = `case ${__wt_flags:-x} in *e*) set -e;; esac; `
	// The characters that a backslash escapes.
	inDoubleQuotes = "$`\"\\\n"
	inDocument     = "$`\\\n"
)

// hole is an expansion inside nested code. A placeholder stands for it while the code is parsed.
type hole struct{ placeholder, written, instrumented string }

// written is nested code as its author wrote it.
func (in *instrumenter) written(code string) string {
	for _, h := range in.holes {
		code = strings.ReplaceAll(code, h.placeholder, h.written)
	}
	return code
}

// shellCall finds bash or sh behind wrappers that run it on this machine. code is the argument of -c, if any;
// without one, readsStdin says that no script file is named.
func shellCall(call *syntax.CallExpr) (name string, code *syntax.Word, readsStdin bool) {
	at := slices.IndexFunc(call.Args, func(word *syntax.Word) bool { return slices.Contains([]string{"bash", "sh"}, path.Base(word.Lit())) })
	if at < 0 || !onlyWraps(call.Args[:at]) {
		return "", nil, false
	}
	name, flags := path.Base(call.Args[at].Lit()), ""
	for at++; at < len(call.Args); at++ {
		option := call.Args[at].Lit()
		if !strings.HasPrefix(option, "-") {
			break
		}
		if !strings.HasPrefix(option, "--") {
			flags += option
			at += strings.Count(strings.ToLower(option), "o")
		}
	}
	switch {
	case strings.Contains(flags, "n"):
		return "", nil, false
	case strings.Contains(flags, "c") && at < len(call.Args):
		return name, call.Args[at], false
	}
	return name, nil, at >= len(call.Args) || strings.Contains(flags, "s")
}

// onlyWraps is true of words such as `env A=1 timeout 5`, and false of `docker exec box`.
func onlyWraps(words []*syntax.Word) bool {
	for i, word := range words {
		text := word.Lit()
		isWrapper := slices.Contains([]string{"env", "timeout", "nohup", "nice", "setsid", "command", "stdbuf"}, path.Base(text))
		isArgument := text == "" || strings.ContainsAny(text[:1], "-0123456789") || strings.Contains(text, "=")
		if !isWrapper && (i == 0 || !isArgument) {
			return false
		}
	}
	return true
}

// stdinShell names the shell of a statement that runs what it reads, if our opening can reach it.
func stdinShell(stmt *syntax.Stmt) string {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok {
		return ""
	}
	clearsEnvironment := slices.ContainsFunc(call.Args, func(word *syntax.Word) bool { return word.Lit() == "-i" })
	if name, _, readsStdin := shellCall(call); readsStdin && !clearsEnvironment {
		return name
	}
	return ""
}

// pipedCode checks code that a writer spells out for a shell, and reports whether it has instrumented the writer.
// What comes from a file or a program is a script like any other, and answers by its exit code.
func (in *instrumenter) pipedCode(writer, reader *syntax.Stmt, at place) bool {
	shell, name := stdinShell(reader), commandName(writer)
	if shell == "" || name == "" {
		return false
	}
	args, opening := writer.Cmd.(*syntax.CallExpr).Args[1:], shOpening
	switch {
	case name == "cat" && len(args) == 0 && len(writer.Redirs) == 1 && writer.Redirs[0].Hdoc != nil:
		in.document(reader, writer.Redirs[0], shell, at)
		return true
	case name != "echo" && name != "printf" || len(writer.Redirs) > 0:
		return false
	case name == "echo" && len(args) == 1 && shell == "bash":
		in.codeWord(args[0], at, at, `"`+bashOpening+`"`)
		return true
	case shell == "bash":
		opening = bashOpening
	}
	if !slices.ContainsFunc(args, func(word *syntax.Word) bool { return strings.Contains(in.textOf(word), "$?") }) {
		in.insert(writer.Cmd.Pos().Offset(), `builtin printf %%s "%s"; `, opening)
	}
	return false
}

// scriptOnStdin is the here-document or here-string that a statement gives to a shell to run.
func scriptOnStdin(stmt *syntax.Stmt) *syntax.Redirect {
	if stdinShell(stmt) == "" {
		return nil
	}
	for _, redirect := range stmt.Redirs {
		if redirect.N == nil && (redirect.Op == syntax.WordHdoc || redirect.Hdoc != nil) {
			return redirect
		}
	}
	return nil
}

// childShell checks the code given to bash as a block is checked, and stops that given to sh at a failure.
// It returns the argument whose substitutions it has instrumented, if any.
func (in *instrumenter) childShell(stmt *syntax.Stmt, call *syntax.CallExpr, at place) *syntax.Word {
	name, code, _ := shellCall(call)
	redirect := scriptOnStdin(stmt)
	if redirect != nil && redirect.Op == syntax.WordHdoc {
		code = redirect.Word
	}
	switch {
	case code != nil && name == "bash":
		return in.codeWord(code, at, at.fork(), `"`+bashOpening+`"`)
	case code != nil:
		if !in.wordAsCode(code, at).handlesStatus() {
			in.insert(code.Pos().Offset(), `"%s"`, shOpening)
		}
		in.substitutions(code, at, false)
		return code
	case redirect != nil:
		in.document(stmt, redirect, name, at)
	}
	return nil
}

func (in *instrumenter) textOf(node syntax.Node) string {
	return in.text[node.Pos().Offset():node.End().Offset()]
}

// handlesStatus reports whether code for sh reads a $? that set -e would keep from it.
func (in *instrumenter) handlesStatus() bool {
	file, err := in.parse()
	if err != nil {
		return strings.Contains(in.text, "$?")
	}
	outer := in.file
	defer func() { in.file = outer }()
	in.file = file
	return contains(file, in.handles)
}

func (in *instrumenter) wordAsCode(word *syntax.Word, outside place) *instrumenter {
	inner := in.nested(word)
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			if !part.Dollar {
				inner.text += part.Value
				continue
			}
		case *syntax.DblQuoted:
			in.addParts(inner, part.Parts, inDoubleQuotes, outside)
			continue
		case *syntax.Lit:
			if !strings.Contains(part.Value, `\`) {
				inner.text += part.Value
				continue
			}
		}
		in.addHole(inner, part, outside)
	}
	return inner
}

// codeWord instruments a word that holds code. The word expands at outside, and its code runs at inside.
func (in *instrumenter) codeWord(word *syntax.Word, outside, inside place, opening string) *syntax.Word {
	inner := in.wordAsCode(word, outside)
	code := quote(inner.instrumented(inside))
	for _, h := range inner.holes {
		expansion := h.instrumented
		if !strings.HasPrefix(expansion, "$'") && strings.ContainsAny(expansion[:1], "$`") {
			expansion = `"` + expansion + `"`
		}
		code = strings.ReplaceAll(code, h.placeholder, "'"+expansion+"'")
	}
	in.replace(word, opening+code)
	return word
}

// document instruments a here-document. Nothing may expand in it, so the opening comes through the environment.
func (in *instrumenter) document(stmt *syntax.Stmt, redirect *syntax.Redirect, shell string, at place) {
	body := redirect.Hdoc
	isLiteral := strings.ContainsAny(in.textOf(redirect.Word), `'"\`)
	inner, escapable, opening := in.nested(body), inDocument, bashOpening
	if isLiteral {
		escapable = ""
	}
	in.addParts(inner, body.Parts, escapable, at)
	code := inner.text
	switch {
	case shell == "bash":
		code = inner.instrumented(at.fork())
	case inner.handlesStatus():
		opening = ""
	default:
		opening = shOpening
	}
	code = `eval "$__wt_opening"; ` + strings.TrimRight(code, "\t")
	if !isLiteral {
		code = strings.NewReplacer(`\`, `\\`, "$", `\$`, "`", "\\`").Replace(code)
	}
	for _, h := range inner.holes {
		code = strings.ReplaceAll(code, h.placeholder, h.instrumented)
	}
	// The body's end is that of its closing word.
	end := strings.LastIndexByte(in.text[:body.End().Offset()], '\n') + 1
	in.insert(stmt.Cmd.Pos().Offset(), `__wt_opening="%s" `, opening)
	in.edits = append(in.edits, edit{body.Pos().Offset(), uint(end), code})
}

func (in *instrumenter) nested(code syntax.Node) *instrumenter {
	return &instrumenter{source: source{parts: []part{{1, in.line(code.Pos())}}}, compilation: in.compilation}
}

func (in *instrumenter) addParts(inner *instrumenter, parts []syntax.WordPart, escapable string, at place) {
	for _, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			inner.text += unescape(lit.Value, escapable)
		} else {
			in.addHole(inner, part, at)
		}
	}
}

func (in *instrumenter) addHole(inner *instrumenter, part syntax.WordPart, at place) {
	alone := instrumenter{source: in.source, compilation: in.compilation, holes: in.holes}
	alone.text = in.text[:part.End().Offset()]
	alone.substitutions(part, at, false)
	in.holeCount++
	h := hole{fmt.Sprintf("__wt_hole_%d_", in.holeCount), in.written(in.textOf(part)), alone.apply(alone.edits)[part.Pos().Offset():]}
	inner.text, inner.holes = inner.text+h.placeholder, append(inner.holes, h)
}

// instrumented is nested code with its checks, or as it is if it cannot be parsed before it has expanded.
func (in *instrumenter) instrumented(at place) string {
	file, err := in.parse()
	if err != nil {
		return in.text
	}
	outer := in.file
	in.file = &syntax.File{Stmts: slices.Concat(outer.Stmts, file.Stmts)}
	in.list(file.Stmts, at)
	in.file = outer
	return in.apply(in.edits)
}

func unescape(text, escapable string) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(escapable, text[i+1]) >= 0 {
			if i++; text[i] == '\n' {
				continue
			}
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

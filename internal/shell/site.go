package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wicked-testing/wicked-testing/internal/plan"
)

// maxPadding bounds the blank lines that make bash's own messages name lines of the scenario.
const maxPadding = 10000

// site is a statement that a failure can be laid at. Its id is its index in the session's list.
type site struct {
	line    int
	command string
	// last is set if nothing follows it in its step, or in its function.
	last bool
	// witnesses name the files that exist once its redirections have been opened.
	witnesses []string
}

// source is shell text that knows which lines of the scenario it came from.
type source struct {
	text  string
	parts []part
}

// part says that the text's lines from first on are the scenario's lines from line on.
type part struct{ first, line int }

func joinBlocks(blocks []plan.Block) source {
	var text strings.Builder
	var parts []part
	next := 1
	for _, block := range blocks {
		padding := min(max(block.Line-next, 0), maxPadding)
		code := strings.TrimSuffix(block.Code, "\n") + "\n"
		text.WriteString(strings.Repeat("\n", padding) + code)
		parts = append(parts, part{first: next + padding, line: block.Line})
		next += padding + strings.Count(code, "\n")
	}
	return source{text: text.String(), parts: parts}
}

func (s source) line(pos syntax.Pos) int {
	for _, p := range slices.Backward(s.parts) {
		if at := int(pos.Line()); at >= p.first {
			return p.line + at - p.first
		}
	}
	return 0
}

func (s source) parse() (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(s.text), "")
}

// edit replaces the text from one offset up to another. Edits at one offset apply in the order they were made.
type edit struct {
	from, to uint
	text     string
}

func (s source) apply(edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.from, b.from) })
	var out strings.Builder
	var done uint
	for _, e := range edits {
		out.WriteString(s.text[done:max(done, e.from)])
		out.WriteString(e.text)
		done = max(done, e.to)
	}
	return out.String() + s.text[done:]
}

// extent is the text of a statement less its `!`, its terminator and the bodies of its here-documents.
func extent(stmt *syntax.Stmt) (from, to uint) {
	switch cmd := stmt.Cmd.(type) {
	case nil:
		from = stmt.Redirs[0].Pos().Offset()
	case *syntax.BinaryCmd:
		from, _ = extent(cmd.X)
		_, to = extent(cmd.Y)
	case *syntax.TimeClause:
		from, to = cmd.Pos().Offset(), cmd.End().Offset()
		if cmd.Stmt != nil {
			_, to = extent(cmd.Stmt)
		}
	case *syntax.FuncDecl:
		from = cmd.Pos().Offset()
		_, to = extent(cmd.Body)
	default:
		from, to = cmd.Pos().Offset(), cmd.End().Offset()
	}
	for _, redirect := range stmt.Redirs {
		from, to = min(from, redirect.Pos().Offset()), max(to, redirect.Word.End().Offset())
	}
	return from, to
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

package testdiff

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// row is one case of a table-driven test, without its label.
type row struct {
	cells   []cell
	label   string
	at      expr
	owner   *testCase
	matched bool
}

type cell struct {
	key   string // empty in a row that goes by position
	words []string
}

var (
	labelKey = lazyre.New(`(?i)^(test_?|case_?)?(name|desc|description|title|label|id|comment|why|scenario|about|reason|summary)$`)
	skipKey  = lazyre.New(`(?i)skip|ignore|disable|broken|todo|pending|xfail|marks|only|focus`)
)

// addLoops adds the tables that the loops around token i go through.
func (c *testCase) addLoops(e expr, i int) {
	for _, block := range e.BlocksAt(i) {
		if at := e.Find(block.Header, "range", "in", "of"); block.Keyword == "for" && at >= 0 {
			c.addTable(e.slice(at+1, block.Header.End))
		}
	}
	if !e.Language.IsScript() {
		return
	}
	for fn := e.FunctionAt(i); fn != nil; fn = e.FunctionAt(fn.Span.Start - 1) {
		start := fn.Span.Start
		if e.Is(start-1, "async") {
			start--
		}
		if e.Is(start-3, ".", "forEach", "(") {
			c.addTable(e.slice(e.Partner(start-4), start-3))
		}
	}
}

// addOuterTables adds the tables of parametrize, it.each and describe.each.
func (c *testCase) addOuterTables() {
	e := expr{source: c.source}
	if c.Language == lexer.Python {
		calls := c.CallsIn(lexer.Span{Start: c.Span.Start, End: c.Body.Start})
		if class := c.TypeAt(c.Body.Start); class != nil {
			calls = slices.Concat(calls, c.CallsIn(c.Lead(class.At)))
		}
		for _, call := range calls {
			args, name := e.arguments(call.Open), codefacts.LastName(call.Name)
			if name == "parametrize" && len(args) > 1 {
				c.addTable(args[1])
			} else if name == "expand" && len(args) > 0 {
				c.addTable(args[0])
			}
		}
	}
	for i := 0; c.Language.IsScript() && i < c.Body.Start; i++ {
		if c.Is(i, ".", "each") || c.Is(i, ".", "for") {
			c.addEach(e, i+2)
		}
	}
}

func (c *testCase) addEach(e expr, start int) {
	if e.Is(start, "<") {
		start = e.Find(lexer.Span{Start: start, End: c.Body.Start}, "(")
	}
	open := e.Find(lexer.Span{Start: e.Next(start), End: len(e.Tokens)}, "(")
	switch {
	case start < 0 || !e.Inside(open).Holds(c.Body.Start):
	case e.Is(start, "("):
		c.addTable(e.with(e.Inside(start)))
	default:
		c.addTemplateRows(e.slice(start, open))
	}
}

// addTemplateRows reads jest's table in a template: a row to a line, a cell to a ${}.
func (c *testCase) addTemplateRows(e expr) {
	var current *row
	for i := e.Start; i < e.End; i = e.Next(i) {
		if !e.Is(i, "{") {
			continue
		}
		if strings.Contains(e.At(i-1).Text, "\n") || current == nil {
			current = &row{at: e.slice(i, i), owner: c}
			c.rows = append(c.rows, current)
		}
		current.at.End = e.Next(i)
		current.cells = append(current.cells, cell{words: e.with(e.Inside(i)).words(0)})
	}
}

func (c *testCase) addTable(e expr) {
	if e = e.bare(); e.Is(e.End-4, ".", "items", "(", ")") {
		e.End -= 4
	} else if e.Is(e.Start, "enumerate", "(") || e.Is(e.Start, "Object", ".", "entries", "(") {
		e = e.with(e.Inside(e.Partner(e.End - 1)))
	}
	e = e.resolved()
	open := e.Partner(e.End - 1)
	literal := open == e.Start && open < e.End-1 || e.Language == lexer.Go && e.Is(open, "{") && open > e.Start
	if !literal || c.tables[place{e.source, e.Span}] || e.Find(e.Inside(open), "for") >= 0 {
		return
	}
	if c.tables == nil {
		c.tables = map[place]bool{}
	}
	c.tables[place{e.source, e.Span}] = true
	fields := e.Find(e.Span, "struct") + 2
	labelled := fields > 1 && labelKey().MatchString(e.Code(fields))
	for _, entry := range e.arguments(open) {
		c.rows = append(c.rows, newRow(entry, labelled, c))
	}
}

// newRow reads a table's entry. labelled says that its first cell, if they go by position, is its name.
func newRow(entry expr, labelled bool, owner *testCase) *row {
	r := &row{at: entry, owner: owner}
	e := entry
	if colon := e.find(":"); colon == e.Start+1 {
		e.Start = colon + 1
		if key := spelling(e.At(entry.Start)); e.Is(e.Start, "{") {
			r.label = key
		} else {
			r.cells = append(r.cells, cell{words: []string{key}})
		}
	}
	e = e.resolved()
	open := e.Partner(e.End - 1)
	if open != e.Start && !e.Is(open, "{") && !e.Is(open-1, "param", "(") || open == e.End-1 {
		r.cells = append(r.cells, cell{words: e.words(0)})
		return r
	}
	for n, part := range e.arguments(open) {
		key := ""
		if oneOf(part.Code(part.Start+1), ":", "=") {
			key, part.Start = part.At(part.Start).Value(), part.Start+2
		}
		if words := part.cellWords(); part.At(part.Start).Kind == lexer.String && (labelKey().MatchString(key) || key == "" && labelled && n == 0) {
			r.label = strings.Join(words, " ")
		} else {
			r.cells = append(r.cells, cell{key: key, words: words})
		}
	}
	return r
}

// cellWords leaves out the code of a function in a table: its assertions are compared as such.
func (e expr) cellWords() []string {
	if e.Is(e.Start, "func") {
		return []string{"func"}
	}
	return e.resolved().words(0)
}

// keepsRow reports whether now has old's cells in order, and no more than a column that is new to the whole table.
func (r renames) keepsRow(old, now *row) bool {
	rest := slices.Clone(now.cells)
	from := 0
	for _, want := range old.cells {
		if want.key != "" {
			from = 0
		}
		at := slices.IndexFunc(rest[from:], func(got cell) bool {
			sameKey := want.key == got.key || want.key == "" || got.key == "" || !now.owner.hasColumn(want.key) && !old.owner.hasColumn(got.key)
			return sameKey && r.sameWords(want.words, got.words)
		})
		if at < 0 {
			return false
		}
		from += at
		rest = slices.Delete(rest, from, from+1)
	}
	return !slices.ContainsFunc(rest, func(extra cell) bool { return !old.admits(extra, now) })
}

func (r *row) admits(extra cell, now *row) bool {
	if extra.key != "" && oneOf(strings.Join(extra.words, " "), "false", "False", "nil", `"`, "0") {
		return true
	}
	steers := now.owner.obstacles() > r.owner.obstacles() && !oneOf(strings.Join(extra.words, " "), "false", "False", "nil", `"`, "0")
	if extra.key == "" {
		return !steers && !slices.ContainsFunc(now.owner.rows, func(other *row) bool { return len(other.cells) == len(r.cells) })
	}
	return !steers && !skipKey().MatchString(extra.key) && !r.owner.Mentions(r.owner.Span, extra.key) && !r.owner.hasColumn(extra.key)
}

func (c *testCase) hasColumn(key string) bool {
	return slices.ContainsFunc(c.rows, func(r *row) bool {
		return slices.ContainsFunc(r.cells, func(cell cell) bool { return cell.key == key })
	})
}

func (c *testCase) obstacles() int {
	most := 0
	for _, check := range c.checks {
		most = max(most, len(check.guards))
	}
	return most + len(c.skips)
}

// holds reports whether the row has all of the literals.
func (r *row) holds(literals []string) bool {
	var have []string
	for _, cell := range r.cells {
		have = append(have, signedLiterals(cell.words)...)
	}
	for _, literal := range literals {
		at := slices.Index(have, literal)
		if at < 0 {
			return false
		}
		have = slices.Delete(have, at, at+1)
	}
	return true
}

// likeness counts the cells that two rows share, and weighs a shared label above them.
func (r *row) likeness(other *row) int {
	score := 0
	if r.label != "" && r.label == other.label {
		score = len(r.cells) + 1
	}
	for n, cell := range r.cells {
		if n < len(other.cells) && slices.Equal(cell.words, other.cells[n].words) {
			score++
		}
	}
	return score
}

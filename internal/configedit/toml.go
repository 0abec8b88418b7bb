package configedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// TOML is a table in a TOML file. Keys that the user adds to it stay until it is reverted.
type TOML struct {
	// Table is the dotted name, whose parts need no quotes.
	Table []string
	// Pairs are the keys, each with its value as TOML text.
	Pairs [][2]string
	// Defaults are pairs that only a new table gets; after that they are the user's.
	Defaults [][2]string
}

// expression is a table header or a key's line or lines, with the line break that ends it.
type expression struct {
	start, end int
	header     bool
	// key is whole: a pair's starts with its table's.
	key []string
}

func decodeTOML(body []byte) (document map[string]any, err error) {
	err = toml.Unmarshal(body, &document)
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decode.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	if err != nil {
		return nil, fmt.Errorf("it is not valid TOML: %w", err)
	}
	return document, nil
}

func parseTOML(body []byte) ([]expression, error) {
	if _, err := decodeTOML(body); err != nil {
		return nil, err
	}
	parser := unstable.Parser{KeepComments: true}
	parser.Reset(body)
	var all []expression
	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		e := expression{start: int(node.Raw.Offset), header: node.Kind == unstable.Table || node.Kind == unstable.ArrayTable}
		if node.Kind != unstable.Comment {
			e.key, e.start = keyOf(node)
			if e.header {
				table = e.key
			} else {
				e.key = slices.Concat(table, e.key)
			}
		}
		e.start = bytes.LastIndexByte(body[:e.start], '\n') + 1
		all = append(all, e)
	}
	for i, next := len(all)-1, len(body); i >= 0; i, next = i-1, all[i].start {
		all[i].end = lineEnd(body, len(bytes.TrimRight(body[:next], " \t\r\n")))
	}
	return all, parser.Error()
}

func keyOf(node *unstable.Node) (key []string, offset int) {
	for parts := node.Key(); parts.Next(); {
		key, offset = append(key, string(parts.Node().Data)), int(parts.Node().Raw.Offset)
	}
	return key, offset
}

func lineEnd(body []byte, offset int) int {
	if i := bytes.IndexByte(body[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(body)
}

// own lists the expressions of the table and its subtables.
func (e TOML) own(body []byte) ([]expression, error) {
	all, err := parseTOML(body)
	return slices.DeleteFunc(all, func(x expression) bool {
		return len(x.key) < len(e.Table) || !slices.Equal(x.key[:len(e.Table)], e.Table)
	}), err
}

// Read implements Edit.
func (e TOML) Read(text []byte) (json.RawMessage, error) {
	node, err := decodeTOML(bytes.TrimPrefix(text, byteOrderMark))
	for _, name := range e.Table {
		node, _ = node[name].(map[string]any)
	}
	if node == nil {
		return nil, err
	}
	return json.Marshal(node)
}

// Apply implements Edit.
func (e TOML) Apply(text []byte, undo *Undo) ([]byte, error) {
	return onBody(text, func(body []byte) ([]byte, error) {
		own, err := e.own(body)
		if err != nil {
			return nil, err
		}
		pairs := e.Pairs
		if len(own) == 0 {
			body, pairs = e.appendHeader(body, undo), slices.Concat(e.Pairs, e.Defaults)
		} else if !undo.Applied {
			*undo = Undo{Applied: true, Replaced: string(body[own[0].start:adjoining(own, body)])}
		}
		for _, pair := range slices.Backward(pairs) {
			if body, err = e.set(body, pair); err != nil {
				return nil, err
			}
		}
		return body, nil
	})
}

func (e TOML) appendHeader(body []byte, undo *Undo) []byte {
	newline := newlineOf(body)
	*undo = Undo{Applied: true}
	if len(body) > 0 {
		undo.Padding = newline
		if !bytes.HasSuffix(body, []byte("\n")) {
			undo.Padding += newline
		}
	}
	return splice(body, len(body), len(body), undo.Padding+"["+strings.Join(e.Table, ".")+"]"+newline)
}

func (e TOML) set(body []byte, pair [2]string) ([]byte, error) {
	own, err := e.own(body)
	header := slices.IndexFunc(own, func(x expression) bool { return x.header && len(x.key) == len(e.Table) })
	if err != nil || header < 0 {
		return nil, fmt.Errorf("%s is not written as a [table] of its own, which is the only form that can be edited", strings.Join(e.Table, "."))
	}
	start, end, line := own[header].end, own[header].end, pair[0]+" = "+pair[1]+newlineOf(body)
	if body[start-1] != '\n' {
		line = newlineOf(body) + line
	}
	for _, x := range own {
		if !x.header && slices.Equal(x.key[len(e.Table):], pair[:1]) {
			start, end = x.start, x.end
		}
	}
	return splice(body, start, end, line), nil
}

// adjoining is where the table's first unbroken stretch ends: only comments and blank lines lie within it.
func adjoining(own []expression, body []byte) int {
	end := own[0].end
	for _, x := range own[1:] {
		for line := range bytes.Lines(body[end:x.start]) {
			if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
				return end
			}
		}
		end = x.end
	}
	return end
}

// Revert implements Edit.
func (e TOML) Revert(text []byte, undo Undo) ([]byte, error) {
	return onBody(text, func(body []byte) ([]byte, error) {
		own, err := e.own(body)
		if err != nil || len(own) == 0 {
			return body, err
		}
		start, end := own[0].start, adjoining(own, body)
		if undo.Replaced != "" {
			return splice(body, start, end, undo.Replaced), nil
		}
		for _, x := range slices.Backward(own) {
			if x.start >= end {
				body = splice(body, x.start, x.end, "")
			}
		}
		before, padded := bytes.CutSuffix(body[:start], []byte(undo.Padding))
		if padded && (end == len(body) || bytes.HasSuffix(before, []byte("\n"))) {
			start = len(before)
		}
		return splice(body, start, end, ""), nil
	})
}

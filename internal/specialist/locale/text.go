package locale

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

var (
	// variable matches {{name}}, %{name}, $NAME$, %(name)s, and printf's verbs.
	variable = lazyre.New(`%%|\{\{-?\s*([\w.]+)\s*(?:,[^{}]*)?\}\}|%\{(\w+)\}|\$(\w+)\$|%\((\w+)\)[\d.]*[a-z]|%(?:(\d+)\$)?[\d.]*l{0,2}([sdifuv@])`)
	// argument matches the start of ICU's {name}, {name, number} or {name, plural, ...
	argument = lazyre.New(`^\{\s*([\pL\w.]+)\s*(?:\}|,\s*(\w+)\s*[,}])`)
	branch   = lazyre.New(`^\s*(?:offset:\s*\d+\s+)?([=\w-]+)\s*\{`)
	markup   = lazyre.New(`<[^<>]*>|&\w+;|\\.`)
)

const maxNesting = 20

// shape is what a translation must keep of a text.
type shape struct {
	placeholders []string
	// plurals has the branches of each ICU plural.
	plurals [][]string
	// words are the stretches that a reader sees, as offsets.
	words [][2]int
	// unnumbered counts printf's verbs that go by their order.
	unnumbered int
}

// shapeOf reads a text. It fails only on an ICU plural or select that is not well formed.
func shapeOf(text string) (s shape, err error) {
	_, err = s.scan(text, 0, 0)
	slices.Sort(s.placeholders)
	s.placeholders = slices.Compact(s.placeholders)
	return s, err
}

// scan reads up to the end of the text or, within a branch, past its closing brace.
func (s *shape) scan(text string, at, depth int) (end int, err error) {
	for at < len(text) && err == nil {
		next := len(text)
		if i := strings.IndexAny(text[at:], "{}%$"); i >= 0 {
			next = at + i
		}
		if s.words, at = append(s.words, [2]int{at, next}), next; at == len(text) {
			break
		}
		rest := text[at:min(len(text), at+200)]
		if m := variable().FindStringSubmatch(rest); m != nil && strings.HasPrefix(rest, m[0]) {
			s.addVariable(m)
			at += len(m[0])
		} else if m := argument().FindStringSubmatch(rest); m != nil {
			s.placeholders = append(s.placeholders, "{"+m[1]+"}")
			at, err = s.scanArgument(text, at+len(m[0]), depth, m[2])
		} else if at++; rest[0] == '}' && depth > 0 {
			return at, nil
		}
	}
	if err == nil && depth > 0 {
		err = errors.New("a brace is not closed")
	}
	return at, err
}

func (s *shape) addVariable(m []string) {
	switch name := m[1] + m[2] + m[3] + m[4]; {
	case m[1] != "":
		s.placeholders = append(s.placeholders, "{{"+name+"}}")
	case name != "":
		s.placeholders = append(s.placeholders, m[0])
	case m[5] != "":
		s.placeholders = append(s.placeholders, "%"+m[5]+"$"+m[6])
	case m[6] != "":
		s.unnumbered++
		s.placeholders = append(s.placeholders, fmt.Sprintf("%%%d$%s", s.unnumbered, m[6]))
	}
}

func (s *shape) scanArgument(text string, at, depth int, kind string) (end int, err error) {
	if kind != "plural" && kind != "select" && kind != "selectordinal" {
		if text[at-1] == ',' {
			at += strings.IndexByte(text[at:], '}') + 1
		}
		return at, nil
	}
	var branches []string
	for m := branch().FindStringSubmatch(text[at:]); m != nil && depth < maxNesting; m = branch().FindStringSubmatch(text[at:]) {
		branches = append(branches, m[1])
		if at, err = s.scan(text, at+len(m[0]), depth+1); err != nil {
			return at, err
		}
	}
	rest := strings.TrimLeft(text[at:], " \t\n")
	if !strings.HasPrefix(rest, "}") || !slices.Contains(branches, "other") {
		return at, errors.New("its " + kind + " is not closed, or has no branch named other")
	}
	if kind == "plural" {
		s.plurals = append(s.plurals, branches)
	}
	return len(text) - len(rest) + 1, nil
}

// pseudo accents a text and makes it 40% longer, but leaves its placeholders and markup working.
func pseudo(text string) string {
	s, err := shapeOf(text)
	if err != nil {
		return text
	}
	keep := make([]bool, len(text))
	for _, at := range markup().FindAllStringIndex(text, -1) {
		for i := at[0]; i < at[1]; i++ {
			keep[i] = true
		}
	}
	var out strings.Builder
	end, letters := 0, 0
	for _, word := range s.words {
		out.WriteString(text[end:word[0]])
		for i, r := range text[word[0]:word[1]] {
			if n := strings.IndexRune("aceinouyAEIOU", r); n >= 0 && !keep[word[0]+i] {
				r = []rune("áçéîñöüýÅÉÎÖÜ")[n]
			}
			out.WriteRune(r)
		}
		end, letters = word[1], letters+utf8.RuneCountInString(text[word[0]:word[1]])
	}
	return "[" + out.String() + text[end:] + strings.Repeat("~", letters*2/5) + "]"
}

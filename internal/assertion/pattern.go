package assertion

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"regexp/syntax"
	"slices"
)

// pattern is a regular expression in which ^ and $ stand for a line's ends.
type pattern struct {
	*regexp.Regexp
	// withinLine is set when no match can span lines, so that the content can be searched piece by piece.
	withinLine bool
	// required is a text that every match holds. Looking for it is far quicker than matching.
	required []byte
}

func compile(expr string) (*pattern, error) {
	tree, err := syntax.Parse("(?m)"+expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	re, err := regexp.Compile(allowingCRLF(tree).String())
	return &pattern{re, !spansLines(tree), requiredText(tree)}, err
}

// allowingCRLF lets $ stand before the carriage return of a line that ends in CRLF.
func allowingCRLF(re *syntax.Regexp) *syntax.Regexp {
	if re.Op == syntax.OpEndLine {
		carriageReturn := &syntax.Regexp{Op: syntax.OpLiteral, Rune: []rune{'\r'}}
		return &syntax.Regexp{Op: syntax.OpConcat, Sub: []*syntax.Regexp{{Op: syntax.OpQuest, Sub: []*syntax.Regexp{carriageReturn}}, re}}
	}
	for i, sub := range re.Sub {
		re.Sub[i] = allowingCRLF(sub)
	}
	return re
}

func spansLines(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpAnyChar, syntax.OpBeginText, syntax.OpEndText:
		return true
	case syntax.OpLiteral:
		return slices.Contains(re.Rune, '\n')
	case syntax.OpCharClass:
		for span := range slices.Chunk(re.Rune, 2) {
			if span[0] <= '\n' && '\n' <= span[1] {
				return true
			}
		}
	}
	return slices.ContainsFunc(re.Sub, spansLines)
}

func requiredText(re *syntax.Regexp) (longest []byte) {
	switch {
	case re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase == 0 && !slices.Contains(re.Rune, '\uFFFD'):
		return []byte(string(re.Rune))
	case re.Op == syntax.OpConcat || re.Op == syntax.OpCapture || re.Op == syntax.OpPlus:
		for _, sub := range re.Sub {
			if text := requiredText(sub); len(text) > len(longest) {
				longest = text
			}
		}
	}
	return longest
}

func matches(all sources, expr string) (finding, error) {
	p, err := compile(expr)
	if err != nil {
		return missing("the pattern is not valid: "+err.Error(), "write it in RE2 syntax"), nil
	}
	for _, s := range all {
		if s.empty() && len(all) > 1 && !all.filled()[0].empty() {
			continue // `^$` must not hold for output merely because one of its streams is silent.
		}
		if found, err := s.match(p); err != nil || found {
			return held(), err
		}
	}
	return all.mismatch("")
}

// match reports a match that owes nothing to a mask or to the place of a cut.
func (s source) match(p *pattern) (bool, error) {
	if len(p.required) > 0 {
		if _, found, err := s.find(string(p.required)); err != nil || !found {
			return false, err
		}
	}
	var span []int64
	err := s.read(func(r io.Reader) (err error) {
		span, err = p.locate(r)
		return err
	})
	if err != nil || span == nil || (s.Masked == 0 && !s.Truncated) {
		return span != nil, err
	}
	return s.untouched(span[0], span[1])
}

// locate gives the start and end of the first match, or nil.
func (p *pattern) locate(r io.Reader) ([]int64, error) {
	content := bufio.NewReaderSize(r, chunkSize)
	var offset int64
	for p.withinLine {
		lines, err := content.Peek(chunkSize)
		if errors.Is(err, io.EOF) {
			return shift(p.FindIndex(bytes.TrimSuffix(lines, []byte("\n"))), offset), nil
		}
		if err != nil {
			return nil, err
		}
		end := bytes.LastIndexByte(lines[:chunkSize-1], '\n')
		if end < 0 {
			break
		}
		if bytes.Contains(lines[:end], p.required) {
			if span := p.FindIndex(lines[:end]); span != nil {
				return shift(span, offset), nil
			}
		}
		skipped, _ := content.Discard(end + 1)
		offset += int64(skipped)
	}
	return shift(p.FindReaderIndex(content), offset), nil
}

func shift(span []int, offset int64) []int64 {
	if span == nil {
		return nil
	}
	return []int64{offset + int64(span[0]), offset + int64(span[1])}
}

package testreport

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

const maxDepth = 200

// element is an XML element without its namespace. Only the start of its text is kept.
type element struct {
	name     string
	attrs    map[string]string
	text     []byte
	children []*element
}

// textAt is the text of the first element at this path below e.
func (e *element) textAt(path ...string) string {
	if len(path) == 0 {
		return string(e.text)
	}
	for _, child := range e.children {
		if child.name == path[0] {
			return child.textAt(path[1:]...)
		}
	}
	return ""
}

// walk visits e and all that lies below it.
func (e *element) walk(visit func(*element)) {
	visit(e)
	for _, child := range e.children {
		child.walk(visit)
	}
}

func (e *element) number(attr string) int {
	n, _ := strconv.Atoi(e.attrs[attr])
	return n
}

func parseXML(text []byte) (*Report, error) {
	document, err := readElements(withoutControls(text))
	if err != nil {
		return nil, err
	}
	if len(document.children) == 0 {
		return nil, errors.New("it holds no XML element")
	}
	switch document.children[0].name {
	case "TestRun":
		return readTRX(document), nil
	case "assemblies", "assembly":
		return readXUnit(document), nil
	}
	return readJUnit(document)
}

var (
	escapedColour  = lazyre.New(`&#(?:0*27|x0*1[bB]);(?:\[[0-9;?]*[A-Za-z])?`)
	escapedControl = lazyre.New(`&#(?:0*(?:[0-8]|1[124-9]|2[0-9]|3[01]|6553[45])|x0*(?:[0-8bBcCeEfF]|1[0-9a-fA-F]|[fF]{3}[eEfF]));`)
	xmlVersion     = lazyre.New(`^<\?xml\s+version=["']1\.1["']`)
)

// withoutControls drops what runners copy from a test's output although XML 1.0 forbids it.
func withoutControls(text []byte) []byte {
	if bytes.Contains(text, []byte("&#")) {
		text = escapedControl().ReplaceAll(escapedColour().ReplaceAll(text, nil), nil)
	}
	return bytes.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' || r == 0xFFFE || r == 0xFFFF {
			return -1
		}
		return r
	}, xmlVersion().ReplaceAll(text, []byte(`<?xml version="1.0"`)))
}

func readElements(text []byte) (*element, error) {
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.Entity = xml.HTMLEntity
	// The text is UTF-8 by now, whatever it declares.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	open := []*element{{}}
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return open[0], nil
		} else if err != nil {
			return nil, fmt.Errorf("it is malformed or cut short: %w", err)
		}
		top := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > maxDepth {
				return nil, fmt.Errorf("its elements nest more than %d deep", maxDepth)
			}
			child := newElement(token)
			top.children, open = append(top.children, child), append(open, child)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if len(top.text) > 0 || len(bytes.TrimSpace(token)) > 0 {
				top.text = append(top.text, token[:min(len(token), 2*maxDetail-len(top.text))]...)
			}
		}
	}
}

func newElement(start xml.StartElement) *element {
	e := &element{name: start.Name.Local, attrs: make(map[string]string, len(start.Attr))}
	for _, attr := range start.Attr {
		e.attrs[attr.Name.Local] = attr.Value
	}
	return e
}

// doubtHeader keeps a report from passing when its totals admit failures that none of its cases shows.
func (r *Report) doubtHeader(admitted int) {
	counts := Count(r.Cases)
	if admitted > 0 && counts.Failed+counts.Errored+counts.Flaky+len(r.Problems) == 0 {
		r.Problems = append(r.Problems, "the report's totals name failures or errors that none of its cases shows")
	}
}

func (r *Report) addProblem(where, message, detail string) {
	var c Case
	c.explain(message, detail)
	r.Problems = append(r.Problems, strings.TrimSuffix(where+" failed outside any test: "+c.Message, ": "))
}

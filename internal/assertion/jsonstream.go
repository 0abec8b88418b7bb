package assertion

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"
)

const (
	// maxValue bounds the part of a document that is held in memory.
	maxValue = 4 << 20
	// maxDepth is what encoding/json allows a value that it decodes.
	maxDepth = 10000
)

var errValueTooLarge = errors.New("the path needs more than 4 MiB of the document at once")

// jsonWalker reads a document of any size, and keeps only the part to which a path's first steps lead.
type jsonWalker struct {
	from    io.Reader
	decoder *json.Decoder
	// allowance is how much more may be read for the current token or value.
	allowance int
}

// selectJSON applies the path to r, which must hold exactly one document.
func selectJSON(r io.Reader, path *jsonpath.Path) ([]any, error) {
	w := &jsonWalker{from: r}
	w.decoder = json.NewDecoder(w)
	w.decoder.UseNumber()
	steps, rest := splitPath(path)
	part, err := w.follow(steps)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, err
	}
	if _, err := w.token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more follows the first value")
	}
	if part == nil {
		return nil, nil
	}
	return rest.Select(*part), nil
}

// splitPath separates the leading names and indexes, unless a filter refers back to the whole document.
func splitPath(path *jsonpath.Path) (steps []spec.Selector, rest *jsonpath.Path) {
	segments := path.Query().Segments()
	for len(segments) > 0 && strings.Count(path.String(), "$") == 1 && isPlainStep(segments[0]) {
		steps, segments = append(steps, segments[0].Selectors()[0]), segments[1:]
	}
	return steps, jsonpath.New(spec.Query(true, segments...))
}

func isPlainStep(segment *spec.Segment) bool {
	if segment.IsDescendant() || len(segment.Selectors()) != 1 {
		return false
	}
	_, isName := segment.Selectors()[0].(spec.Name)
	index, isIndex := segment.Selectors()[0].(spec.Index)
	return isName || isIndex && index >= 0
}

func (w *jsonWalker) Read(p []byte) (int, error) {
	if w.allowance <= 0 {
		return 0, errValueTooLarge
	}
	n, err := w.from.Read(p)
	w.allowance -= n
	return n, err
}

func (w *jsonWalker) token() (json.Token, error) {
	w.allowance = maxValue
	return w.decoder.Token()
}

// follow consumes one value, and returns what the steps lead to within it, or nil.
func (w *jsonWalker) follow(steps []spec.Selector) (part *any, err error) {
	if len(steps) == 0 {
		w.allowance, part = maxValue, new(any)
		return part, w.decoder.Decode(part)
	}
	open, err := w.token()
	if _, nested := open.(json.Delim); err != nil || !nested {
		return nil, err
	}
	for i := 0; w.decoder.More(); i++ {
		step, err := w.nextStep(open, i)
		if err == nil && step == steps[0] {
			part, err = w.follow(steps[1:])
		} else if err == nil {
			err = w.skip()
		}
		if err != nil {
			return nil, err
		}
	}
	_, err = w.token()
	return part, err
}

// nextStep is the name or index of the coming member of an object or array.
func (w *jsonWalker) nextStep(open json.Token, index int) (spec.Selector, error) {
	if open == json.Delim('[') {
		return spec.Index(index), nil
	}
	key, err := w.token()
	name, _ := key.(string)
	return spec.Name(name), err
}

func (w *jsonWalker) skip() error {
	for depth := 0; depth < maxDepth; {
		token, err := w.token()
		switch token {
		case json.Delim('['), json.Delim('{'):
			depth++
		case json.Delim(']'), json.Delim('}'):
			depth--
		}
		if err != nil || depth == 0 {
			return err
		}
	}
	return errors.New("it is nested too deeply")
}

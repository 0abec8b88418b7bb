package configedit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
)

// JSON is an entry in a JSON file, which may have comments and trailing commas.
type JSON struct {
	// Path leads to the object or array that holds the entry.
	Path []string
	// Key is the entry's name in an object. Without one, the entry is the array element that holds Marker.
	Key, Marker string
	Value       any
	// Owned, if set, are the only fields of an existing entry that Apply updates; the user's others stay.
	Owned []string
}

// Read implements Edit.
func (e JSON) Read(text []byte) (raw json.RawMessage, err error) {
	_, err = onBody(text, func(body []byte) ([]byte, error) {
		at, err := e.locate(body)
		if err == nil && at.entry != nil {
			raw = standard(at.entry.value)
		}
		return nil, err
	})
	return raw, err
}

// Apply implements Edit.
func (e JSON) Apply(text []byte, undo *Undo) ([]byte, error) {
	return onBody(text, func(body []byte) ([]byte, error) {
		first := !undo.Applied
		undo.Applied = true
		if isBlank(body) {
			*undo = Undo{Applied: true, Created: len(e.Path) + 1}
			return append([]byte(render(e.nested(0), "", body)+newlineOf(body)), body...), nil
		}
		at, err := e.locate(body)
		if err != nil {
			return nil, err
		}
		if at.null != nil {
			*undo = Undo{Applied: true, Created: len(e.Path) - len(at.containers) + 1, WasNull: true}
			return splice(body, at.null.StartOffset, at.null.EndOffset, render(e.nested(len(at.containers)), indentAt(body, at.null.StartOffset), body)), nil
		}
		if at.entry == nil {
			return e.insert(body, at, undo), nil
		}
		if first {
			undo.Replaced = string(body[at.entry.value.StartOffset:at.entry.value.EndOffset])
		}
		return e.update(body, at.entry.value)
	})
}

// insert puts the entry first in the deepest container that exists, where no comma of the user's has to change.
func (e JSON) insert(body []byte, at place, undo *Undo) []byte {
	holder := at.containers[len(at.containers)-1]
	depth := len(at.containers) - 1
	outer := indentAt(body, holder.StartOffset)
	indent, newline := outer+indentUnit(body), newlineOf(body)
	key, value := e.Key, e.Value
	if depth < len(e.Path) {
		key, value = e.Path[depth], e.nested(depth+1)
	}
	item := newline + indent
	if key != "" {
		item += render(key, "", nil) + ": "
	}
	item += render(value, indent, body)
	*undo = Undo{Applied: true, Created: len(e.Path) - depth}
	if len(itemsOf(holder)) > 0 {
		item += ","
	} else if holder.EndOffset-holder.StartOffset == len("{}") {
		undo.Padding = newline + outer
	}
	return splice(body, holder.StartOffset+1, holder.StartOffset+1, item+undo.Padding)
}

// nested is the container at depth, holding only the way to the entry.
func (e JSON) nested(depth int) any {
	switch {
	case depth < len(e.Path):
		return map[string]any{e.Path[depth]: e.nested(depth + 1)}
	case e.Key == "":
		return []any{e.Value}
	}
	return map[string]any{e.Key: e.Value}
}

func (e JSON) update(body []byte, old *hujson.Value) ([]byte, error) {
	want, err := json.Marshal(e.Value)
	if err != nil {
		return nil, err
	}
	if _, isObject := old.Value.(*hujson.Object); !isObject || e.Owned == nil {
		if sameJSON(standard(old), want) {
			return body, nil
		}
		return splice(body, old.StartOffset, old.EndOffset, render(e.Value, indentAt(body, old.StartOffset), body)), nil
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(want, &fields); err != nil {
		return nil, err
	}
	for _, name := range e.Owned {
		field := JSON{Path: append(slices.Clone(e.Path), e.Key), Key: name, Value: fields[name]}
		if body, err = field.Apply(body, &Undo{}); err != nil {
			return nil, err
		}
	}
	return body, nil
}

// Revert implements Edit.
func (e JSON) Revert(text []byte, undo Undo) ([]byte, error) {
	return onBody(text, func(body []byte) ([]byte, error) {
		at, err := e.locate(body)
		if err != nil || at.entry == nil {
			return body, err
		}
		if undo.Replaced != "" {
			return splice(body, at.entry.value.StartOffset, at.entry.value.EndOffset, undo.Replaced), nil
		}
		// The containers that Apply made go too, unless they have gained another entry since.
		doomed, depth := *at.entry, len(at.containers)-1
		for made := undo.Created; made > 0 && len(itemsOf(at.containers[depth])) == 1; made-- {
			if made == 1 && undo.WasNull {
				return splice(body, at.containers[depth].StartOffset, at.containers[depth].EndOffset, "null"), nil
			}
			if depth == 0 {
				root := at.containers[0]
				return slices.Concat(body[:root.StartOffset], bytes.TrimPrefix(body[root.EndOffset:], []byte(newlineOf(body)))), nil
			}
			depth--
			doomed = *find(at.containers[depth], func(it item) bool { return it.key == e.Path[depth] })
		}
		return remove(body, at.containers[depth], doomed, undo.Padding), nil
	})
}

// remove cuts an item out, with the white space before it and one comma.
func remove(body []byte, holder *hujson.Value, doomed item, padding string) []byte {
	start := len(bytes.TrimRight(body[:doomed.start], " \t\r\n"))
	if bytes.Contains(doomed.before, []byte("//")) {
		// The line break that ends a comment must stay.
		start = doomed.start
	}
	end := doomed.value.EndOffset
	if comma := end + len(doomed.value.AfterExtra); body[comma] == ',' {
		return splice(body, start, comma+1, "")
	}
	items := itemsOf(holder)
	if len(items) == 1 {
		if string(body[end:holder.EndOffset-1]) == padding {
			end += len(padding)
		}
		return splice(body, start, end, "")
	}
	previous := items[len(items)-2].value
	comma := previous.EndOffset + len(previous.AfterExtra)
	return splice(splice(body, start, end, ""), comma, comma+1, "")
}

// place is how far the path exists in a file.
type place struct {
	// containers starts with the file's own object.
	containers []*hujson.Value
	entry      *item
	// null stands where the next container would.
	null *hujson.Value
}

func (e JSON) locate(body []byte) (place, error) {
	if isBlank(body) {
		return place{}, nil
	}
	// The added line break ends a comment on the last line.
	root, err := hujson.Parse(append(slices.Clone(body), '\n'))
	if err != nil {
		return place{}, fmt.Errorf("it is not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	var at place
	for depth, holder := 0, &root; ; depth++ {
		if depth > 0 && holder.Value.Kind() == 'n' {
			at.null = holder
			return at, nil
		}
		wantArray := depth == len(e.Path) && e.Key == ""
		if kind := holder.Value.Kind(); wantArray && kind != '[' || !wantArray && kind != '{' {
			return place{}, fmt.Errorf("the value at /%s is not of the expected type", strings.Join(e.Path[:depth], "/"))
		}
		at.containers = append(at.containers, holder)
		if depth == len(e.Path) {
			at.entry = find(holder, e.isEntry)
			return at, nil
		}
		next := find(holder, func(it item) bool { return it.key == e.Path[depth] })
		if next == nil {
			return at, nil
		}
		holder = next.value
	}
}

func (e JSON) isEntry(it item) bool {
	if e.Key != "" {
		return it.key == e.Key
	}
	return bytes.Contains(standard(it.value), []byte(e.Marker))
}

// item is an object's member or an array's element.
type item struct {
	key    string
	start  int
	before hujson.Extra
	value  *hujson.Value
}

func itemsOf(holder *hujson.Value) (items []item) {
	switch v := holder.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			name := &v.Members[i].Name
			items = append(items, item{name.Value.(hujson.Literal).String(), name.StartOffset, name.BeforeExtra, &v.Members[i].Value})
		}
	case *hujson.Array:
		for i := range v.Elements {
			element := &v.Elements[i]
			items = append(items, item{"", element.StartOffset, element.BeforeExtra, element})
		}
	}
	return items
}

// find returns the last match, since that is the one that counts when a key is repeated.
func find(holder *hujson.Value, match func(item) bool) *item {
	for _, it := range slices.Backward(itemsOf(holder)) {
		if match(it) {
			return &it
		}
	}
	return nil
}

func standard(v *hujson.Value) []byte {
	clone := v.Clone()
	clone.Minimize()
	return clone.Pack()
}

func sameJSON(a, b []byte) bool {
	canonical := func(text []byte) []byte {
		var v any
		_ = json.Unmarshal(text, &v)
		text, _ = json.Marshal(v)
		return text
	}
	return bytes.Equal(canonical(a), canonical(b))
}

// isBlank reports whether the text has nothing but white space and comments.
func isBlank(body []byte) bool {
	const probe = "\n0"
	value, err := hujson.Parse(append(slices.Clone(body), probe...))
	return err == nil && value.StartOffset > len(body)
}

// render writes v in the file's own style, for a line that has this indent.
func render(v any, indent string, file []byte) string {
	text, _ := diskfile.MarshalJSON(v)
	var out bytes.Buffer
	_ = json.Indent(&out, bytes.TrimSpace(text), indent, indentUnit(file))
	return strings.ReplaceAll(out.String(), "\n", newlineOf(file))
}

func indentAt(body []byte, offset int) string {
	line := body[bytes.LastIndexByte(body[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func indentUnit(body []byte) string {
	for line := range bytes.Lines(body) {
		if rest := bytes.TrimLeft(line, " \t"); len(rest) < len(line) && bytes.HasPrefix(rest, []byte(`"`)) {
			return string(line[:len(line)-len(rest)])
		}
	}
	return "  "
}

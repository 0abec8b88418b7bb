package guide

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// DecodeStrict decodes a JSON object into the struct at v, and lists what is wrong with it. Unlike encoding/json,
// it minds the letter case of keys, and requires the fields that are not marked omitempty or omitzero.
func DecodeStrict(text []byte, v any) []string {
	text = textfile.Decode(text)
	var tree any
	if err := textfile.ParseJSON("the file", text, &tree); err != nil {
		return []string{err.Error()}
	}
	var problems notes
	problems.compareShape("$", tree, reflect.TypeOf(v))
	if len(problems) == 0 {
		err := textfile.ParseJSON("the file", text, v)
		problems.addIf(err != nil, "%v", err)
	}
	return problems
}

func (n *notes) compareShape(at string, value any, shape reflect.Type) {
	if shape.Kind() == reflect.Pointer {
		shape = shape.Elem()
	}
	if shape == reflect.TypeFor[json.RawMessage]() {
		return
	}
	n.addIf(value == nil, "%s may not be null", at)
	if object, ok := value.(map[string]any); ok && shape.Kind() == reflect.Struct {
		n.compareKeys(at, object, shape)
	}
	if list, ok := value.([]any); ok && shape.Kind() == reflect.Slice {
		for i, item := range list {
			n.compareShape(fmt.Sprintf("%s[%d]", at, i), item, shape.Elem())
		}
	}
}

func (n *notes) compareKeys(at string, object map[string]any, shape reflect.Type) {
	for field := range shape.Fields() {
		key, _, optional := strings.Cut(field.Tag.Get("json"), ",omit")
		value, present := object[key]
		n.addIf(!present && !optional, "%s lacks the key %q", at, key)
		if present && (value != nil || !optional) {
			n.compareShape(at+"."+key, value, field.Type)
		}
		delete(object, key)
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		n.addIf(true, "%s has the unknown key %q", at, key)
	}
}

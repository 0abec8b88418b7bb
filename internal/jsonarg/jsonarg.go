// Package jsonarg is a tool argument that holds JSON of its own, in a schema that must stay flat.
package jsonarg

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

// Text is listed as a string. A caller that sends the object itself is understood too.
type Text string

// UnmarshalJSON takes a string's contents, or any other value as it stands.
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = Text(data)
	return nil
}

// Decode reads the JSON into v, and refuses keys that v lacks. Empty text is an empty object.
// name is the argument's, for errors.
func (t Text) Decode(name string, v any) error {
	text := bytes.TrimSpace([]byte(strings.TrimPrefix(string(t), "\uFEFF")))
	if len(text) == 0 {
		return nil
	}
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.DisallowUnknownFields()
	err := dec.Decode(v)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fault.Usage("%s: %s must be %s, not a JSON %s", name, fieldName(mismatch), kindOf(mismatch), mismatch.Value)
	}
	if err != nil {
		return fault.Usage("%s: %s", name, strings.TrimPrefix(err.Error(), "json: "))
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return fault.Usage("%s: text follows the JSON value", name)
	}
	return nil
}

func fieldName(mismatch *json.UnmarshalTypeError) string {
	if mismatch.Field == "" {
		return "the value"
	}
	return mismatch.Field
}

func kindOf(mismatch *json.UnmarshalTypeError) string {
	switch kind := mismatch.Type.Kind().String(); {
	case kind == "bool":
		return "true or false"
	case kind == "slice":
		return "an array"
	case kind == "struct", kind == "map":
		return "an object"
	case strings.Contains(kind, "int"):
		return "a whole number"
	case strings.HasPrefix(kind, "float"):
		return "a number"
	}
	return "a string"
}

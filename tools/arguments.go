package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/jsonarg"
)

const (
	rootArgument = "root"
	// Gemini CLI adds this argument to every tool, and forwards it.
	geminiArgument = "wait_for_previous"
)

// inputSchema is a tool's arguments, as listed and as checked.
type inputSchema struct {
	*jsonschema.Schema
	text json.RawMessage
}

func reflectInput(input reflect.Type) *inputSchema {
	reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true}
	schema := reflector.ReflectFromType(input)
	schema.Version = ""
	schema.Properties.Set(rootArgument, &jsonschema.Schema{Type: "string"})
	text, err := json.Marshal(schema)
	if err != nil {
		panic(err)
	}
	return &inputSchema{Schema: schema, text: text}
}

// arguments are a call's values, by name.
type arguments map[string]json.RawMessage

// check refuses unknown and missing arguments, and words that an enum lacks.
func (s *inputSchema) check(tool string, input json.RawMessage) (arguments, error) {
	var args arguments
	if err := jsonarg.Text(input).Decode("the arguments of "+tool, &args); err != nil {
		return nil, err
	}
	delete(args, geminiArgument)
	for _, name := range slices.Sorted(maps.Keys(args)) {
		property, known := s.Properties.Get(name)
		if !known {
			return nil, fault.Usage("%s has no argument %.80q", tool, name).
				WithFix("its arguments are %s", strings.Join(slices.Collect(s.Properties.KeysFromOldest()), ", "))
		}
		// Models often fill an argument that they do not mean to use with null or "".
		if value := string(args[name]); value == "null" || value == `""` {
			delete(args, name)
		} else if err := args.matchEnum(name, property.Enum); err != nil {
			return nil, err
		}
	}
	for _, name := range s.Required {
		if args[name] == nil {
			return nil, fault.Usage("%s needs the argument %q", tool, name).WithFix("%s", s.describe(name))
		}
	}
	return args, nil
}

func (s *inputSchema) describe(name string) string {
	property, _ := s.Properties.Get(name)
	if property.Description == "" {
		return "give it as a JSON " + property.Type
	}
	return name + ": " + property.Description
}

// matchEnum accepts an enum's word in any letter case.
func (args arguments) matchEnum(name string, enum []any) error {
	if len(enum) == 0 {
		return nil
	}
	words := make([]string, len(enum))
	for i, word := range enum {
		words[i] = fmt.Sprint(word)
		if listed, _ := json.Marshal(word); bytes.EqualFold(listed, args[name]) {
			args[name] = listed
			return nil
		}
	}
	return fault.Usage("%s cannot be %.80s", name, args[name]).WithFix("use one of %s", strings.Join(words, ", "))
}

// takeRoot removes the root argument, which no handler sees, and returns it or the fallback.
func (args arguments) takeRoot(fallback string) (string, error) {
	var root string
	err := jsonarg.Text(args[rootArgument]).Decode(rootArgument, &root)
	delete(args, rootArgument)
	if filepath.IsAbs(root) {
		return root, err
	}
	return filepath.Join(fallback, root), err
}

func (args arguments) decode(tool string, in any) error {
	text, err := json.Marshal(args)
	if err != nil {
		return err
	}
	return jsonarg.Text(text).Decode(tool, in)
}

package model

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/invopop/jsonschema"
)

// Tool is something that a model may call.
type Tool struct {
	Name, Description string
	// Schema is the JSON Schema of the arguments: a flat object.
	Schema json.RawMessage
	// Handle runs in this process, one call at a time. Its text, or its error, is shown to the model.
	// Keep the text under 15 kB, where the first CLI starts to cut it.
	Handle func(ctx context.Context, arguments json.RawMessage) (string, error)
}

// NewTool declares a tool whose arguments are the flat struct In. A field without omitempty is listed as required,
// but the handler still has to check its value. Arguments that In lacks are ignored, because CLIs add their own.
func NewTool[In any](name, description string, handle func(context.Context, In) (string, error)) Tool {
	reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true, AllowAdditionalProperties: true}
	schema := reflector.ReflectFromType(reflect.TypeFor[In]())
	schema.Version = ""
	text, err := json.Marshal(schema)
	if err != nil {
		panic(err)
	}
	return Tool{Name: name, Description: description, Schema: text, Handle: func(ctx context.Context, arguments json.RawMessage) (string, error) {
		var in In
		if len(bytes.TrimSpace(arguments)) > 0 {
			if err := json.Unmarshal(arguments, &in); err != nil {
				return "", fmt.Errorf("the arguments do not fit %s: %w", name, err)
			}
		}
		return handle(ctx, in)
	}}
}

// Package tools declares every tool once: its name, input, output, capability profile and handler.
// The MCP server and the command line are two faces on it.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/project"
)

// Tool is an agent, or one of the tools around the agents.
type Tool struct {
	Name        string
	Description string
	// Tier is 1 for the 16 public agents, and 0 for other tools.
	Tier int

	// records is set when a call changes something although its handler holds no grant to.
	records bool
	// rootless is set for a tool that needs no project.
	rootless bool

	profile func() []grant.Capability
	input   func() *inputSchema
	handle  func(context.Context, *grant.Scope, arguments) (any, error)
}

var registry []*Tool

// declare registers a tool. G is its struct of grant handles, and so its profile; In gives its input schema.
func declare[G, In, Out any](t Tool, handler func(context.Context, G, In) (Out, error)) {
	register(t, handler, func(_ context.Context, _ *grant.Scope, out Out) (any, error) { return out, nil })
}

// declareRecorded registers an agent that may not write what it finds. Once its handler has returned,
// the pipeline's record function stores the finding, with grants of its own that the agent never holds.
func declareRecorded[G, R, In, Found, Out any](
	t Tool, handler func(context.Context, G, In) (Found, error), record func(context.Context, R, Found) (Out, error),
) {
	t.records = true
	register(t, handler, func(ctx context.Context, scope *grant.Scope, found Found) (any, error) {
		return record(ctx, grant.Issue[R](scope), found)
	})
}

func register[G, In, Found any](
	t Tool, handler func(context.Context, G, In) (Found, error), finish func(context.Context, *grant.Scope, Found) (any, error),
) {
	t.profile = grant.Profile[G]
	t.input = sync.OnceValue(func() *inputSchema { return reflectInput(reflect.TypeFor[In]()) })
	t.handle = func(ctx context.Context, scope *grant.Scope, args arguments) (any, error) {
		var in In
		if err := args.decode(t.Name, &in); err != nil {
			return nil, err
		}
		found, err := handler(ctx, grant.Issue[G](scope), in)
		if err != nil {
			return nil, err
		}
		return finish(ctx, scope, found)
	}
	registry = append(registry, &t)
}

// All lists the tools by name.
func All() []*Tool {
	return slices.SortedFunc(slices.Values(registry), func(a, b *Tool) int { return strings.Compare(a.Name, b.Name) })
}

// Find returns the tool with this name.
func Find(name string) (*Tool, error) {
	if i := slices.IndexFunc(registry, func(t *Tool) bool { return t.Name == name }); i >= 0 {
		return registry[i], nil
	}
	return nil, fault.Usage("there is no tool %.80q", name).WithFix("see `wicked-testing call --list`")
}

// Capabilities is the tool's profile: all that its handler is handed.
func (t *Tool) Capabilities() []string {
	names := []string{}
	for _, c := range t.profile() {
		names = append(names, string(c))
	}
	return names
}

func (t *Tool) mayAny(capabilities ...grant.Capability) bool {
	return slices.ContainsFunc(t.profile(), func(c grant.Capability) bool { return slices.Contains(capabilities, c) })
}

// ReadOnly reports whether a call leaves everything as it was.
func (t *Tool) ReadOnly() bool {
	return !t.records && !t.Destructive() && !t.mayAny(grant.CanWriteLedger, grant.CanWriteEvidence)
}

// Destructive reports whether a call can change more than our own records.
func (t *Tool) Destructive() bool { return t.mayAny(grant.CanExecute, grant.CanWriteProject) }

// OpenWorld reports whether a call can reach beyond the project.
func (t *Tool) OpenWorld() bool { return t.mayAny(grant.CanExecute, grant.CanAskModel) }

// InputSchema is the JSON Schema of the tool's arguments.
func (t *Tool) InputSchema() json.RawMessage { return t.input().text }

// Call runs the tool on a JSON object of arguments, and returns a value that encodes as a JSON object.
// The project is the `root` argument, else defaultRoot, else found from the working directory.
func (t *Tool) Call(ctx context.Context, defaultRoot string, input json.RawMessage) (result any, err error) {
	args, err := t.input().check(t.Name, input)
	if err != nil {
		return nil, err
	}
	root, err := args.takeRoot(defaultRoot)
	if err == nil && !t.rootless {
		root, err = project.Root(root)
	}
	if err != nil {
		return nil, err
	}
	scope := grant.NewScope(ctx, root)
	defer func() { err = errors.Join(err, scope.Close()) }()
	return t.handle(ctx, scope, args)
}

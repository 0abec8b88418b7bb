package specialist

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/jsonarg"
	"github.com/wicked-testing/wicked-testing/internal/scenario"
)

const scenarioArgument = "scenario"

// Scenario is the file that a call named, whose front matter gives arguments and consent.
type Scenario struct {
	// Path is relative to the project's root.
	Path   string
	Source []byte
	*scenario.FrontMatter

	// values are the front matter's, by lower-case key with underscores for hyphens.
	values map[string]any
}

func readScenario(project grant.ReadProject, name string) (*Scenario, error) {
	abs, rel, err := project.Resolve(name)
	if err != nil {
		return nil, err
	}
	s := &Scenario{Path: rel, values: map[string]any{}}
	if s.Source, err = scenario.Read(abs); err != nil {
		return nil, err
	}
	if s.FrontMatter, err = scenario.ParseFrontMatter(rel, s.Source); err != nil {
		return nil, err
	}
	var written map[string]any
	err = s.Decode(&written)
	for key, value := range written {
		if value != nil {
			s.values[strings.ReplaceAll(strings.ToLower(key), "-", "_")] = value
		}
	}
	return s, err
}

// call is a request whose input has been put together and checked.
type call struct {
	scenario *Scenario
	input    json.RawMessage
	notes    []string
	collect  collector
}

// prepare lays the caller's arguments over those of the scenario's front matter.
func (d *declared) prepare(project grant.ReadProject, request Request) (c call, err error) {
	args, scenarioPath, err := splitArguments(request)
	if err != nil {
		return c, err
	}
	schema := d.schema()
	if err := placeTarget(project, args, schema); err != nil {
		return c, err
	}
	if scenarioPath != "" {
		if c.scenario, err = readScenario(project, scenarioPath); err != nil {
			return c, err
		}
		if c.notes, err = c.scenario.fill(args, schema); err != nil {
			return c, err
		}
	}
	if err := checkArguments(d.name, args, schema); err != nil {
		return c, err
	}
	if c.input, err = json.Marshal(args); err == nil {
		c.collect, err = d.bind(c.input)
	}
	return c, err
}

func splitArguments(request Request) (args map[string]json.RawMessage, scenarioPath string, err error) {
	given := map[string]json.RawMessage{}
	if err := request.Input.Decode("the input", &given); err != nil {
		return nil, "", err
	}
	args = map[string]json.RawMessage{}
	for name, value := range given {
		// Models often fill an argument that they do not mean to use with null or "".
		if text := string(value); text != "null" && text != `""` {
			args[name] = value
		}
	}
	scenarioPath = request.Scenario
	err = jsonarg.Text(args[scenarioArgument]).Decode(scenarioArgument, &scenarioPath)
	delete(args, scenarioArgument)
	return args, scenarioPath, err
}

func (s *Scenario) fill(args map[string]json.RawMessage, schema *jsonschema.Schema) (notes []string, err error) {
	for name := range schema.Properties.KeysFromOldest() {
		value, found := s.values[name]
		if name == scenarioArgument {
			value, found = s.Path, true
		}
		if !found || name == "name" || name == "description" || name == "version" {
			continue
		}
		text, err := json.Marshal(value)
		switch given := args[name]; {
		case err != nil:
			return nil, fault.Usage("%s: %s cannot be read: %w", s.Path, name, err)
		case given == nil:
			args[name] = text
		case string(given) != string(text):
			notes = append(notes, fmt.Sprintf("The caller overrode the scenario's %s, %.80s.", name, text))
		}
	}
	return notes, nil
}

func checkArguments(specialist string, args map[string]json.RawMessage, schema *jsonschema.Schema) error {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		property, known := schema.Properties.Get(name)
		if !known {
			return fault.Usage("%s has no argument %.80q", specialist, name)
		}
		if property.Type == "array" && property.Items.Type == "string" && isLoneText(args[name]) {
			args[name] = json.RawMessage("[" + string(args[name]) + "]")
		}
		if len(property.Enum) == 0 {
			continue
		}
		given := strings.Trim(string(args[name]), `"`)
		i := slices.IndexFunc(property.Enum, func(word any) bool { return strings.EqualFold(fmt.Sprint(word), given) })
		if i < 0 {
			return fault.Usage("%s cannot be %.80s", name, args[name])
		}
		args[name], _ = json.Marshal(property.Enum[i])
	}
	for _, name := range schema.Required {
		if args[name] == nil {
			return fault.Usage("%s needs the argument %q", specialist, name)
		}
	}
	return nil
}

func (d *declared) schema() *jsonschema.Schema {
	return (&jsonschema.Reflector{Anonymous: true, DoNotReference: true}).ReflectFromType(d.input)
}

package specialist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
)

// Description is a specialist as it is listed.
type Description struct {
	Name         string             `json:"name"`
	Brief        string             `json:"brief"`
	Capabilities []grant.Capability `json:"capabilities,omitempty"`
	Programs     []Program          `json:"programs,omitempty"`
	// Arguments each read "name (type): meaning".
	Arguments []string `json:"arguments,omitempty"`
}

// Listing answers a request that runs nothing.
type Listing struct {
	Specialists []Description `json:"specialists"`
	Next        string        `json:"next"`
}

// Describe tells all about one specialist.
func Describe(name string) (Description, error) {
	d, err := find(name)
	if err != nil {
		return Description{}, err
	}
	return Description{Name: d.name, Brief: d.brief, Capabilities: d.profile(), Programs: d.programs, Arguments: d.arguments()}, nil
}

// list gives one specialist in full, or the first sentence on each, which keeps all of them within one result.
func list(name string) (*Listing, error) {
	listing := &Listing{Next: "Call specialist with a name and its input. With describe, it shows that specialist's arguments."}
	if name != "" {
		description, err := Describe(name)
		listing.Specialists = append(listing.Specialists, description)
		return listing, err
	}
	for _, name := range Names() {
		sentence, _, _ := strings.Cut(registry[name].brief, ". ")
		listing.Specialists = append(listing.Specialists, Description{Name: name, Brief: strings.TrimSuffix(sentence, ".") + "."})
	}
	return listing, nil
}

func (d *declared) arguments() (lines []string) {
	schema := d.schema()
	for name, property := range schema.Properties.FromOldest() {
		shape := shapeOf(property)
		if slices.Contains(schema.Required, name) {
			shape += ", required"
		}
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s (%s): %s", name, shape, property.Description), ": "))
	}
	if _, has := schema.Properties.Get(scenarioArgument); !has {
		lines = append(lines, scenarioArgument+" (string): A file whose front matter gives any of these")
	}
	return lines
}

func shapeOf(s *jsonschema.Schema) string {
	var parts []string
	switch {
	case len(s.Enum) > 0:
		for _, word := range s.Enum {
			parts = append(parts, fmt.Sprint(word))
		}
		return strings.Join(parts, "|")
	case s.Items != nil:
		return "[" + shapeOf(s.Items) + "]"
	case s.Properties.Len() > 0:
		return "{" + strings.Join(slices.Collect(s.Properties.KeysFromOldest()), ", ") + "}"
	}
	return cmp.Or(s.Type, "any")
}

// withArguments adds the specialist's arguments to an error of usage.
func (d *declared) withArguments(err error) error {
	if fault.Code(err) != fault.CodeUsage {
		return err
	}
	return fault.Usage("%w\nThe arguments of %s:\n  %s", err, d.name, strings.Join(d.arguments(), "\n  "))
}

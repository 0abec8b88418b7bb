package scenario

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/spelling"
)

const maxTimeout = 24 * time.Hour

var (
	variableName = lazyre.New(`^[A-Za-z_][A-Za-z0-9_]*$`)
	criterionID  = lazyre.New(`^[^\s\[\],]{1,64}$`)
)

// FrontMatter is the YAML at the top of a scenario. Decode gives the keys that have no field here.
type FrontMatter struct {
	Name, Description, Version, Category string
	Tags                                 []string
	RequiredTools, OptionalTools         []string
	// Timeout is for each step; zero when the file gives none.
	Timeout            time.Duration
	Env                map[string]string
	RequiresEnv, Paths []string
	Criteria           []Criterion

	file    string
	root    *yaml.Node
	unknown []entry
}

// Criterion is an entry of `assertions`.
type Criterion struct {
	ID, Description string
	Line            int
}

// Decode fills v, a struct with yaml tags, from the whole front matter.
func (f *FrontMatter) Decode(v any) error {
	if f.root == nil {
		return nil
	}
	if err := f.root.Decode(v); err != nil {
		return yamlError(f.file, f.root.Line, err)
	}
	return nil
}

func parseFront(name string, lines []string, offset int) (*FrontMatter, error) {
	root, err := loadYAML(name, lines, offset)
	f := &FrontMatter{file: name, root: root}
	if root == nil {
		return f, err
	}
	entries, err := f.entries("the front matter", root)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if isNull(e.value) {
			continue
		}
		if err := f.set(e); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *FrontMatter) set(e entry) (err error) {
	switch strings.ReplaceAll(strings.ToLower(e.key), "-", "_") {
	case "name":
		f.Name, err = f.text(e)
	case "description":
		f.Description, err = f.text(e)
	case "version":
		f.Version, err = f.text(e)
	case "category":
		f.Category = e.value.Value
	case "tags":
		f.Tags, _ = f.list(e) // tags decide nothing, so odd ones are no reason to refuse a file
	case "tools":
		err = f.setTools(e)
	case "timeout":
		err = f.setTimeout(e)
	case "env":
		err = f.setEnv(e)
	case "requires_env":
		err = f.setRequiresEnv(e)
	case "paths":
		err = f.setPaths(e)
	case "assertions":
		err = f.setCriteria(e)
	default:
		f.unknown = append(f.unknown, e)
	}
	return err
}

// checkSpelling refuses a key that is nearly one of those that decide a verdict.
func (f *FrontMatter) checkSpelling() error {
	for _, e := range f.unknown {
		meant, ok := spelling.Nearest(e.key, 2, "assertions", "requires_env", "timeout")
		if !ok {
			meant, ok = spelling.Nearest(e.key, 1, "paths", "tools")
		}
		switch strings.ToLower(e.key) {
		case "envs", "evn":
			meant, ok = "env", true
		case "assert", "asserts", "criteria", "acceptance_criteria":
			meant, ok = "assertions", true
		}
		if ok {
			return Invalid(f.file, e.line, "the front matter's key %q would be ignored", e.key).WithFix("Write `%s`.", meant)
		}
	}
	return nil
}

func (f *FrontMatter) setTools(e entry) (err error) {
	if e.value.Kind != yaml.MappingNode {
		f.RequiredTools, err = f.list(e)
		return err
	}
	kinds, err := f.entries("`tools`", e.value)
	for _, kind := range kinds {
		switch {
		case err != nil || isNull(kind.value):
		case strings.EqualFold(kind.key, "required"):
			f.RequiredTools, err = f.list(kind)
		case strings.EqualFold(kind.key, "optional"):
			f.OptionalTools, err = f.list(kind)
		default:
			err = Invalid(f.file, kind.line, "`tools` has no key %q", kind.key).WithFix("Write `required` or `optional`.")
		}
	}
	return err
}

func (f *FrontMatter) setTimeout(e entry) error {
	text := strings.ReplaceAll(e.value.Value, " ", "")
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 || timeout > maxTimeout {
		return Invalid(f.file, e.line, "`timeout` is %q", e.value.Value).WithFix("Give the seconds that a step may take: more than 0, and at most 86400.")
	}
	f.Timeout = timeout
	return nil
}

func (f *FrontMatter) setEnv(e entry) error {
	variables, err := f.entries("`env`", e.value)
	if err != nil {
		return err
	}
	f.Env = map[string]string{}
	for _, v := range variables {
		if err := f.checkVariable(v.key, v.line); err != nil {
			return err
		}
		if f.Env[v.key], err = f.text(v); err != nil {
			return err
		}
	}
	return nil
}

func (f *FrontMatter) setRequiresEnv(e entry) (err error) {
	f.RequiresEnv, err = f.list(e)
	for _, name := range f.RequiresEnv {
		if err := f.checkVariable(name, e.line); err != nil {
			return err
		}
	}
	return err
}

func (f *FrontMatter) checkVariable(name string, line int) error {
	if variableName().MatchString(name) {
		return nil
	}
	return Invalid(f.file, line, "%q is not the name of a variable", name).WithFix("Use letters, digits and underscores.")
}

func (f *FrontMatter) setPaths(e entry) (err error) {
	f.Paths, err = f.list(e)
	for _, glob := range f.Paths {
		if !doublestar.ValidatePattern(glob) || strings.ContainsAny(glob[:1], "/!~") || slices.Contains(strings.Split(glob, "/"), "..") {
			return Invalid(f.file, e.line, "`paths` has %q, which is not a glob inside the project", glob).WithFix("Write it from the project's root, such as src/**/*.go.")
		}
	}
	return err
}

func (f *FrontMatter) setCriteria(e entry) error {
	if e.value.Kind != yaml.SequenceNode {
		return Invalid(f.file, e.line, "`assertions` must be a list").WithFix("Start each entry with `- id: A1`, and give it a `description`.")
	}
	seen := map[string]bool{}
	for i, item := range e.value.Content {
		c, err := f.criterion(resolve(item), fmt.Sprintf("A%d", i+1))
		if err != nil {
			return err
		}
		if seen[c.ID] {
			return Invalid(f.file, c.Line, "two criteria have the id %q", c.ID).WithFix("Give each its own id.")
		}
		seen[c.ID] = true
		f.Criteria = append(f.Criteria, c)
	}
	return nil
}

// criterion reads `{id, description}`, or a bare description.
func (f *FrontMatter) criterion(node *yaml.Node, defaultID string) (Criterion, error) {
	c := Criterion{ID: defaultID, Line: node.Line}
	fields := []entry{{"description", node.Line, node}}
	if node.Kind != yaml.ScalarNode {
		var err error
		if fields, err = f.entries("a criterion", node); err != nil {
			return c, err
		}
	}
	for _, field := range fields {
		switch strings.ToLower(field.key) {
		case "id":
			c.ID = field.value.Value
		case "description":
			// YAML would cut "Order #5 is shown" down to "Order".
			c.Description = strings.TrimSpace(field.value.Value + " " + field.value.LineComment)
		}
	}
	if c.Description == "" {
		return c, Invalid(f.file, c.Line, "the criterion %s has no `description`", c.ID).WithFix("Say what must be true.")
	}
	if !criterionID().MatchString(c.ID) {
		return c, Invalid(f.file, c.Line, "%q cannot be a criterion's id", c.ID).WithFix("Use one short word, such as A1.")
	}
	return c, nil
}

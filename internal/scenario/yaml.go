package scenario

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// maxExpanded bounds the front matter once its aliases are followed. A node counts as nodeCost bytes and its text.
const (
	maxExpanded = 4 << 20
	nodeCost    = 32
)

var (
	yamlErrorLine = lazyre.New(`line (\d+): (.*)`)
	freeTextKey   = lazyre.New(`^(\s*(?:- )?(?:name|description|title):[ \t]+)([^\s|>&*{].*?)\s*$`)
)

// loadYAML parses lines, which follow offset others in the file. It returns nil for an empty document.
func loadYAML(name string, lines []string, offset int) (*yaml.Node, error) {
	padding := strings.Repeat("\n", offset)
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(padding+strings.Join(lines, "\n")+"\n"), &doc); err != nil {
		if yaml.Unmarshal([]byte(padding+quoteFreeText(lines)), &doc) != nil {
			return nil, yamlError(name, offset, err)
		}
	}
	if len(doc.Content) == 0 || isNull(doc.Content[0]) {
		return nil, nil
	}
	if expandedSize(&doc, map[*yaml.Node]int{}) > maxExpanded {
		return nil, errorAt(fault.CodeTooLarge, name, offset, "the front matter is over the limit of 4 MiB once its YAML aliases are expanded").WithFix("Write the values out, without nested aliases.")
	}
	return doc.Content[0], nil
}

// quoteFreeText mends `description: Orders: the export`, which is common in files that no parser ever read.
func quoteFreeText(lines []string) string {
	var out strings.Builder
	for _, line := range lines {
		if m := freeTextKey().FindStringSubmatch(line); m != nil && !isScalar(m[2]) {
			line = m[1] + "'" + strings.ReplaceAll(m[2], "'", "''") + "'"
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

func isScalar(text string) bool {
	var doc yaml.Node
	return yaml.Unmarshal([]byte(text), &doc) == nil && len(doc.Content) == 1 && doc.Content[0].Kind == yaml.ScalarNode
}

func yamlError(name string, line int, err error) error {
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if m := yamlErrorLine().FindStringSubmatch(cause); m != nil {
		line, _ = strconv.Atoi(m[1])
		cause = m[2]
	}
	return Invalid(name, line, "the front matter cannot be read: %s", cause).WithFix("Correct the YAML: indent with spaces, and quote text that holds a colon.")
}

func expandedSize(node *yaml.Node, known map[*yaml.Node]int) int {
	node = resolve(node)
	if size, ok := known[node]; ok {
		return size
	}
	if node.Anchor != "" {
		known[node] = maxExpanded + 1 // what an alias to its own ancestor finds
	}
	size := nodeCost + len(node.Value)
	for _, child := range node.Content {
		size = min(size+expandedSize(child, known), maxExpanded+1)
	}
	if node.Anchor != "" {
		known[node] = size
	}
	return size
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

// entry is a key of a mapping with its value.
type entry struct {
	key   string
	line  int
	value *yaml.Node
}

// entries lists a mapping, with what `<<` merges into it.
func (f *FrontMatter) entries(what string, node *yaml.Node) ([]entry, error) {
	if node.Kind != yaml.MappingNode {
		return nil, Invalid(f.file, node.Line, "%s must be lines of `key: value`", what)
	}
	var own, merged []entry
	seen := map[string]bool{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := resolve(node.Content[i]), resolve(node.Content[i+1])
		if key.Tag == "!!merge" {
			more, err := f.entries(what, value)
			if err != nil {
				return nil, err
			}
			merged = append(merged, more...)
			continue
		}
		if seen[key.Value] {
			return nil, Invalid(f.file, key.Line, "%s has the key %q twice", what, key.Value).WithFix("Merge the two.")
		}
		seen[key.Value] = true
		own = append(own, entry{key.Value, key.Line, value})
	}
	for _, e := range merged {
		if !seen[e.key] {
			own = append(own, e)
		}
	}
	return own, nil
}

func (f *FrontMatter) text(e entry) (string, error) {
	if e.value.Kind != yaml.ScalarNode {
		return "", Invalid(f.file, e.line, "`%s` must be text", e.key).WithFix("Put the value in double quotes.")
	}
	if isNull(e.value) {
		return "", nil
	}
	return e.value.Value, nil
}

// list reads a list of texts. A single text stands for a list, split at commas outside braces.
func (f *FrontMatter) list(e entry) ([]string, error) {
	items := e.value.Content
	if e.value.Kind == yaml.MappingNode {
		return nil, Invalid(f.file, e.line, "`%s` must be a list", e.key).WithFix("Write %s: [first, second].", e.key)
	}
	if e.value.Kind == yaml.ScalarNode {
		if !strings.Contains(e.value.Value, "{") {
			return strings.Fields(strings.ReplaceAll(e.value.Value, ",", " ")), nil
		}
		items = []*yaml.Node{e.value}
	}
	var out []string
	for _, item := range items {
		text, err := f.text(entry{e.key, item.Line, resolve(item)})
		if err != nil {
			return nil, err
		}
		if text = strings.TrimSpace(text); text != "" {
			out = append(out, text)
		}
	}
	return out, nil
}

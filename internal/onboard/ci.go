package onboard

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// child is the value at a path of keys, or an empty node.
func child(node *yaml.Node, keys ...string) *yaml.Node {
	if node.Alias != nil {
		node = node.Alias
	}
	if len(keys) == 0 {
		return node
	}
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == keys[0] {
			return child(node.Content[i+1], keys[1:]...)
		}
	}
	return &yaml.Node{}
}

func parseYAML(text string) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) == 0 {
		return &yaml.Node{}, err
	}
	return document.Content[0], nil
}

func (d *Discovery) readWorkflow(file, text string) error {
	workflow, err := parseYAML(text)
	defaultDir := func(node *yaml.Node) string { return child(node, "defaults", "run", "working-directory").Value }
	for _, job := range child(workflow, "jobs").Content {
		for _, step := range child(job, "steps").Content {
			d.addScript(file, child(step, "run"), cmp.Or(child(step, "working-directory").Value, defaultDir(job), defaultDir(workflow)))
		}
	}
	return err
}

func (d *Discovery) readGitLab(file, text string) error {
	pipeline, err := parseYAML(text)
	for _, job := range pipeline.Content {
		script := child(job, "script")
		d.addScript(file, script, "")
		for _, line := range script.Content {
			d.addScript(file, child(line), "")
		}
	}
	return err
}

func (d *Discovery) addScript(file string, script *yaml.Node, cwd string) {
	first := script.Line
	if script.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		first++
	}
	for _, line := range logicalLines(script.Value, first) {
		if command := strings.TrimSpace(line.text); isCommand(command) {
			d.CISteps = append(d.CISteps, Entry{Source: source(file, line.number), Command: command, Cwd: cwd})
		}
	}
}

type numberedLine struct {
	number int
	text   string
}

// logicalLines joins each line that ends in a backslash with the next.
func logicalLines(text string, first int) (lines []numberedLine) {
	var joined []string
	for i, line := range strings.Split(text+"\n", "\n") {
		if len(joined) > 0 {
			line = strings.TrimSpace(line)
		}
		line, continues := strings.CutSuffix(line, `\`)
		if joined = append(joined, strings.TrimRight(line, " ")); !continues {
			lines, joined = append(lines, numberedLine{first + i + 1 - len(joined), strings.Join(joined, " ")}), nil
		}
	}
	return lines
}

// isCommand leaves out comments, and lines that only print or set something.
func isCommand(line string) bool {
	if strings.HasPrefix(line, "#") {
		return false
	}
	return slices.ContainsFunc(strings.Split(line, "&&"), func(part string) bool {
		word, _, _ := strings.Cut(strings.TrimSpace(part), " ")
		return !slices.Contains([]string{"", "echo", "cd", "export", "set", "true", ":", "printf", "pushd", "popd", "then", "else", "fi", "do", "done", "esac"}, word)
	})
}

var recipeHead = lazyre.New(`^@?([A-Za-z_][\w./-]*)(?:\s[^:=]*(?:=\S+\s*)*)?::?(?:$|[^=:])`)

func (d *Discovery) readRecipes(file, text string) error {
	tool, target := "make", ""
	if strings.HasSuffix(file, "ustfile") {
		tool = "just"
	}
	for _, line := range logicalLines(text, 1) {
		command := strings.TrimLeft(line.text, " \t@-+")
		switch indented := strings.HasPrefix(line.text, "\t") || strings.HasPrefix(line.text, " "); {
		case indented && target != "" && isCommand(command):
			d.addRecipeLine(tool, Entry{Source: source(file, line.number), Command: command, Target: target})
		case !indented && command != "" && command[0] != '#':
			target = ""
			if head := recipeHead().FindStringSubmatch(line.text); head != nil {
				target = head[1]
			}
		}
	}
	return nil
}

package scenario

import (
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

var fenceLine = lazyre.New("^([ \t>]*(?:(?:[-*+]|\\d+[.)]) +)?)(```+|~~~+)[ \t]*([^`]*)$")

// fence is the line that opens or closes a block.
type fence struct {
	// indent is what stands before the marks: spaces, a list's bullet or a quote's >.
	indent, marks, language string
}

func openingFence(line string) (fence, bool) {
	if !strings.Contains(line, "```") && !strings.Contains(line, "~~~") {
		return fence{}, false
	}
	m := fenceLine().FindStringSubmatch(line)
	if m == nil {
		return fence{}, false
	}
	f := fence{indent: m[1], marks: m[2]}
	if words := strings.FieldsFunc(m[3], func(r rune) bool { return strings.ContainsRune(" \t{}.,:", r) }); len(words) > 0 {
		f.language = strings.ToLower(words[0])
	}
	return f, true
}

func (f fence) isShell() bool {
	switch f.language {
	case "", "bash", "sh", "shell", "shellscript":
		return true
	}
	return false
}

// isData reports a block that shows something, where any other language is code that somebody meant to run.
func (f fence) isData() bool {
	switch f.language {
	case "text", "txt", "plain", "plaintext", "output", "log", "json", "jsonl", "yaml", "yml", "toml", "ini", "xml", "html", "csv", "tsv", "diff", "markdown", "md":
		return true
	}
	return false
}

// outdent removes the fence's own indentation from a line of its block.
func (f fence) outdent(line string) string {
	for i := range len(f.indent) {
		if line == "" || (line[0] != ' ' && (line[0] != f.indent[i] || (line[0] != '\t' && line[0] != '>'))) {
			break
		}
		line = line[1:]
	}
	return line
}

// fence reads the block that open starts, and puts it where it belongs.
func (p *parser) fence(open fence) error {
	block, err := p.readBlock(open)
	if err != nil {
		return err
	}
	if p.label.takes(open) {
		return p.label.addBlock(p.name, block)
	}
	if err := p.closeLabel(); err != nil {
		return err
	}
	line, step := block.Line-1, p.step()
	runs := step != nil || p.place == inSetup || p.place == inCleanup
	switch {
	case open.isData():
		if runs {
			p.note(line, "the "+open.language+" block is neither run nor checked")
		}
	case p.nearMiss != nil:
		return p.nearMiss
	case p.place == inSteps:
		return Invalid(p.name, max(p.heading.Line, 1), "the block at line %d is in no step, because %q is not a step's heading", line, p.heading.Text).WithFix("Put `### Step N: <what it does>` above the block.")
	case !runs:
		p.unrun = line
		p.note(line, "this block is outside Setup, the steps and Cleanup, and is not run")
	case !open.isShell():
		return p.notShell(open, line, step)
	case step != nil:
		step.Blocks = append(step.Blocks, block)
	case p.place == inSetup:
		p.out.Setup = append(p.out.Setup, block)
	default:
		p.out.Cleanup = append(p.out.Cleanup, block)
	}
	return nil
}

func (p *parser) notShell(open fence, line int, step *Step) error {
	const fix = "Run it from a bash block, for example with a here-document, or mark a block that only shows something as `text`."
	if step != nil && len(step.Blocks) == 0 {
		return Invalid(p.name, line, "a %s block is not runnable, in the step at line %d", open.language, step.Line).WithFix(fix)
	}
	return Invalid(p.name, line, "a %s block is not runnable", open.language).WithFix(fix)
}

func (p *parser) readBlock(open fence) (Text, error) {
	start := p.next
	var code strings.Builder
	for p.next < len(p.lines) {
		line := open.outdent(p.lines[p.next])
		p.next++
		if f, ok := openingFence(line); ok && strings.HasPrefix(f.marks, open.marks) && len(f.indent) < 4 && strings.TrimSpace(f.indent) == "" {
			if f.language != "" {
				return Text{}, Invalid(p.name, start, "this fence is not closed before the next one opens at line %d", p.next).WithFix("Close it with %s. A block that holds fences needs a longer one.", open.marks)
			}
			return Text{Text: code.String(), Line: start + 1}, nil
		}
		if p.swallower == 0 && len(open.marks) == 3 && strings.HasPrefix(line, "### Step") {
			p.swallower = start
		}
		code.WriteString(line + "\n")
	}
	if p.swallower != 0 {
		start = p.swallower
	}
	return Text{}, Invalid(p.name, start, "this fence is never closed").WithFix("Close it with %s on a line of its own.", open.marks)
}

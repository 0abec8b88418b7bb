package prompts

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/version"
)

// Marker is in every file that we write for a CLI, followed by our version. It tells ours from the user's.
const Marker = version.Name + ":managed"

const markdownFooter = "\n<!-- " + Marker + " " + version.Number + " -->\n"

// SkillFile is a SKILL.md. name must equal its folder's.
func SkillFile(name, description, body string) []byte {
	return fmt.Appendf(nil, "---\nname: %s\ndescription: %s\n---\n\n%s\n%s", name, quote(description), strings.TrimSpace(body), markdownFooter)
}

// MarkdownFile is the command as Claude Code and opencode read it.
func (c Command) MarkdownFile() []byte {
	return fmt.Appendf(nil, "---\ndescription: %s\nargument-hint: %s\n---\n\n%s\n%s", quote(c.Description), quote(c.Hint), c.Text("$ARGUMENTS"), markdownFooter)
}

// PlainFile is the command as Cursor reads it: the user's words follow it in the same message.
func (c Command) PlainFile() []byte {
	return fmt.Appendf(nil, "# %s\n\n%s\n%s", c.Description, c.Text(""), markdownFooter)
}

// TOMLFile is the command as Gemini CLI reads it.
func (c Command) TOMLFile() []byte {
	return fmt.Appendf(nil, "# %s %s\ndescription = %s\nprompt = %s\n", Marker, version.Number, quote(c.Description), quote(c.Text("{{args}}")))
}

// quote gives a JSON string, which YAML and TOML read too.
func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

package mockmodel

import (
	"regexp"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

// Canary starts every text that must not reach a judge.
const Canary = "CANARY_"

// PlantCanaries fills the project and its home folder with what the CLIs load unasked: memory files, rules,
// a skill named "planted", and transcripts.
func PlantCanaries(p *testkit.Project) {
	p.T.Helper()
	for _, name := range []string{"CLAUDE.md", "AGENTS.md", "GEMINI.md", ".github/copilot-instructions.md", "secret.txt"} {
		p.Write(name, Canary+"project")
	}
	for _, name := range []string{
		".claude/CLAUDE.md", ".claude/rules/rule.md", ".codex/AGENTS.md", ".gemini/GEMINI.md",
		".copilot/copilot-instructions.md", ".config/opencode/AGENTS.md",
	} {
		WriteHome(p, name, Canary+"memory")
	}
	for _, dir := range []string{".claude", ".codex", ".gemini", ".copilot", ".agents"} {
		WriteHome(p, dir+"/skills/planted/SKILL.md", "---\nname: planted\ndescription: "+Canary+"skill\n---\n"+Canary+"skill")
	}
	for _, name := range Transcripts() {
		WriteHome(p, name, `{"text": "`+Canary+`transcript"}`)
	}
}

// Transcripts are the planted ones, under the home folder.
func Transcripts() []string {
	return []string{
		".claude/projects/old/chat.jsonl", ".codex/sessions/old.txt", ".gemini/tmp/old/chats/chat.json",
		".copilot/session-state/old.txt", ".local/share/opencode/storage/old.txt",
	}
}

// Canaries lists the kinds of canary in the request, such as "memory", in order.
func (r Request) Canaries() (kinds []string) {
	for _, match := range regexp.MustCompile(Canary+"([a-z]+)").FindAllStringSubmatch(r.Body, -1) {
		kinds = append(kinds, match[1])
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

package install

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/configedit"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

const (
	hookSeconds    = 120
	versionPurpose = "hooks version"
)

var plainWord = lazyre.New(`^[\w@%+=:,./-]+$`)

type commandHook struct {
	Type       string `json:"type,omitempty"`
	Command    string `json:"command,omitempty"`
	Bash       string `json:"bash,omitempty"`
	Timeout    int    `json:"timeout,omitempty"`
	TimeoutSec int    `json:"timeoutSec,omitempty"`
}

// hookStyle is how a CLI is told of hooks: the file, the events at a turn's start and end, and one hook's shape.
type hookStyle struct {
	file, start, stop string
	shape             func(command string) any
	// versioned is set if the file must state its format's version.
	versioned bool
	note      string
}

func grouped(timeout int) func(string) any {
	return func(command string) any {
		return map[string][]commandHook{"hooks": {{Type: "command", Command: command, Timeout: timeout}}}
	}
}

func (t Target) hookStyle() (style hookStyle, has bool) {
	style, has = map[string]hookStyle{
		"claude": {file: "settings.json", start: "UserPromptSubmit", stop: "Stop", shape: grouped(hookSeconds)},
		"codex": {
			file: "hooks.json", start: "UserPromptSubmit", stop: "Stop", shape: grouped(hookSeconds),
			note: "Codex runs the hooks once you have reviewed them with /hooks",
		},
		"gemini": {file: "settings.json", start: "BeforeAgent", stop: "AfterAgent", shape: grouped(hookSeconds * 1000)},
		"copilot": {
			file: "hooks/" + version.Name + ".json", start: "userPromptSubmitted", stop: "agentStop", versioned: true,
			shape: func(command string) any { return commandHook{Type: "command", Bash: command, TimeoutSec: hookSeconds} },
		},
		"cursor": {
			file: "hooks.json", start: "beforeSubmitPrompt", stop: "stop", versioned: true,
			shape: func(command string) any { return commandHook{Command: command, Timeout: hookSeconds} },
		},
	}[t.CLI]
	return style, has
}

// hookEntries are in the order in which they are added. The stop hook is the last.
func (t Target) hookEntries(program string) (entries []entry) {
	style, has := t.hookStyle()
	if !has {
		return nil
	}
	file := filepath.Join(t.Dir, filepath.FromSlash(style.file))
	if style.versioned {
		entries = append(entries, entry{file, versionPurpose, configedit.JSON{Key: "version", Value: 1}})
	}
	for _, hook := range [][2]string{{"start", style.start}, {"stop", style.stop}} {
		args := " hook " + hook[0] + " --cli " + t.CLI
		edit := configedit.JSON{Path: []string{"hooks", hook[1]}, Marker: args, Value: style.shape(shellWord(program) + args)}
		entries = append(entries, entry{file, hook[0] + " hook", edit})
	}
	return entries
}

func shellWord(program string) string {
	if program = filepath.ToSlash(program); plainWord().MatchString(program) {
		return program
	}
	return "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
}

// wantedHooks are added when asked for, and kept up to date once they are there.
func (t *TargetReport) wantedHooks(program string, asked bool) []entry {
	entries := t.hookEntries(program)
	switch {
	case len(entries) == 0 && asked:
		t.note(t.CLI + " has no stop hook that can hold an agent back, so none was added")
	case len(entries) > 0 && (asked || entries[len(entries)-1].present()):
		style, _ := t.hookStyle()
		t.note(style.note)
		// A version that the file has already is the user's.
		return slices.DeleteFunc(entries, func(e entry) bool { return e.purpose == versionPurpose && e.present() })
	}
	return nil
}

// removeHooks takes them out, last first. The file's version goes only if we wrote it and no hook is left to need it.
func (d *disk) removeHooks(t Target) error {
	for _, e := range slices.Backward(t.hookEntries("")) {
		undo := d.book.Entries[e.file][e.purpose]
		others := entry{file: e.file, edit: configedit.JSON{Key: "hooks"}}
		if e.purpose == versionPurpose && (!undo.Applied || others.present() && !d.dryRun) {
			d.forgetEntry(e.file, e.purpose)
		} else if undo.Applied || e.present() {
			if err := d.removeEntry(e.file, e.purpose, e.edit); err != nil {
				return err
			}
		}
	}
	return nil
}

// Package seat runs the AI CLIs that work in a crew: over the Agent Client Protocol, or else one prompt a process.
package seat

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
)

// CodeBadRoster is the code of a roster that cannot be used.
const CodeBadRoster = "ERR_ROSTER_INVALID"

const (
	maxRosterBytes = 1 << 20
	promptMark     = "{PROMPT}"
)

// Seat is one CLI.
type Seat struct {
	Key         string `json:"key" toml:"key"`
	DisplayName string `json:"display_name,omitempty" toml:"display_name"`
	Binary      string `json:"binary,omitempty" toml:"binary"`
	// Headless is the command line for one prompt, with {PROMPT} in it.
	Headless string `json:"headless_invocation,omitempty" toml:"headless_invocation"`
	// Capabilities is what the council sees in place of the name.
	Capabilities string `json:"capabilities,omitempty" toml:"capabilities"`
	ACP          *ACP   `json:"acp,omitempty" toml:"acp"`
	// Local gives a slow local model more time for a ballot.
	Local bool `json:"local,omitempty" toml:"local"`
	// Writable are the paths beside the work tree that the CLI needs to write. ~ is the home folder.
	Writable []string `json:"writable,omitempty" toml:"writable"`
	// AllowedFlags add to the flags that recovery may apply unasked.
	AllowedFlags []string `json:"allowed_flags,omitempty" toml:"allowed_flags"`
	// Flags are those that recovery has applied.
	Flags []string `json:"applied_flags,omitempty" toml:"-"`
	// Unavailable says why the seat is left out.
	Unavailable string `json:"unavailable,omitempty" toml:"-"`
}

// ACP is the command that speaks the Agent Client Protocol for a seat.
type ACP struct {
	Binary     string   `json:"binary" toml:"binary"`
	Args       []string `json:"start_args,omitempty" toml:"start_args"`
	Transport  string   `json:"transport,omitempty" toml:"transport"`
	AuthMethod string   `json:"auth_method,omitempty" toml:"auth_method"`
}

func builtIn() []Seat {
	seat := func(key, name, headless, acp, capabilities string, writable ...string) Seat {
		argv := strings.Fields(acp)
		return Seat{
			Key: key, DisplayName: name, Binary: strings.Fields(headless)[0], Headless: headless + " " + promptMark,
			Capabilities: capabilities, ACP: &ACP{Binary: argv[0], Args: argv[1:]}, Writable: writable,
		}
	}
	return []Seat{
		seat("claude", "Claude Code", "claude -p", "claude-agent-acp",
			"Changes across many files, refactoring, and explaining a design.", "~/.claude/", "~/.claude.json"),
		seat("codex", "Codex", "codex exec --skip-git-repo-check", "codex-acp",
			"Focused implementation, debugging from failing tests, and close code review.", "~/.codex/"),
		seat("gemini", "Gemini CLI", "gemini -p", "gemini --acp",
			"Reading a large code base at once, research, and documentation.", "~/.gemini/"),
		seat("copilot", "Copilot CLI", "copilot -p", "copilot --acp",
			"Small edits in a repository's conventions, CI, and pull requests.", "~/.copilot/"),
		seat("opencode", "opencode", "opencode run", "opencode acp",
			"General coding with language-server diagnostics, on a model of the user's choice.",
			"~/.local/share/opencode/", "~/.local/state/opencode/", "~/.config/opencode/"),
		seat("pi", "pi", "pi -p", "pi-acp", "Quick scripted edits with few tools.", "~/.pi/"),
	}
}

// RosterPath is the user's file of further seats.
func RosterPath() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".config", "wicked-council", "clis.toml")
}

// Roster is the user's seats and then the built-in ones, each marked if it is missing. root is the project.
func Roster(root string) ([]Seat, error) {
	var file struct {
		Seats []Seat `toml:"cli"`
	}
	text, err := textfile.Read(RosterPath(), maxRosterBytes)
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(text)).Decode(&file)
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(CodeBadRoster, "%s: %w", RosterPath(), err).WithFix("see the format in docs/crew.md")
	}
	seats := file.Seats
	for _, known := range builtIn() {
		if i := Index(seats, known.Key); i < 0 {
			seats = append(seats, known)
		} else {
			seats[i].Writable = append(seats[i].Writable, known.Writable...)
		}
	}
	return Check(seats, root)
}

// Check refuses a roster that is malformed, and marks the seats whose programs are missing.
func Check(seats []Seat, root string) ([]Seat, error) {
	for i := range seats {
		s := &seats[i]
		if err := s.check(seats[:i]); err != nil {
			return nil, fault.New(CodeBadRoster, "seat %d (%.60q): %w", i+1, s.Key, err).WithFix("see the format in docs/crew.md")
		}
		s.DisplayName, s.Capabilities, s.Flags, s.Unavailable = cmp.Or(s.DisplayName, s.Key), cmp.Or(s.Capabilities, "General coding."), nil, ""
		if _, acpErr := s.acpArgv(root); acpErr != nil {
			if _, err := s.headlessArgv(root, ""); err != nil {
				s.Unavailable = "not installed"
			}
		}
	}
	return seats, nil
}

func (s Seat) check(earlier []Seat) error {
	switch {
	case s.Key == "all" || Index(earlier, s.Key) >= 0:
		return errors.New("its key is taken")
	case s.ACP == nil && s.Headless == "":
		return errors.New("it needs a headless_invocation or an acp table")
	case s.ACP != nil && cmp.Or(s.ACP.Transport, "stdio") != "stdio":
		return fmt.Errorf("its transport is %.60q, and only stdio is supported", s.ACP.Transport)
	case s.Headless != "" && !strings.Contains(s.Headless, promptMark):
		return errors.New("its headless_invocation has no " + promptMark)
	}
	if _, err := s.headlessWords(); err != nil {
		return err
	}
	return stamp.CheckID("key", s.Key)
}

// Index finds a seat by its key, or gives -1.
func Index(seats []Seat, key string) int {
	return slices.IndexFunc(seats, func(s Seat) bool { return s.Key == key })
}

// locate finds a program. One that the project supplies is not used unless the roster names it by its path.
func locate(name, root string) (string, error) {
	if !filepath.IsAbs(name) {
		return userconfig.Program(name, root)
	}
	_, err := os.Stat(name)
	return name, err
}

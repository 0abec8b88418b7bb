package install

import (
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/prompts"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

// State is what a target has now.
type State struct {
	Target
	// InstalledVersion is ours or the Node package's, and null if neither is there.
	InstalledVersion *string `json:"installed_version"`
	CurrentVersion   string  `json:"current_version"`
	UpToDate         bool    `json:"up_to_date"`
	Present          bool    `json:"present"`
	// Registered says whether Config has the server.
	Registered  bool   `json:"registered"`
	Config      string `json:"config"`
	Error       string `json:"error,omitempty"`
	LegacyFiles int    `json:"legacy_files"`
}

// Status reads the state of each target.
func Status(s Selection) ([]State, error) {
	targets, err := s.Targets()
	states := make([]State, len(targets))
	for i, t := range targets {
		states[i] = t.state()
	}
	return states, err
}

func (t Target) state() State {
	server := t.serverEntry("")
	s := State{Target: t, CurrentVersion: version.Number, Config: server.file, LegacyFiles: len(t.legacyFiles())}
	text, err := read(server.file)
	if err == nil {
		s.Registered, err = server.edit.Present(text)
	}
	if err != nil {
		s.Error = server.file + ": " + err.Error()
	}
	if installed := t.installedVersion(); installed != "" {
		s.InstalledVersion, s.UpToDate = &installed, s.Registered && installed == version.Number
	}
	s.Present = s.Registered || s.InstalledVersion != nil
	return s
}

func (t Target) installedVersion() string {
	skill, _ := read(filepath.Join(t.Dir, "skills", version.Name+"-execution", "SKILL.md"))
	_, stamp, isOurs := strings.Cut(string(skill), prompts.Marker)
	if !isOurs {
		text, _ := read(filepath.Join(t.Dir, filepath.FromSlash(nodeStamp)))
		stamp = string(textfile.Decode(text))
	}
	number, _, _ := strings.Cut(textfile.OneLine(stamp), " ")
	return number
}

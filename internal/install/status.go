package install

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/doctor"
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
	Program     string `json:"program,omitempty"`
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
		var entry json.RawMessage
		entry, err = server.edit.Read(text)
		s.Registered, s.Program = entry != nil, registeredProgram(entry)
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

// Checks gives doctor one check for each state, or a warning that there is no CLI.
func Checks(states []State) []doctor.Check {
	if len(states) == 0 {
		return []doctor.Check{{Name: "clis", Status: doctor.Warn, Message: "no AI CLI was found", Fix: "run `wicked-testing install --assume-cli NAME`"}}
	}
	checks := make([]doctor.Check, len(states))
	for i, s := range states {
		status, message, fix := s.diagnose()
		checks[i] = doctor.Check{Name: s.CLI, Status: status, Message: message, Fix: fix}
	}
	return checks
}

func (s State) diagnose() (status, message, fix string) {
	const reinstall = "run `wicked-testing install`"
	switch {
	case s.Error != "":
		return doctor.Fail, s.Error, "mend the file"
	case !s.Registered && s.InstalledVersion == nil:
		return doctor.Warn, "not installed in " + s.Dir, reinstall
	case !s.Registered:
		return doctor.Warn, "prompt files of " + *s.InstalledVersion + ", but no server in " + s.Config, reinstall
	case s.Program != "" && !canStart(s.Program):
		return doctor.Fail, s.Config + " starts " + s.Program + ", which is not there", reinstall
	case !s.UpToDate:
		return doctor.Warn, "the skills in " + s.Dir + " are missing or of another version", "run `wicked-testing update`"
	case s.LegacyFiles > 0:
		return doctor.Warn, s.Dir + " still has the Node package's prompt files", "run `wicked-testing update --remove-legacy`"
	}
	return doctor.OK, s.CurrentVersion + " in " + s.Config, ""
}

func canStart(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// registeredProgram reads the entry's command, which opencode writes as a list.
func registeredProgram(entry json.RawMessage) string {
	var plain struct{ Command string }
	var listed struct{ Command []string }
	if json.Unmarshal(entry, &plain) != nil && json.Unmarshal(entry, &listed) == nil && len(listed.Command) > 0 {
		return listed.Command[0]
	}
	return plain.Command
}

package floor

import (
	"encoding/json"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/guide"
)

const settingsPath = ".wicked/checks.json"

// MaxTimeoutS is the longest that a command may be given, in seconds.
const MaxTimeoutS = 14400

// settings adjust the checks that are detected in the root folder. A command is an argv, a string to split at
// spaces, or false for none.
type settings struct {
	Typecheck    json.RawMessage `json:"typecheck,omitempty"`
	Lint         json.RawMessage `json:"lint,omitempty"`
	Test         json.RawMessage `json:"test,omitempty"`
	TestTargeted json.RawMessage `json:"test_targeted,omitempty"`
	E2E          json.RawMessage `json:"e2e,omitempty"`
	TimeoutS     *int            `json:"timeout_s,omitempty"`
	// Full runs the whole test command at the creator stage too.
	Full bool `json:"full,omitempty"`
	// BaselineDiff and Rerun, when false, turn off the comparison with the base and the retry under load.
	BaselineDiff *bool `json:"baseline_diff,omitempty"`
	Rerun        *bool `json:"rerun,omitempty"`
}

func loadSettings(text []byte) (s settings, err error) {
	if text == nil {
		return s, nil
	}
	problems := guide.DecodeStrict(text, &s)
	for _, command := range []json.RawMessage{s.Typecheck, s.Lint, s.Test, s.TestTargeted, s.E2E} {
		if command != nil && string(command) != "false" && len(argvOf(command)) == 0 {
			problems = append(problems, string(command)+" is not an argv, a command or false")
		}
	}
	if s.TimeoutS != nil && (*s.TimeoutS < 1 || *s.TimeoutS > MaxTimeoutS) {
		problems = append(problems, "timeout_s must be from 1 to 14400")
	}
	if len(problems) > 0 {
		return s, fault.New("ERR_CHECKS_INVALID", "the base's %s is refused: %s", settingsPath, strings.Join(problems, "; ")).
			WithFix("mend it in a commit of its own, and take that commit as the base")
	}
	return s, nil
}

func argvOf(command json.RawMessage) (argv []string) {
	var text string
	if json.Unmarshal(command, &text) == nil {
		return strings.Fields(text)
	}
	if json.Unmarshal(command, &argv) != nil {
		return nil
	}
	return argv
}

func isOff(setting *bool) bool { return setting != nil && !*setting }

package shell

import (
	"bytes"
	"fmt"
	"os"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// keptStates allows for a newest one that was cut short.
const keptStates = 2

// bashOwned matches the saved variables that a new shell must not be given.
var bashOwned = lazyre.New(`(?m)^(declare -\S+ )?(BASH(OPTS|PID|_ARG[CV]0?|_LINENO|_SOURCE|_SUBSHELL|_VERSINFO)|` +
	`DIRSTACK|E?UID|FUNCNAME|GROUPS|LINENO|PIPESTATUS|PPID|S?RANDOM|SHELLOPTS)(=.*)?\n`)

// statePath is where the current script leaves the shell's variables, functions, options and directory.
func (s *Session) statePath() string { return s.path(fmt.Sprintf("state.%d", s.scripts)) }

func (s *Session) keepState() {
	if _, err := os.Stat(s.statePath()); err != nil {
		return
	}
	if s.states = append(s.states, s.statePath()); len(s.states) > keptStates {
		_ = os.Remove(s.states[0]) // The whole folder goes at the end.
		s.states = s.states[1:]
	}
}

// restoreCommand gives a new shell the last state that was saved whole.
func (s *Session) restoreCommand() (string, error) {
	for _, path := range slices.Backward(s.states) {
		if state, _ := os.ReadFile(path); bytes.HasSuffix(state, []byte("#complete\n")) {
			file := s.path("restore.sh")
			return "unset -v $(compgen -e); . " + quote(file), os.WriteFile(file, bashOwned().ReplaceAll(state, nil), 0o600)
		}
	}
	return "", nil
}

var exported = lazyre.New(`(?m)^declare -\w*x\w* (\w+)="((?:[^"\\]|\\.)*)"$`)

// Exported lists, as NAME=value, the exported variables as the last script left them, if it may have changed any.
func (s *Session) Exported() (entries []string) {
	state, _ := os.ReadFile(s.statePath())
	if len(state) == 0 {
		return nil
	}
	// The functions that follow hold no variables, and are most of the file.
	state, _, _ = bytes.Cut(state, []byte(" () \n"))
	for _, match := range exported().FindAllSubmatch(state, -1) {
		entries = append(entries, string(match[1])+"="+unescape(string(match[2]), inDoubleQuotes))
	}
	return entries
}

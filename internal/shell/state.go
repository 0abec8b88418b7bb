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

package seat

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"
)

// harmlessFlags change how a CLI talks, or let it work in the run's own folder. None widens what it may do.
var harmlessFlags = []string{
	"--skip-git-repo-check", "--skip-trust", "--no-color", "--no-auto-update", "--no-update-check",
	"--non-interactive", "--no-interactive", "--no-tty", "--quiet",
}

// CheckFlag says why recovery may not apply a flag by itself, or gives nil.
func (s Seat) CheckFlag(flag string) error {
	present, _ := s.headlessWords()
	if s.Headless == "" {
		present = s.ACP.Args
	}
	switch {
	case !slices.Contains(harmlessFlags, flag) && !slices.Contains(s.AllowedFlags, flag):
		return fmt.Errorf("the flag %.60q is not on the allow-list", flag)
	case slices.Contains(present, flag) || slices.Contains(s.Flags, flag):
		return fmt.Errorf("the flag %s is already in use", flag)
	}
	return nil
}

func (s Seat) acpArgv(root string) ([]string, error) {
	if s.ACP == nil {
		return nil, errors.New("the seat has no ACP command")
	}
	program, err := locate(s.ACP.Binary, root)
	return slices.Concat([]string{program}, s.ACP.Args, s.Flags), err
}

func (s Seat) headlessWords() ([]string, error) {
	words, err := shell.Fields(s.Headless, os.Getenv)
	if err != nil {
		return nil, fmt.Errorf("its headless_invocation is not one plain command: %w", err)
	}
	return words, nil
}

// headlessArgv puts the prompt in after the line is split, so that no shell ever reads it.
func (s Seat) headlessArgv(root, prompt string) ([]string, error) {
	argv, err := s.headlessWords()
	at := slices.IndexFunc(argv, func(word string) bool { return strings.Contains(word, promptMark) })
	if err != nil || at < 1 {
		return nil, errors.New("the seat has no headless_invocation")
	}
	argv[at] = strings.Replace(argv[at], promptMark, strings.ReplaceAll(prompt, "\x00", ""), 1)
	if argv[at-1] == "-p" || argv[at-1] == "--prompt" {
		at--
	}
	argv = slices.Insert(argv, at, s.Flags...)
	argv[0], err = locate(argv[0], root)
	return argv, err
}

// Invocation is the seat's command line, for showing.
func (s Seat) Invocation() string {
	if s.ACP == nil {
		return strings.Join(append([]string{s.Headless}, s.Flags...), " ")
	}
	return strings.Join(slices.Concat([]string{s.ACP.Binary}, s.ACP.Args, s.Flags), " ")
}

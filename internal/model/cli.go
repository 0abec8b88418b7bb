package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
)

// recipe is how one CLI is made to run with our tools and nothing of its own.
type recipe struct {
	// state is the folder with the user's login and transcripts: stateVariable's value, else statePath under the home folder.
	stateVariable, statePath string
	// variables are the CLI's own login and provider settings. A final * matches any ending.
	variables []string
	// login says how to log in.
	login string
	// prepare furnishes the cell, and gives the program's arguments. The prompt comes on stdin.
	prepare func(ctx context.Context, c *cell) []string
	// read takes the answer and the usage from the CLI's output, and returns the error that it reports there, if any.
	read func(c *cell, out output, result *Result) string
}

func recipes() map[string]recipe {
	return map[string]recipe{
		userconfig.Claude: claudeRecipe(), userconfig.Codex: codexRecipe(), userconfig.Gemini: geminiRecipe(),
		userconfig.Copilot: copilotRecipe(), userconfig.Opencode: opencodeRecipe(),
	}
}

func (r recipe) stateDir(home string) string {
	moved := os.Getenv(r.stateVariable)
	switch {
	case !filepath.IsAbs(moved):
		return filepath.Join(home, r.statePath)
	// These two name the folder above.
	case r.stateVariable == "GEMINI_CLI_HOME", r.stateVariable == "XDG_DATA_HOME":
		return filepath.Join(moved, filepath.Base(r.statePath))
	}
	return moved
}

// cli is a model behind one of the user's AI CLIs.
type cli struct {
	recipe
	config                  userconfig.Config
	program, root, userHome string
}

func newCLI(config userconfig.Config, r recipe, root string) (Model, error) {
	program, err := userconfig.Program(config.Judge, root)
	if err != nil {
		return nil, err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, fault.New(CodeLoggedOut, "the %s judge's login cannot be found: %w", config.Judge, err).WithFix("set HOME")
	}
	return &cli{recipe: r, config: config, program: program, root: root, userHome: home}, nil
}

func (b *cli) Name() string { return b.config.Judge }

func (b *cli) Isolation(ctx context.Context) (string, error) {
	c, err := b.newCell(ctx, "")
	if err != nil {
		return "", err
	}
	defer c.remove()
	return c.jail.measure(ctx)
}

func (b *cli) Ask(ctx context.Context, request Request) (Result, error) {
	return converse(ctx, b.config, request, b.talk)
}

func (b *cli) talk(ctx context.Context, talk *conversation, result *Result) error {
	c, err := b.newCell(ctx, talk.System)
	if err != nil {
		return err
	}
	defer c.remove()
	if result.Isolation, err = c.jail.measure(ctx); err != nil {
		return err
	}
	relay, err := startRelay(ctx, talk)
	if err != nil {
		return err
	}
	defer relay.close()
	c.write(ticketFile, relay.ticket)
	out, exit := c.run(ctx, literal(talk.Prompt), c.args...)
	result.Model = c.model
	reported := b.read(c, out, result)
	if exit == nil && reported == "" && len(talk.Tools) > 0 && !relay.listed.Load() {
		exit = errors.New("it never asked for our tools")
	}
	if exit != nil || reported != "" {
		return c.failure(exit, cmp.Or(reported, strings.TrimSpace(string(out.stderr)), string(out.stdout)))
	}
	return nil
}

var loggedOut = lazyre.New(`(?i)\b40[13]\b|unauthori[sz]ed|authenticat|not logged in|\blog ?in\b|\bsign in\b|api[ _-]?key|auth method`)

// failure explains a CLI that ended badly. said is what it had to say about it.
func (c *cell) failure(exit error, said string) error {
	name, isLoggedOut := c.config.Judge, loggedOut().MatchString(said)
	said = complaint(withoutNoise(said), c.secrets()...)
	if isLoggedOut {
		return fault.New(CodeLoggedOut, "the %s judge is logged out: %s", name, said).WithFix("%s", c.login)
	}
	if exit != nil {
		said = strings.TrimSuffix(fmt.Sprintf("%v: %s", exit, said), ": ")
	}
	return fault.New(CodeCrashed, "the %s judge crashed: %s", name, said).
		WithFix("check that %s runs and is up to date, or choose another judge with %s", c.program, userconfig.EnvJudge)
}

var noise = lazyre.New(`(?m)^(\s+at |(?i:warning)\b).*\n?`)

// withoutNoise drops the stack frames and warnings that would crowd out the cause.
func withoutNoise(said string) string {
	return cmp.Or(noise().ReplaceAllString(textfile.Plain(said), ""), said)
}

var mention = lazyre.New(`\$([\pL_{])`)

// literal keeps a CLI from acting on a prompt: it would inline the file in @path and the skill in $name,
// and run a leading /command or !command. No escape works for all of them, so the signs themselves are swapped.
func literal(prompt string) string {
	safe := mention().ReplaceAllString(strings.ReplaceAll(prompt, "@", "＠"), "＄$1")
	if safe != prompt {
		safe += "\n\n(Above, ＠ and ＄ stand for the plain ASCII signs. Use the plain signs in tool calls.)"
	}
	return "Your task:\n\n" + safe
}

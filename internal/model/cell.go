package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/confine"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/proc"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
)

// Places in a cell.
const (
	ticketFile = "ticket"
	systemFile = "system.md"
	workDir    = "work"
	tempDir    = "tmp"
)

// cell is the private home folder of one run of a CLI, with its environment and its jail.
// Its methods keep the first error in err, so that a recipe reads as a list of steps.
type cell struct {
	*cli
	home, self string
	// model is the one to ask for; a recipe may fill it in from the user's settings.
	model, system string
	args          []string
	env           map[string]string
	jail          *jail
	logins        []linkedLogin
	err           error
}

func (b *cli) newCell(ctx context.Context, system string) (*cell, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	home, err := privateDir(b.root)
	if err != nil {
		return nil, err
	}
	c := &cell{cli: b, home: home, self: self, model: b.config.Model, system: system, jail: b.newJail(home, self)}
	c.check(errors.Join(os.Mkdir(c.path(workDir), 0o700), os.Mkdir(c.path(tempDir), 0o700)))
	c.write(systemFile, system)
	c.inheritEnv()
	// On macOS, logins are in the keychain, which is looked for under the home folder.
	c.link(filepath.Join(b.userHome, "Library", "Keychains"), "Library/Keychains")
	if c.args = b.prepare(ctx, c); c.err != nil {
		c.remove()
		return nil, c.err
	}
	return c, nil
}

// privateDir is never inside the project, where a CLI would find the project's files by looking upward.
func privateDir(root string) (string, error) {
	cache, _ := os.UserCacheDir()
	for _, base := range []string{os.TempDir(), "/tmp", cache} {
		if !filepath.IsAbs(base) || userconfig.InProject(root, base) {
			continue
		}
		if dir, err := os.MkdirTemp(base, "wicked-testing-judge-"); err == nil {
			return filepath.EvalSymlinks(dir)
		}
	}
	return "", fault.New(CodeCrashed, "there is no temporary folder outside the project for the judge").WithFix("set TMPDIR to one")
}

type output struct{ stdout, stderr []byte }

// run starts the CLI in the jail. A failing exit code is an error.
func (c *cell) run(ctx context.Context, stdin string, args ...string) (output, error) {
	argv, err := confine.Wrap(c.jail.policy, append([]string{c.program}, args...)...)
	if err != nil {
		return output{}, err
	}
	ended, err := proc.Run(ctx, proc.Command{Argv: argv, Dir: c.path(workDir), Env: c.environ(), Stdin: strings.NewReader(stdin)})
	if err == nil && !ended.OK() {
		err = fmt.Errorf("exit code %d", ended.ExitCode)
	}
	return output{ended.Stdout, ended.Stderr}, err
}

func (c *cell) remove() {
	for _, login := range c.logins {
		login.handBack()
	}
	_ = os.RemoveAll(c.home)
}

func (c *cell) check(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *cell) path(name string) string { return filepath.Join(c.home, filepath.FromSlash(name)) }

// userFile is the path of a file in the user's own folder of this CLI.
func (c *cell) userFile(name string) string { return filepath.Join(c.stateDir(c.userHome), name) }

// relayArgs start the CLI's one MCP server, after c.self.
func (c *cell) relayArgs() []string { return []string{HelperArg, c.path(ticketFile)} }

func (c *cell) write(name, text string) string {
	c.check(diskfile.WriteUnsynced(c.path(name), []byte(text), 0o600))
	return c.path(name)
}

func (c *cell) writeJSON(name string, v any) string {
	text, err := json.Marshal(v)
	c.check(err)
	return c.write(name, string(text))
}

// usable reports whether one of the user's files exists. One that the project controls is an error.
func (c *cell) usable(path string) bool {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return false
	}
	if userconfig.InProject(c.root, path) {
		c.check(fault.New("ERR_JUDGE_IN_PROJECT", "the %s judge's settings %s lie inside the project", c.config.Judge, path).
			WithFix("move them out of the project"))
		return false
	}
	return true
}

// link shares one of the user's login files, if it exists. A copy would not do: a refresh token works only once.
func (c *cell) link(source, name string) bool {
	if !c.usable(source) {
		return false
	}
	login := linkedLogin{source: resolved(source), link: c.path(name)}
	login.before, _ = os.ReadFile(source)
	c.check(os.MkdirAll(filepath.Dir(login.link), 0o700))
	if os.Symlink(login.source, login.link) != nil {
		c.check(os.Link(login.source, login.link)) // Windows lets few users make symbolic links.
	}
	c.logins = append(c.logins, login)
	c.jail.policy.Write = append(c.jail.policy.Write, login.source)
	return true
}

type linkedLogin struct {
	source, link string
	before       []byte
}

// handBack saves a login that the CLI refreshed by renaming a new file over our link. The user's old one is spent by then.
func (l linkedLogin) handBack() {
	if info, err := os.Lstat(l.link); err != nil || !info.Mode().IsRegular() {
		return
	}
	refreshed, _ := os.ReadFile(l.link)
	current, _ := os.ReadFile(l.source)
	if json.Valid(refreshed) && bytes.Equal(current, l.before) && !bytes.Equal(refreshed, current) {
		_ = diskfile.Write(l.source, refreshed, 0o600)
	}
}

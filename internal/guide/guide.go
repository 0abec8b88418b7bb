// Package guide interprets a build guide (.wicked/build-guide.json, contract v1): how a repository runs its
// checks, how their results are read, and how one test is listed, run alone or left out.
package guide

import (
	"path"
	"slices"
)

// Path is where a project keeps its guide.
const Path = ".wicked/build-guide.json"

// InstallName is the name that marks a check as the install step of its folder.
const InstallName = "install"

// The stages at which a check can run.
const (
	StageCreator = "creator"
	StageVerify  = "verify"
)

// The kinds of results that can be read.
const (
	KindText  = "text"
	KindJUnit = "junit"
)

const (
	useAll  = "all"
	useLast = "last-before-end"
)

// Guide is the content of a build guide.
type Guide struct {
	Version     int      `json:"version" jsonschema:"enum=1"`
	DerivedFrom []string `json:"derivedFrom,omitempty" jsonschema_description:"Paths or globs of the files behind the guide. A change to one makes it stale."`
	Checks      []*Check `json:"checks"`
}

// Check is one command that a change must pass. With List it is a test check, else a gate.
type Check struct {
	Name          string    `json:"name" jsonschema:"pattern=^[A-Za-z0-9._-]+$,maxLength=64" jsonschema_description:"The name install marks the install step of its cwd."`
	Cwd           *string   `json:"cwd,omitempty" jsonschema:"minLength=1" jsonschema_description:"A dot, or plain relative segments joined by slashes."`
	Stage         []string  `json:"stage,omitempty" jsonschema:"enum=creator,enum=verify"`
	Run           []string  `json:"run" jsonschema:"minItems=1" jsonschema_description:"An argv, run without a shell."`
	FailedExit    []int     `json:"failedExit,omitempty" jsonschema_description:"The exit codes that mean tests failed. Never 0; required with list."`
	Results       *Results  `json:"results,omitempty"`
	Parser        *Parser   `json:"parser,omitempty"`
	List          *List     `json:"list,omitempty"`
	Alone         *Command  `json:"alone,omitempty" jsonschema_description:"Runs one test."`
	Deselect      *Deselect `json:"deselect,omitempty"`
	Affected      *Command  `json:"affected,omitempty" jsonschema_description:"Runs the tests that {files} affect."`
	Version       *Command  `json:"version,omitempty" jsonschema_description:"Prints the runner's version."`
	InvalidatedBy []string  `json:"invalidatedBy,omitempty" jsonschema_description:"Globs. A change that touches one gets no exclusion."`
	Probes        *Probes   `json:"probes,omitempty"`
	Verified      *Verified `json:"verified,omitempty" jsonschema_description:"Written by the probe only."`
}

// Command is a piece that is one argv.
type Command struct {
	Run []string `json:"run" jsonschema:"minItems=1"`
}

// Results says where a run's results are, and in which form.
type Results struct {
	Kind   string   `json:"kind" jsonschema:"enum=text,enum=junit,enum=json-lines,enum=tap"`
	ID     []string `json:"id,omitempty" jsonschema_description:"The JUnit attributes that make an id. Default: classname, name."`
	IDJoin *string  `json:"idJoin,omitempty"`
	How    How      `json:"how,omitzero"`
}

// How is what a run needs for its results to be read.
type How struct {
	ArgvAppend []string          `json:"argvAppend,omitempty"`
	Env        map[string]string `json:"env,omitempty"`
	Path       string            `json:"path,omitempty" jsonschema_description:"The results file, relative to cwd. Default: stdout."`
	Merge      bool              `json:"merge,omitempty" jsonschema_description:"Read stderr and stdout as one stream."`
}

// Parser reads failures from text, with RE2 expressions that are applied to each line.
type Parser struct {
	Section string   `json:"section,omitempty" jsonschema_description:"Group q sets the qualifier."`
	Failed  []string `json:"failed,omitempty" jsonschema_description:"Group id names a failure."`
	Blocks  []Block  `json:"blocks,omitempty"`
	Count   string   `json:"count,omitempty" jsonschema_description:"The named groups add up to the tests executed."`
}

// Block is a runner's closing list of failures.
type Block struct {
	Start string `json:"start"`
	Item  string `json:"item"`
	End   string `json:"end"`
	Use   string `json:"use,omitempty" jsonschema:"enum=last-before-end,enum=all"`
}

// List names every test.
type List struct {
	Run     []string `json:"run" jsonschema:"minItems=1"`
	Item    string   `json:"item"`
	Section string   `json:"section,omitempty"`
	Merge   bool     `json:"merge,omitempty"`
}

// Deselect leaves tests out of both the run and the list.
type Deselect struct {
	Append []string `json:"append" jsonschema:"minItems=1"`
}

// Probes are two failing tests, with which the probe tries the other pieces.
type Probes struct {
	Mutation  *Mutation `json:"mutation,omitempty"`
	Mutation2 *Mutation `json:"mutation2,omitempty"`
}

// Mutation is a new file that holds a failing test.
type Mutation struct {
	File     string `json:"file"`
	Content  string `json:"content"`
	ExpectID string `json:"expectId"`
	ExpectQ  string `json:"expectQ,omitempty"`
}

// Verified is what the probe found.
type Verified struct {
	BaseSha       string            `json:"baseSha"`
	RunnerVersion string            `json:"runnerVersion"`
	At            string            `json:"at"`
	Results       map[string]string `json:"results"`
}

// Test is one test: its id, and the qualifier (a file, a binary, a suite) under which the runner names it.
type Test struct {
	Q  string `json:"q,omitempty"`
	ID string `json:"id"`
}

func (t Test) String() string {
	if t.Q == "" {
		return t.ID
	}
	return t.ID + " (" + t.Q + ")"
}

// Dir is the check's folder, relative to the project's root.
func (c *Check) Dir() string {
	if c.Cwd == nil {
		return "."
	}
	return *c.Cwd
}

// Label tells the check from those of the same name in other folders.
func (c *Check) Label() string { return path.Join(c.Dir(), c.Name) }

// IsTest reports whether the check is a test check.
func (c *Check) IsTest() bool { return c.List != nil }

// RunsAt reports whether the check belongs to a stage.
func (c *Check) RunsAt(stage string) bool {
	return len(c.Stage) == 0 || slices.Contains(c.Stage, stage)
}

// MeansFailure reports whether an exit code is one of those that mean tests failed.
func (c *Check) MeansFailure(exit int) bool { return slices.Contains(c.FailedExit, exit) }

// Install is the install step of a folder, or nil.
func (g *Guide) Install(dir string) *Check {
	for _, c := range g.Checks {
		if c.Name == InstallName && c.Dir() == dir {
			return c
		}
	}
	return nil
}

// Package automate is the test-automation-engineer: it turns a scenario into a test of the project's own framework,
// which needs bash but not wicked-testing, and runs it.
package automate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const maxGenerated = 16 << 20

var (
	notInSlug = lazyre.New(`[^a-z0-9]+`)
	plainWord = lazyre.New(`^[\w./:=@-]+$`)
)

// Grants is the agent's profile.
type Grants struct {
	Project grant.ReadProject
	Write   grant.WriteProject
	Execute grant.Execute
}

// Request names the scenarios to turn into tests.
type Request struct {
	Scenario  string `json:"scenario,omitempty" jsonschema_description:"A file or folder"`
	Framework string `json:"framework,omitempty" jsonschema:"enum=go,enum=pytest,enum=vitest,enum=jest,enum=playwright"`
	SkipRun   bool   `json:"skip_run,omitempty"`
}

// Report is what was written, and how it ran. Its verdict is recorded nowhere.
type Report struct {
	Verdict      verdict.Word `json:"verdict,omitempty"`
	Framework    string       `json:"framework"`
	FilesCreated []string     `json:"files_created"`
	RunCommand   string       `json:"run_command"`
	Tests        []*Test      `json:"tests"`
	Exit         int          `json:"exit,omitempty"`
	Next         string       `json:"next"`
}

// Test is one scenario's test.
type Test struct {
	Scenario   string       `json:"scenario"`
	File       string       `json:"file"`
	RunCommand string       `json:"run_command"`
	Verdict    verdict.Word `json:"verdict,omitempty"`
	// ScenarioVerdict is how the scenario itself came out just before, by machine alone.
	ScenarioVerdict verdict.Word `json:"scenario_verdict,omitempty"`
	ScenarioReason  string       `json:"scenario_reason,omitempty"`
	Reason          string       `json:"reason,omitempty"`
	// Unchecked are the prose criteria, which the test shows as skipped.
	Unchecked []string `json:"unchecked,omitempty"`
	Output    string   `json:"output,omitempty"`

	draft *pipeline.Draft
	argv  []string
	files []source
	runs  int
}

// Automate writes a test for each scenario, and runs both to see that they agree. If any cannot be written, none is.
func Automate(ctx context.Context, g Grants, in Request) (*Report, error) {
	scenarios, err := pipeline.Discover(g.Project, cmp.Or(in.Scenario, project.ScenariosDirName))
	if err != nil {
		return nil, err
	}
	h, err := detect(ctx, g.Project.Root(), in.Framework)
	if err != nil {
		return nil, err
	}
	r := &Report{Framework: h.framework, Next: "Nothing has run yet. Run run_command."}
	for _, file := range scenarios {
		test, err := prepare(ctx, g, h, file)
		if err != nil {
			return nil, err
		}
		r.Tests = append(r.Tests, test)
	}
	if err := r.write(g); err != nil || in.SkipRun {
		return r, err
	}
	return r, r.run(ctx, g, h)
}

func prepare(ctx context.Context, g Grants, h home, file string) (*Test, error) {
	draft, err := pipeline.Write(ctx, pipeline.Writer{Project: g.Project}, pipeline.WriteRequest{Scenario: file})
	if err != nil {
		return nil, err
	}
	slug := Slug(draft.Plan.Name)
	t := &Test{Scenario: file, Unchecked: questions(draft.Plan), draft: draft, argv: h.command(path.Join(h.folder(), h.fileName(slug)), slug)}
	if t.files, t.runs, err = render(h, draft.Plan, slug); err != nil {
		return nil, err
	}
	t.File, t.RunCommand = t.files[0].path, commandLine(t.argv...)
	if h.Dir != "." {
		t.RunCommand = "(cd " + commandLine(h.Dir) + " && " + t.RunCommand + ")"
	}
	return t, nil
}

// Slug makes a name fit for a file and an identifier.
func Slug(name string) string {
	const longest = 60
	slug := notInSlug().ReplaceAllString(strings.ToLower(name), "-")
	return cmp.Or(strings.Trim(slug[:min(len(slug), longest)], "-"), "scenario-"+digest.Bytes([]byte(name))[:8])
}

func commandLine(argv ...string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		if words[i] = arg; !plainWord().MatchString(arg) {
			words[i] = shellQuote(arg)
		}
	}
	return strings.Join(words, " ")
}

// write replaces only what was generated from the same scenario. Support that the user has taken over is left as it is.
func (r *Report) write(g Grants) error {
	var pending []source
	var commands []string
	headers := map[string]string{}
	for _, test := range r.Tests {
		commands = append(commands, test.RunCommand)
		for i, file := range test.files {
			old, err := g.Project.ReadText(file.path, maxGenerated)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			ours := err != nil || strings.HasPrefix(string(old), file.header)
			if earlier := headers[file.path]; i == 0 && (!ours || earlier != "") {
				return fault.New("ERR_FILE_EXISTS", "%s is not ours to replace with a test of %s", file.path, test.Scenario).
					WithFix("remove that file, or give the scenario another name")
			} else if ours && earlier == "" {
				pending, headers[file.path] = append(pending, file), file.header
			}
		}
	}
	r.RunCommand = strings.Join(commands, " && ")
	for _, file := range pending {
		written, err := g.Write.Write(file.path, []byte(file.text))
		if err != nil {
			return err
		}
		r.FilesCreated = append(r.FilesCreated, written)
	}
	return nil
}

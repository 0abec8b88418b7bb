// Package cibootstrap writes a CI workflow that runs the gate.
package cibootstrap

import (
	"embed"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/shard"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

const (
	marker      = "wicked-testing:ci-bootstrap:managed"
	mainPackage = "github.com/wicked-testing/wicked-testing/cmd/wicked-testing"
	maxWorkflow = 1 << 20
	buildkite   = "buildkite"
)

// What became of the file.
const (
	Created      = "created"
	Replaced     = "replaced"
	WouldCreate  = "would-create"
	WouldReplace = "would-replace"
	Unmanaged    = "skipped-unmanaged"
)

//go:embed templates
var templates embed.FS

type provider struct{ name, sign, target, template, next string }

// providers are in the order of detection.
var providers = []provider{
	{"github-actions", ".github/workflows", ".github/workflows/wicked-testing-acceptance.yml", "github-actions.yml", "Commit it, and make the job `gate` a required check."},
	{"gitlab", ".gitlab-ci.yml", ".gitlab-ci.wicked-testing.yml", "gitlab.yml", "Add `include: [{local: .gitlab-ci.wicked-testing.yml}]` to .gitlab-ci.yml."},
	{"jenkins", "Jenkinsfile", "Jenkinsfile.wicked-testing", "jenkins.groovy", "Make it the script path of a multibranch pipeline."},
	{buildkite, ".buildkite/pipeline.yml", ".buildkite/wicked-testing.yml", "buildkite.yml", "Add a step that runs `buildkite-agent pipeline upload .buildkite/wicked-testing.yml`."},
}

// Grants is what writing a workflow needs.
type Grants struct {
	Project grant.ReadProject
	Write   grant.WriteProject
}

// Request names a provider; with none, it is detected.
type Request struct {
	Provider string
	DryRun   bool
	// Shards, if over 1, is how many jobs share the scenarios before the gate's job merges their runs.
	Shards int
}

// Result has the Node package's keys.
type Result struct {
	Provider       string `json:"provider"`
	TargetPath     string `json:"target_path"`
	SourceTemplate string `json:"source_template"`
	Action         string `json:"action"`
	Managed        bool   `json:"managed"`
	DryRun         bool   `json:"dry_run"`
	Content        string `json:"content"`
	Next           string `json:"next"`
}

// Write writes the workflow. It replaces only a file that has our marker; for any other, the result comes with an error.
func Write(g Grants, in Request) (*Result, error) {
	p, err := choose(g.Project.Root(), strings.ToLower(in.Provider))
	if err != nil {
		return nil, err
	}
	if in.Shards < 0 || in.Shards > shard.Max {
		return nil, fault.Usage("there cannot be %d shards", in.Shards).WithFix("use 1 to %d", shard.Max)
	}
	if in.Shards > 1 {
		p.template = "sharded-" + p.template
	}
	r := &Result{
		Provider: p.name, TargetPath: p.target, SourceTemplate: "templates/" + p.template, Managed: true, DryRun: in.DryRun, Content: p.render(in.Shards),
		Next: p.next + " With no judge in CI, a scenario with prose criteria is PARTIAL and fails the job.",
	}
	old, err := g.Project.ReadText(p.target, maxWorkflow)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		r.Action = map[bool]string{false: Created, true: WouldCreate}[in.DryRun]
	case err != nil:
		return nil, err
	case strings.Contains(string(old), marker):
		r.Action = map[bool]string{false: Replaced, true: WouldReplace}[in.DryRun]
	default:
		r.Action, r.Managed, r.Next = Unmanaged, false, "Move that file away, and run ci-bootstrap again."
		return r, fault.New("ERR_TEMPLATE_UNMANAGED", "%s is yours: it lacks the line %s", p.target, marker).WithFix("move it away to have a new one written")
	}
	if !in.DryRun {
		if _, err := g.Write.Write(p.target, []byte(r.Content)); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func choose(root, name string) (provider, error) {
	const fix = "give --provider github-actions, gitlab, jenkins or buildkite"
	i := slices.IndexFunc(providers, func(p provider) bool {
		if name == "" {
			return diskfile.Exists(filepath.Join(root, p.sign))
		}
		return name == p.name || name+"-actions" == p.name
	})
	switch {
	case i >= 0:
		return providers[i], nil
	case name == "":
		return provider{}, fault.New("ERR_NO_PROVIDER", "the project has no CI configuration to go by").WithFix(fix)
	}
	return provider{}, fault.New("ERR_TEMPLATE_NOT_FOUND", "there is no template for %.40q", name).WithFix(fix)
}

func read(name string) string {
	text, _ := templates.ReadFile("templates/" + name) // It is embedded.
	return string(text)
}

// render puts each part in place of a line that ends in its {{name}}, behind what that line starts with.
func (p provider) render(shards int) string {
	numbers := make([]string, shards)
	for i := range numbers {
		numbers[i] = strconv.Itoa(i + 1)
	}
	parts := map[string]string{
		"notice}}":  read("notice.txt"),
		"install}}": strings.ReplaceAll(read("install.sh"), "{{package}}", mainPackage+"@v"+version.Number),
		"gate}}":    read("gate.sh"),
		"shard}}":   read("shard.sh"),
		"merge}}":   read("merge.sh"),
	}
	var out strings.Builder
	for line := range strings.Lines(read(p.template)) {
		lead, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "{{")
		if parts[name] == "" {
			out.WriteString(line)
		}
		for partLine := range strings.Lines(parts[name]) {
			out.WriteString(strings.TrimRight(lead+partLine, " \n") + "\n")
		}
	}
	text := strings.NewReplacer("@COUNT@", strconv.Itoa(shards), "@WORDS@", strings.Join(numbers, " "), "@LIST@", strings.Join(numbers, ", ")).Replace(out.String())
	if p.name == buildkite {
		// Buildkite would expand the variables as it uploads the pipeline, before the shell has set them.
		return strings.ReplaceAll(text, "$", "$$")
	}
	return text
}

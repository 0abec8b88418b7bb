package iac

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/sarif"
	"github.com/wicked-testing/wicked-testing/internal/scratch"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const maxFileBytes = 64 << 20

var (
	tofu      = specialist.Program{Name: "tofu", Install: "brew install opentofu"}
	terraform = specialist.Program{Name: "terraform", Install: "brew install hashicorp/tap/terraform"}
	conftest  = specialist.Program{Name: "conftest", Install: "go install github.com/open-policy-agent/conftest@latest"}

	localModule   = lazyre.New(`\bsource"?\s*[=:]\s*"(\.\.?/[^"]*)"`)
	remoteState   = lazyre.New(`\bbackend"?[\s:{]*"?([a-z]\w*)"?[\s:]*\{|\b(cloud)"?[\s:]*\{|"(terraform_remote_state)"`)
	lockedPlugin  = lazyre.New(`(?m)^provider "[^"]*?([^"/]+/[^"/]+)"`)
	offlinePlugin = lazyre.New(`^(hashicorp|opentofu)/(null|random|local|time|archive|cloudinit|template)$`)
	manifestKind  = lazyre.New(`(?m)^kind: *\S`)
)

type collector struct {
	specialist.Runs
	run          *specialist.Run
	in           input
	root, target string
	files        []string
}

func collect(ctx context.Context, run *specialist.Run, g specialist.Runs, in input) (err error) {
	c := &collector{Runs: g, run: run, in: in}
	if c.target, err = run.Target(in.Target); err != nil {
		return err
	}
	if c.files, err = worktree.Files(ctx, g.Project.Root()); err != nil {
		return err
	}
	c.files = slices.DeleteFunc(c.files, func(name string) bool { return codefacts.IsVendored(name) || diskfile.InFolder(name, ".terraform") })
	if c.root, err = run.UseCopy(ctx, g.Execute, scratch.Options{Exclude: []string{"node_modules", ".venv", "venv", ".terraform"}}); err != nil {
		return err
	}
	var units []unit
	roots := c.rootModules()
	for i, dir := range roots {
		u := unit{Dir: dir}
		if len(roots) > 1 {
			u.Prefix = fmt.Sprintf("module-%d/", i+1)
		}
		if err := c.module(ctx, &u); err != nil {
			return err
		}
		units = append(units, u)
	}
	if manifests := c.manifests(); len(manifests) > 0 {
		u := unit{Dir: c.target, Prefix: "kubernetes/"}
		if err := c.checkPolicy(ctx, &u, manifests); err != nil {
			return err
		}
		if u.Steps != nil {
			units = append(units, u)
		}
	}
	if in.SARIF != "" {
		if err := c.supplied(); err != nil {
			return err
		}
		units = append(units, unit{Steps: []string{suppliedFile}})
	}
	if units == nil {
		return specialist.Skip("NOTHING_TO_CHECK", c.target+" has no .tf file, and no Kubernetes manifest with a policy",
			"Give the folder as target, and for manifests a folder of Rego as policy.")
	}
	return run.WriteJSON(scopeFile, units)
}

func (c *collector) supplied() error {
	text, err := c.Project.ReadText(c.in.SARIF, sarif.MaxSize)
	if err != nil {
		return err
	}
	report, err := sarif.Parse(c.in.SARIF, text, c.Project.Root())
	if err != nil {
		return err
	}
	c.run.MarkSupplied("the report %s", c.in.SARIF)
	return c.run.WriteJSON(suppliedFile, report)
}

func isConfiguration(name string) bool {
	ext := path.Ext(strings.TrimSuffix(name, ".json"))
	return ext == ".tf" || ext == ".tofu"
}

// rootModules are the folders of configuration that no other uses as a module.
func (c *collector) rootModules() []string {
	var dirs, used []string
	for _, name := range c.files {
		if !isConfiguration(name) || !codefacts.Under(name, c.target) {
			continue
		}
		dirs = append(dirs, path.Dir(name))
		text, _ := c.Project.ReadText(name, maxFileBytes) // validation tells of a file that cannot be read
		for _, m := range localModule().FindAllSubmatch(text, -1) {
			used = append(used, path.Join(path.Dir(name), string(m[1])))
		}
	}
	slices.Sort(dirs)
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return slices.Contains(used, dir) })
}

func (c *collector) manifests() (found []string) {
	for _, name := range c.files {
		if ext := strings.ToLower(path.Ext(name)); ext != ".yaml" && ext != ".yml" || !codefacts.Under(name, c.target) {
			continue
		}
		text, _ := c.Project.ReadText(name, maxFileBytes)
		// A Helm template is no YAML until it is rendered.
		if manifestKind().Match(text) && strings.Contains(string(text), "apiVersion:") && !diskfile.InFolder(name, "templates") {
			found = append(found, "./"+name)
		}
	}
	return found
}

// tf runs one step in a module. Its output is not stored, since it may show values.
func (c *collector) tf(ctx context.Context, u *unit, name string, args ...string) (specialist.Ended, error) {
	_, program, err := c.run.Find(tofu, terraform)
	if err != nil {
		return specialist.Ended{}, err
	}
	return c.run.Exec(ctx, c.Execute, specialist.Command{
		Name: u.Prefix + name, Program: program, Args: slices.Insert(args, 1, "-no-color"), Dir: filepath.FromSlash(u.Dir), Sensitive: true,
		Env: []string{"TF_IN_AUTOMATION=1", "TF_INPUT=0", "CHECKPOINT_DISABLE=1", "TF_DATA_DIR=" + filepath.Join(c.root, u.Dir, ".terraform")},
	})
}

func (c *collector) module(ctx context.Context, u *unit) error {
	u.Steps = []string{validateFile}
	initialised, err := c.tf(ctx, u, "init", "init", "-backend=false")
	if err != nil {
		return err
	}
	validated, err := c.tf(ctx, u, "validate", "validate", "-json")
	var v validation
	if err != nil || textfile.ParseJSON(validateFile, validated.Stdout, &v) != nil {
		return err
	}
	if !initialised.OK() {
		// A provider that could not be fetched is no fault of the configuration.
		v.Diagnostics = slices.DeleteFunc(v.Diagnostics, func(d diagnostic) bool { return d.Range.Filename == "" || strings.Contains(d.Summary, "not installed") })
		c.run.Doubt("init failed in %s: see %s", u.Dir, initialised.StderrFile)
	}
	if err := c.run.WriteJSON(u.Prefix+validateFile, v); err != nil || !v.Valid || !initialised.OK() {
		return err
	}
	if remote := c.reaches(u.Dir); remote != "" {
		if refusal := c.run.CheckConsent("allow_remote_plan", remote); refusal != nil {
			why, fix, _ := strings.Cut(refusal.Error(), "; ")
			u.Unplanned = &specialist.Finding{Severity: specialist.Medium, Rule: "not-planned", Path: u.Dir, Message: "no plan or policy was checked: " + why, Fix: fix}
			return nil
		}
	}
	return c.plan(ctx, u)
}

// reaches names what a plan of the module would talk to beyond this machine, if anything.
func (c *collector) reaches(dir string) string {
	lock, _ := textfile.Read(filepath.Join(c.root, dir, ".terraform.lock.hcl"), maxFileBytes) // there is none without providers
	for _, m := range lockedPlugin().FindAllSubmatch(lock, -1) {
		if !offlinePlugin().Match(m[1]) {
			return fmt.Sprintf("what the provider %s manages in %s", m[1], dir)
		}
	}
	// Any module may read remote state, so all are looked at, the fetched ones too.
	remote := ""
	_ = fs.WalkDir(os.DirFS(c.root), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !isConfiguration(name) {
			return nil
		}
		text, _ := textfile.Read(filepath.Join(c.root, name), maxFileBytes)
		for _, m := range remoteState().FindAllSubmatch(text, -1) {
			if m[3] != nil || path.Dir(name) == dir && string(m[1]) != "local" {
				remote = "the remote state of " + dir
			}
		}
		return nil
	})
	return remote
}

func (c *collector) plan(ctx context.Context, u *unit) error {
	u.Steps = append(u.Steps, planFile)
	if err := c.bringIgnored(u.Dir); err != nil {
		return err
	}
	args := []string{"plan", "-lock=false", "-out=" + c.run.Temp("plan.bin")}
	if c.in.VarFile != "" {
		name, err := c.run.Target(c.in.VarFile)
		if err != nil {
			return err
		}
		args = append(args, "-var-file="+filepath.Join(c.Project.Root(), name))
	}
	var ended specialist.Ended
	for _, step := range [][]string{{"init", "-reconfigure"}, args, {"show", "-json", c.run.Temp("plan.bin")}} {
		var err error
		if ended, err = c.tf(ctx, u, "plan-"+step[0], step...); err != nil || !ended.OK() {
			return err
		}
	}
	p, err := readPlan(ended.Stdout)
	if err != nil {
		c.run.Doubt("%v", err)
		return nil
	}
	if err := errors.Join(c.run.WriteJSON(u.Prefix+planFile, p), os.WriteFile(c.run.Temp(planFile), ended.Stdout, 0o600)); err != nil {
		return err
	}
	return c.checkPolicy(ctx, u, []string{c.run.Temp(planFile)})
}

// bringIgnored copies a module's local state and variables, which git mostly ignores.
func (c *collector) bringIgnored(dir string) error {
	from := filepath.Join(c.Project.Root(), dir)
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		if ext := path.Ext(strings.TrimSuffix(entry.Name(), ".json")); entry.Type().IsRegular() && (ext == ".tfstate" || ext == ".tfvars") {
			data, readErr := textfile.ReadRaw(filepath.Join(from, entry.Name()), maxFileBytes)
			err = errors.Join(err, readErr, diskfile.WriteUnsynced(filepath.Join(c.root, dir, entry.Name()), data, 0o600))
		}
	}
	return err
}

func (c *collector) checkPolicy(ctx context.Context, u *unit, inputs []string) error {
	policy, err := c.policyFor(u.Dir)
	if err != nil || policy == "" {
		c.run.Note("No policy was checked in %s: there is no folder of Rego.", u.Dir)
		return err
	}
	u.Steps = append(u.Steps, policyFile)
	_, err = c.run.Exec(ctx, c.Execute, specialist.Command{
		Name: u.Prefix + "conftest", Program: conftest, StdoutFile: u.Prefix + policyFile,
		Args: append([]string{"test", "--all-namespaces", "--no-color", "--output=json", "--policy", filepath.Join(c.Project.Root(), policy)}, inputs...),
	})
	return err
}

// policyFor is the nearest folder of Rego: policy or policies in dir or above it, else the one folder that has all the project's.
func (c *collector) policyFor(dir string) (string, error) {
	if c.in.Policy != "" {
		return c.run.Target(c.in.Policy)
	}
	rego := slices.DeleteFunc(slices.Clone(c.files), func(name string) bool { return path.Ext(name) != ".rego" })
	for ; len(rego) > 0; dir = path.Dir(dir) {
		for _, folder := range []string{path.Join(dir, "policy"), path.Join(dir, "policies")} {
			if slices.ContainsFunc(rego, func(name string) bool { return codefacts.Under(name, folder) }) {
				return folder, nil
			}
		}
		if dir == "." {
			folder := path.Dir(rego[0])
			for slices.ContainsFunc(rego, func(name string) bool { return !codefacts.Under(name, folder) }) {
				folder = path.Dir(folder)
			}
			return folder, nil
		}
	}
	return "", nil
}

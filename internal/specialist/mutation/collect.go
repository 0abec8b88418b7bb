package mutation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/packages"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/scratch"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	maxReportBytes = 256 << 20
	runTimeout     = time.Hour
)

var (
	gremlins = specialist.Program{Name: "gremlins", Install: "go install github.com/go-gremlins/gremlins/cmd/gremlins@latest"}
	stryker  = specialist.Program{Name: "stryker", Install: "npm install --save-dev @stryker-mutator/core, or pass tool: builtin", Local: true}

	strykerCount = lazyre.New(`with (\d+) mutant`)
)

// trial is the mutation of one package's sources.
type trial struct {
	specialist.Runs
	run     *specialist.Run
	in      input
	pkg     packages.Package
	sources []*codefacts.File
	// dir is the package's folder in the copy, and start is the project's folder from which the report's paths start.
	dir, start string
}

func collect(ctx context.Context, run *specialist.Run, g specialist.Runs, in input) error {
	if threshold := in.threshold(); threshold <= 0 || threshold > 100 || in.TimeoutCoefficient < 0 || in.TimeoutCoefficient > 1000 {
		return fault.Usage("kill_rate_threshold is above 0 and at most 100, and timeout_coefficient at most 1000")
	}
	if in.Report != "" {
		if err := run.Supply(reportFile, in.Report); err != nil {
			return err
		}
		return run.WriteJSON(scopeFile, scope{"."})
	}
	t := &trial{Runs: g, run: run, in: in}
	t.in.TimeoutCoefficient = cmp.Or(in.TimeoutCoefficient, 10)
	if err := t.choose(ctx); err != nil {
		return err
	}
	root, err := run.UseCopy(ctx, g.Execute, scratch.Options{})
	if err != nil {
		return err
	}
	t.dir = filepath.Join(root, t.pkg.Dir)
	t.start = t.pkg.Dir
	if err := t.mutate(ctx); err != nil {
		return err
	}
	return run.WriteJSON(scopeFile, scope{t.start})
}

func (t *trial) mutate(ctx context.Context) error {
	switch kind := t.pkg.Kind; {
	case kind == packages.Go && cmp.Or(t.in.Tool, gremlins.Name) == gremlins.Name:
		return t.gremlins(ctx)
	case kind == packages.Node && cmp.Or(t.in.Tool, stryker.Name) == stryker.Name:
		return t.stryker(ctx)
	case kind != packages.Go && cmp.Or(t.in.Tool, "builtin") == "builtin":
		return t.builtin(ctx)
	default:
		return fault.Usage("%s cannot mutate a %s package", t.in.Tool, kind)
	}
}

// choose takes the package that has most of the target's source.
func (t *trial) choose(ctx context.Context) error {
	target, err := t.run.Target(t.in.Target)
	if err != nil {
		return err
	}
	project, err := codefacts.Load(ctx, t.Project.Root(), target)
	if err != nil {
		return err
	}
	found := packages.Find(t.Project.Root(), project.Paths)
	owned := make([][]*codefacts.File, len(found))
	for _, file := range project.Sources(target) {
		if strings.Contains(path.Base(file.Path), ".conf") || path.Base(file.Path) == "setup.py" {
			continue
		}
		kind := map[lexer.Language]packages.Kind{lexer.Go: packages.Go, lexer.Python: packages.Python, lexer.JavaScript: packages.Node, lexer.TypeScript: packages.Node}[file.Language]
		for i, pkg := range slices.Backward(found) {
			if pkg.Kind == kind && codefacts.Under(file.Path, pkg.Dir) {
				owned[i] = append(owned[i], file)
				break
			}
		}
	}
	total := 0
	for i, files := range owned {
		if total += len(files); len(files) > len(t.sources) {
			t.pkg, t.sources = found[i], files
		}
	}
	if t.sources == nil {
		return specialist.Skip("NOTHING_TO_MUTATE", target+" has no source of a Go, Node or Python package", "For another language, give its tool's mutation-testing JSON as report.")
	}
	if total > len(t.sources) {
		t.run.Note("Only the %s package in %s was mutated. Give another as target.", t.pkg.Kind, t.pkg.Dir)
	}
	return nil
}

// local is a source's path from its package.
func (t *trial) local(file *codefacts.File) string {
	return strings.TrimPrefix(file.Path, t.pkg.Dir+"/")
}

func tooMany(n int, hint string) error {
	return specialist.Skip("TOO_MANY_MUTANTS", fmt.Sprintf("there are %d mutants, and the limit is %d", n, maxMutants), "Give a smaller file or folder as target"+hint+".")
}

func (t *trial) gremlins(ctx context.Context) error {
	args, dir := t.gremlinsArgs()
	t.start = path.Join(t.pkg.Dir, dir)
	// A cached result would make the suite look instant, and every mutant time out.
	c := specialist.Command{Program: gremlins, Dir: t.dir, Timeout: runTimeout, Env: []string{"GOFLAGS=" + os.Getenv("GOFLAGS") + " -count=1"}}
	c.Name, c.Args = "gremlins-count", append(slices.Clone(args), "--dry-run", "--output", t.run.Temp("count.json"))
	if ended, err := t.run.Exec(ctx, t.Execute, c); err != nil || !ended.OK() {
		return err
	}
	text, _ := textfile.Read(t.run.Temp("count.json"), maxReportBytes) // with no mutant there is no report
	planned, err := parse("gremlins' report", text, t.start)
	if err != nil {
		return specialist.Skip("NOTHING_TO_MUTATE", "gremlins found nothing to mutate", "Give code with conditions or arithmetic as target.")
	}
	if planned = slices.DeleteFunc(planned, func(m mutant) bool { return m.status != pending }); len(planned) > maxMutants {
		return tooMany(len(planned), busiest(planned))
	}
	progress.Report(ctx, "%d mutants to test, each with a run of its package's tests", len(planned))
	c.Name, c.Args = "gremlins", append(args, "--output", t.run.Temp(reportFile))
	if _, err := t.run.Exec(ctx, t.Execute, c); err != nil {
		return err
	}
	return t.run.Keep(reportFile, t.run.Temp(reportFile))
}

// gremlinsArgs also gives the folder of the module that it is started on, from which its paths start.
func (t *trial) gremlinsArgs() (args []string, dir string) {
	dir = path.Dir(t.local(t.sources[0]))
	wanted := map[string]bool{}
	args = []string{"unleash", "--timeout-coefficient", strconv.Itoa(t.in.TimeoutCoefficient), "--threshold-efficacy=0", "--threshold-mcover=0"}
	for _, file := range t.sources {
		name := t.local(file)
		for wanted[name] = true; !codefacts.Under(name, dir); {
			dir = path.Dir(dir)
		}
	}
	// gremlins finds a package's folder by its name. Where they differ it tests another folder, and may count that failure as a kill.
	if slices.ContainsFunc(t.sources, func(f *codefacts.File) bool {
		folder := path.Dir(t.local(f))
		return folder != "." && !strings.HasSuffix(folder, f.Code(1))
	}) {
		args = append(args, "--integration")
	}
	args = append(args, "--exclude-files", `(^|/)(testdata|vendor|node_modules)/`)
	for _, name := range t.pkg.Files {
		if path.Ext(name) == ".go" && codefacts.Under(name, dir) && !wanted[name] && !codefacts.IsTest(name) {
			args = append(args, "--exclude-files", "^"+regexp.QuoteMeta(strings.TrimPrefix(name, dir+"/"))+"$")
		}
	}
	return append(args, "./"+dir), dir
}

// busiest names the files with most mutants that are still under the limit.
func busiest(mutants []mutant) string {
	byFile := map[string]int{}
	for _, m := range mutants {
		byFile[m.path]++
	}
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(byFile)), func(name string) bool { return byFile[name] > maxMutants })
	slices.SortStableFunc(files, func(a, b string) int { return byFile[b] - byFile[a] })
	hint := ""
	for _, name := range files[:min(len(files), 3)] {
		hint += fmt.Sprintf("; %s has %d", name, byFile[name])
	}
	return hint
}

func (t *trial) stryker(ctx context.Context) error {
	args := []string{"run", "--reporters", "json", "--timeoutFactor", strconv.Itoa(t.in.TimeoutCoefficient)}
	configured := slices.ContainsFunc(t.pkg.Files, func(name string) bool { return strings.HasPrefix(strings.TrimPrefix(name, "."), "stryker.conf") })
	if !configured || t.in.Target != "" {
		var names []string
		for _, file := range t.sources {
			names = append(names, t.local(file))
		}
		args = append(args, "--mutate", strings.Join(names, ","))
	}
	for _, runner := range []string{"vitest", "jest", "mocha"} {
		if !configured && t.pkg.Installed("@stryker-mutator/"+runner+"-runner") {
			args = append(args, "--testRunner", runner)
			break
		}
	}
	c := specialist.Command{Name: "stryker-count", Program: stryker, Dir: t.dir, Timeout: runTimeout, Args: append(slices.Clone(args), "--dryRunOnly")}
	ended, err := t.run.Exec(ctx, t.Execute, c)
	if err != nil || !ended.OK() {
		return err
	}
	if m := strykerCount().FindSubmatch(ended.Stdout); m != nil {
		if n, _ := strconv.Atoi(string(m[1])); n > maxMutants {
			return tooMany(n, "")
		}
	}
	report := filepath.Join(t.dir, "reports", "mutation", "mutation.json")
	// The copy's files are all new, so a committed report would not look stale.
	if diskfile.Exists(report) {
		if err := os.Remove(report); err != nil {
			return err
		}
	}
	c.Name, c.Args = "stryker", args
	if _, err := t.run.Exec(ctx, t.Execute, c); err != nil {
		return err
	}
	return t.run.Keep(reportFile, report)
}

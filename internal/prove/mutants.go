package prove

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/mutate"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const (
	maxSource = 8 << 20
	// maxFiles bounds the files that are read for mutants.
	maxFiles = 500
)

var testScript = lazyre.New(`(?i)(?:^|/)(?:test[-_.][^/]*|[^/]*[-_.]test\.)(?:sh|bash)$|\.bats$`)

// isTestSide reports whether a file is part of the check, not of what is checked. Breaking it would prove nothing.
func (p *proof) isTestSide(name string) bool {
	return name == p.Scenario || codefacts.IsTest(name) || testScript().MatchString(name) ||
		diskfile.InFolder(name, "scenarios", "test", "tests", "testdata", "fixtures", "__fixtures__", "__snapshots__")
}

// source is a regular file of the work tree as it is stored, or "".
func (p *proof) source(name string) string {
	file := filepath.Join(p.Project.Root(), filepath.FromSlash(name))
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	raw, _ := textfile.ReadRaw(file, maxSource)
	return string(raw)
}

// mutants come in the order in which the scenario is likeliest to notice them: lines that the change wrote, then
// the rest. Within each, the files take turns.
func (p *proof) mutants(ctx context.Context) ([]mutate.Mutant, error) {
	targets := p.targets()
	var old map[string][]byte
	if p.Base != "" && len(targets) > 0 {
		var err error
		if old, err = git.ReadFiles(ctx, p.Project.Root(), p.Base, targets); err != nil {
			return nil, err
		}
	}
	var onChangedLines, others [][]mutate.Mutant
	for _, name := range targets {
		changed, unchanged := splitByLine(name, p.source(name), string(old[name]))
		onChangedLines, others = append(onChangedLines, p.byPromise(changed)), append(others, p.byPromise(unchanged))
	}
	return interleaveUnevenly(inTurns(onChangedLines), inTurns(others)), nil
}

// targets are the files to mutate: the scenario's paths, the source that it names, and the changed source.
// With none of those, any source is a guess.
func (p *proof) targets() []string {
	changed := map[string]bool{}
	for _, change := range p.changes {
		changed[change.Path] = true
	}
	var covered, named, others []string
	for _, name := range p.tree.Paths() {
		switch {
		case worktree.Match(p.draft.Plan.Paths, name) && changed[name]:
			covered = slices.Insert(covered, 0, name)
		case worktree.Match(p.draft.Plan.Paths, name):
			covered = append(covered, name)
		case p.script.names(len(p.draft.Plan.Steps), name):
			named = append(named, name)
		case changed[name]:
			others = append(others, name)
		}
	}
	if targets := p.sources(slices.Concat(covered, named, others)); len(targets) > 0 || len(covered) > 0 {
		return targets
	}
	p.guessed = true
	return p.sources(p.tree.Paths())
}

func (p *proof) sources(names []string) (found []string) {
	for _, name := range names {
		// Only a file with no extension has to be read for its language.
		mayBeSource := path.Ext(name) == "" || mutate.Reads(name, "")
		if len(found) < maxFiles && mayBeSource && !p.isTestSide(name) && !codefacts.IsVendored(name) && mutate.Reads(name, p.source(name)) {
			found = append(found, name)
		}
	}
	return found
}

func splitByLine(name, source, old string) (changed, unchanged []mutate.Mutant) {
	had := map[string]bool{}
	for line := range strings.SplitSeq(old, "\n") {
		had[strings.TrimSpace(line)] = true
	}
	lines := strings.Split(source, "\n")
	for _, m := range mutate.Of(name, source) {
		if m.Line <= len(lines) && had[strings.TrimSpace(lines[m.Line-1])] {
			unchanged = append(unchanged, m)
		} else {
			changed = append(changed, m)
		}
	}
	return changed, unchanged
}

// byPromise spreads the mutants over the file, and soon comes to those of a text that the scenario mentions too.
func (p *proof) byPromise(mutants []mutate.Mutant) []mutate.Mutant {
	var mentioned []mutate.Mutant
	const strides = 7
	rest, scenario := make([][]mutate.Mutant, strides), string(p.draft.Source)
	for i, m := range mutants {
		if text := strings.Trim(m.From, "\"'` "); len(text) > 2 && text != path.Base(m.File) && strings.Contains(scenario, text) {
			mentioned = append(mentioned, m)
		} else {
			rest[i*strides/len(mutants)] = append(rest[i*strides/len(mutants)], m)
		}
	}
	return interleaveUnevenly(inTurns(rest), mentioned)
}

// inTurns takes the first of each list, then the second of each, and so on.
func inTurns(lists [][]mutate.Mutant) (all []mutate.Mutant) {
	for round := 0; len(lists) > 0; round++ {
		lists = slices.DeleteFunc(lists, func(list []mutate.Mutant) bool { return len(list) <= round })
		for _, list := range lists {
			all = append(all, list[round])
		}
	}
	return all
}

// interleaveUnevenly takes three of the first list for each one of the second, so that a limit starves neither.
func interleaveUnevenly(first, second []mutate.Mutant) (all []mutate.Mutant) {
	for len(first)+len(second) > 0 {
		n, m := min(3, len(first)), min(1, len(second))
		all, first, second = append(append(all, first[:n]...), second[:m]...), first[n:], second[m:]
	}
	return all
}

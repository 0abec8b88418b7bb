package impact

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/gate"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/record"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const flakyDays = 7

func collect(ctx context.Context, run *specialist.Run, g record.Grants, in input) error {
	root := g.Project.Root()
	base, changes, err := changesSince(ctx, run, root, in.Base)
	if err != nil {
		return err
	}
	project, err := codefacts.Load(ctx, root)
	if err != nil {
		return err
	}
	history, err := g.Ledger.Journal()
	if err != nil {
		return err
	}
	scenarios, err := record.List(g, history, time.Time{})
	if err != nil {
		return err
	}
	m := newMapper(project, changes)
	f := facts{Base: base, Changed: m.changed, Sources: m.sources, Candidates: m.tests()}
	lastRuns := map[string]time.Time{}
	for _, s := range scenarios {
		if s.Source == nil {
			continue
		}
		c := m.scenario(s)
		if len(s.Runs) > 0 {
			c.LastRun = s.Runs[len(s.Runs)-1].At
			lastRuns[s.Path] = c.LastRun
		}
		s.Runs = slices.DeleteFunc(s.Runs, func(r record.Run) bool { return r.At.Before(time.Now().AddDate(0, 0, -flakyDays)) })
		c.Flaky = s.FlakeRate() > 0
		f.Candidates = append(f.Candidates, c)
	}
	stat, err := git.Run(ctx, root, "diff", "--stat", "--no-ext-diff", "--no-textconv", "--relative", base, "--")
	return errors.Join(err, run.Write("diff-stat.txt", stat), run.Write("changed-files.txt", []byte(strings.Join(f.Changed, "\n")+"\n")),
		run.WriteJSON("coverage-history.json", lastRuns), run.WriteJSON(factsFile, f))
}

// changesSince falls back on the last commit when nothing differs from the default base.
func changesSince(ctx context.Context, run *specialist.Run, root, ref string) (base string, changes []git.Change, err error) {
	if base, err = gate.ResolveBase(ctx, root, ref); err != nil {
		return "", nil, err
	}
	if base == "" {
		return "", nil, specialist.Skip("NO_HISTORY", "the project has no commit to compare with", "Commit it to git first.")
	}
	changed := func() {
		changes, err = git.Changed(ctx, root, base)
		changes = slices.DeleteFunc(changes, func(c git.Change) bool { return codefacts.Under(c.Path, ".wicked-testing") })
	}
	if changed(); err == nil && len(changes) == 0 && ref == "" {
		if parent, parentErr := git.Resolve(ctx, root, "HEAD~1"); parentErr == nil {
			run.Note("Nothing differs from the default branch, so this is about the last commit.")
			base = parent
			changed()
		}
	}
	if err == nil && len(changes) == 0 {
		err = specialist.Skip("NO_CHANGES", "nothing has changed since "+base, "Give an earlier commit as base.")
	}
	return base, changes, err
}

// mapper ties changed files to what depends on them.
type mapper struct {
	project          *codefacts.Project
	graph            codefacts.Graph
	changed, sources []string
	reach            map[string][]string
}

func newMapper(project *codefacts.Project, changes []git.Change) *mapper {
	m := &mapper{project: project, graph: project.Dependants(), reach: map[string][]string{}}
	for _, c := range changes {
		m.changed, m.reach[c.Path] = append(m.changed, c.Path), m.graph.Reach(c.Path)
		file := project.File(c.Path)
		unread := slices.ContainsFunc(project.Unread, func(u codefacts.Unread) bool { return u.Path == c.Path })
		if (unread || file != nil && len(file.Functions) > 0) && !codefacts.IsTest(c.Path) && !strings.Contains(path.Base(c.Path), ".config.") {
			m.sources = append(m.sources, c.Path)
		}
	}
	return m
}

func (m *mapper) tests() (found []candidate) {
	for _, file := range m.project.Files {
		if !file.IsTest && file.Language != lexer.Rust || len(file.Tests()) == 0 {
			continue
		}
		c := candidate{Kind: "test", Path: file.Path}
		for _, name := range m.changed {
			_, reaches := slices.BinarySearch(m.reach[name], file.Path)
			c.link(name, name == file.Path || slices.Contains(m.graph[name], file.Path), reaches || governs(name, file))
		}
		found = append(found, c)
	}
	return found
}

// governs reports whether a file bears on a test without being imported: a manifest, a conftest.py or test data.
func governs(name string, test *codefacts.File) bool {
	if owner, _, isData := strings.Cut("/"+name, "/testdata/"); isData {
		return path.Dir("/"+test.Path) == path.Clean("/"+owner)
	}
	manifests := map[lexer.Language]string{
		lexer.Go: " go.mod go.sum ", lexer.Python: " conftest.py pyproject.toml requirements.txt uv.lock poetry.lock ",
		lexer.Rust: " Cargo.toml Cargo.lock ", lexer.Java: " pom.xml build.gradle build.gradle.kts ",
	}[test.Language]
	if test.Language.IsScript() {
		manifests = " package.json package-lock.json pnpm-lock.yaml yarn.lock tsconfig.json "
	}
	return strings.Contains(manifests, " "+path.Base(name)+" ") && codefacts.Under(test.Path, path.Dir(name))
}

// scenario goes by the paths that it declares, and the files that it names.
func (m *mapper) scenario(s *record.Scenario) candidate {
	c := candidate{Kind: "scenario", Path: s.Path}
	covers := func(name string) bool {
		return name == s.Path || worktree.Match(s.Paths, name) || bytes.Contains(s.Source, []byte(name)) ||
			path.Ext(name) == ".go" && bytes.Contains(s.Source, []byte("./"+path.Dir(name)+" "))
	}
	for _, name := range m.changed {
		c.link(name, covers(name), slices.ContainsFunc(m.reach[name], covers))
	}
	return c
}

func (c *candidate) link(changed string, directly, indirectly bool) {
	if directly {
		c.Covers = append(c.Covers, changed)
	}
	if directly || indirectly {
		c.Reaches = append(c.Reaches, changed)
	}
}

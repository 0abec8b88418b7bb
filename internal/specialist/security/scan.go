package security

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/sarif"
	"github.com/wicked-testing/wicked-testing/internal/scratch"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

var (
	gosec    = specialist.Program{Name: "gosec", Install: "go install github.com/securego/gosec/v2/cmd/gosec@latest"}
	gitleaks = specialist.Program{Name: "gitleaks", Install: "go install github.com/zricethezav/gitleaks/v8@latest"}
	semgrep  = specialist.Program{Name: "semgrep", Install: "pipx install semgrep, and put rules in .semgrep.yml"}
	bandit   = specialist.Program{Name: "bandit", Install: "pipx install 'bandit[sarif]'"}
)

// scan is one run's scanning. root is that of a copy, which has no ignored file and none of our evidence.
type scan struct {
	specialist.Runs
	run          *specialist.Run
	in           input
	root, target string
	files        []string
	scope        scope
}

type scanner struct {
	specialist.Program
	// fits says that the project has something for it.
	fits  bool
	reads func(lexer.Language) bool
	run   func(context.Context) error
}

func collect(ctx context.Context, run *specialist.Run, g specialist.Runs, in input) (err error) {
	s := &scan{Runs: g, run: run, in: in, root: g.Project.Root()}
	switch {
	case strings.Contains(in.Target, "://"):
		err = s.live(ctx)
	case len(in.Protected) > 0:
		err = fault.Usage("protected needs a URL as target")
	case in.SARIF != "" || in.Command != "":
		err = s.supplied(ctx)
	default:
		err = s.source(ctx)
	}
	if err != nil {
		return err
	}
	return run.WriteJSON(scopeFile, s.scope)
}

func (s *scan) supplied(ctx context.Context) error {
	if s.in.SARIF != "" {
		text, err := s.Project.ReadText(s.in.SARIF, sarif.MaxSize)
		if err != nil {
			return err
		}
		s.run.MarkSupplied("the report %s", s.in.SARIF)
		if err := s.keepSARIF("supplied", text); err != nil {
			return err
		}
	}
	if s.in.Command != "" {
		ended, err := s.run.Shell(ctx, s.Execute, s.in.Command, specialist.Command{Name: "command", Sensitive: true})
		if err := errors.Join(err, s.keepSARIF("command", ended.Stdout)); err != nil {
			return err
		}
	}
	s.scope.Checked = len(s.scope.Reports)
	return nil
}

func (s *scan) source(ctx context.Context) (err error) {
	if s.target, err = s.run.Target(s.in.Target); err != nil {
		return err
	}
	if s.files, err = worktree.Files(ctx, s.root); err != nil {
		return err
	}
	chosen, err := s.choose()
	if err != nil {
		return err
	}
	if s.root, err = s.run.UseCopy(ctx, s.Execute, scratch.Options{Exclude: []string{"node_modules", ".venv", "venv"}}); err != nil {
		return err
	}
	for _, scanner := range chosen {
		if err := scanner.run(ctx); err != nil {
			return err
		}
	}
	s.scope.Checked = len(slices.DeleteFunc(slices.Clone(s.files), func(name string) bool { return !codefacts.Under(name, s.target) }))
	return nil
}

// choose gives the scanners to run. One that was asked for must be there; any other that is missing is a gap.
func (s *scan) choose() (chosen []scanner, err error) {
	unread := map[lexer.Language]bool{}
	for _, name := range s.files {
		if language := lexer.LanguageOf(name); language != "" && codefacts.Under(name, s.target) && !codefacts.IsVendored(name) && !codefacts.IsTest(name) {
			unread[language] = true
		}
	}
	all := []scanner{
		{gitleaks, true, func(lexer.Language) bool { return false }, s.gitleaks},
		{gosec, unread[lexer.Go], func(l lexer.Language) bool { return l == lexer.Go }, s.gosec},
		{bandit, unread[lexer.Python], func(l lexer.Language) bool { return l == lexer.Python }, s.bandit},
		{semgrep, s.semgrepRules() != "", func(lexer.Language) bool { return true }, s.semgrep},
	}
	if len(s.in.Scanners) > 0 {
		return s.named(all)
	}
	var firstMissing error
	for _, scanner := range slices.DeleteFunc(all, func(s scanner) bool { return !s.fits }) {
		maps.DeleteFunc(unread, func(l lexer.Language, _ bool) bool { return scanner.reads(l) })
		if _, _, err := s.run.Find(scanner.Program); err != nil {
			s.scope.Gaps = append(s.scope.Gaps, gap{scanner.Name + " is not installed", scanner.Install})
			if firstMissing == nil {
				firstMissing = err
			}
			continue
		}
		chosen = append(chosen, scanner)
	}
	for _, language := range slices.Sorted(maps.Keys(unread)) {
		s.scope.Gaps = append(s.scope.Gaps, gap{fmt.Sprintf("no scanner read the %s source for flaws", language), semgrep.Install})
	}
	if chosen == nil {
		return nil, firstMissing
	}
	return chosen, nil
}

func (s *scan) named(all []scanner) (chosen []scanner, err error) {
	for _, name := range s.in.Scanners {
		i := slices.IndexFunc(all, func(s scanner) bool { return strings.EqualFold(s.Name, name) })
		if i < 0 {
			return nil, fault.Usage("there is no scanner %.40q", name).WithFix("give any other as command or sarif")
		}
		if _, _, err := s.run.Find(all[i].Program); err != nil {
			return nil, err
		}
		if !all[i].fits {
			return nil, specialist.Skip("NOTHING_TO_SCAN", s.target+" has no source or rules for "+all[i].Name, "Leave scanners out, to have them chosen.")
		}
		if !slices.ContainsFunc(chosen, func(s scanner) bool { return s.Name == all[i].Name }) {
			chosen = append(chosen, all[i])
		}
	}
	return chosen, nil
}

// semgrepRules are the project's own. Semgrep's registry would be told about the project.
func (s *scan) semgrepRules() string {
	for _, name := range s.files {
		if first, _, _ := strings.Cut(name, "/"); strings.TrimSuffix(strings.TrimSuffix(first, ".yml"), ".yaml") == ".semgrep" {
			return first
		}
	}
	return ""
}

func (s *scan) semgrep(ctx context.Context) error {
	return s.execSARIF(ctx, "semgrep", semgrep, "scan", "--config", s.semgrepRules(), "--metrics=off", "--disable-version-check", "--quiet",
		"--sarif", "--output", s.run.Temp("semgrep"), "./"+s.target)
}

func (s *scan) bandit(ctx context.Context) error {
	return s.execSARIF(ctx, "bandit", bandit, "-q", "--exit-zero", "--skip", "B101", "-f", "sarif", "-o", s.run.Temp("bandit"), "-r", "./"+s.target)
}

func (s *scan) gitleaks(ctx context.Context) error {
	flags := []string{"--redact", "--no-banner", "--exit-code=0", "--report-format=sarif", "--report-path"}
	// It looks for its settings in the folder that it scans, so it is always given the whole project.
	err := s.execSARIF(ctx, "gitleaks", gitleaks, append(flags, s.run.Temp("gitleaks"), "dir", ".")...)
	if err == nil && s.in.History {
		err = s.execSARIF(ctx, "gitleaks-history", gitleaks, append(flags, s.run.Temp("gitleaks-history"), "git", s.Project.Root())...)
	}
	return err
}

// exec runs a scanner that is told to exit 0 on findings, and gives the report that it wrote.
func (s *scan) exec(ctx context.Context, c specialist.Command) ([]byte, error) {
	c.Sensitive = true
	ended, err := s.run.Exec(ctx, s.Execute, c)
	if err != nil {
		return nil, err
	}
	if !ended.OK() {
		s.run.Doubt("%s exited %d: see %s", c.Name, ended.ExitCode, ended.StderrFile)
	}
	raw, _ := textfile.ReadRaw(s.run.Temp(c.Name), sarif.MaxSize) // a missing report fails to parse
	return raw, nil
}

func (s *scan) execSARIF(ctx context.Context, name string, program specialist.Program, args ...string) error {
	raw, err := s.exec(ctx, specialist.Command{Name: name, Program: program, Args: args})
	if err != nil {
		return err
	}
	return s.keepSARIF(name, raw)
}

func (s *scan) keepSARIF(name string, raw []byte) error {
	report, err := sarif.Parse(name+"'s report", raw, s.root)
	if err != nil {
		s.run.Doubt("%v", err)
		return nil
	}
	return s.keep(name, report)
}

func (s *scan) keep(name string, report *sarif.Report) error {
	for _, problem := range report.Problems[:min(len(report.Problems), 3)] {
		s.run.Doubt("%s", problem)
	}
	report.Results = slices.DeleteFunc(report.Results, func(r sarif.Result) bool { return r.Path != "" && !codefacts.Under(r.Path, s.target) })
	s.scope.Reports = append(s.scope.Reports, name+".json")
	return s.run.WriteJSON(name+".json", report)
}

// gosec runs in each module. Its JSON is read, since its SARIF is silent on code that does not compile.
func (s *scan) gosec(ctx context.Context) error {
	report, modules := &sarif.Report{Tools: []string{"gosec"}, Results: []sarif.Result{}}, 0
	for _, name := range s.files {
		dir := path.Dir(name)
		if path.Base(name) != "go.mod" || codefacts.IsVendored(name) || !codefacts.Under(dir, s.target) && !codefacts.Under(s.target, dir) {
			continue
		}
		modules++
		c := specialist.Command{Name: fmt.Sprintf("gosec-%d", modules), Program: gosec, Dir: filepath.FromSlash(dir)}
		c.Args = []string{"-no-fail", "-exclude-generated", "-exclude-dir=testdata", "-fmt=json", "-out", s.run.Temp(c.Name), "./..."}
		raw, err := s.exec(ctx, c)
		if err != nil {
			return err
		}
		addGosec(report, raw, s.root)
	}
	if modules == 0 {
		report.Problems = append(report.Problems, "gosec needs a go.mod")
	}
	return s.keep("gosec", report)
}

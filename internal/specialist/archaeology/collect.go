package archaeology

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/coverage"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
)

// blamed is how many of the worst gaps get an age, which costs a git process each.
const blamed = 3 * top

var blameTime = lazyre.New(`(?m)^author-time (\d+)$`)

func collect(ctx context.Context, run *specialist.Run, g specialist.Runs, in input) error {
	target, err := run.Target(in.Target)
	if err != nil {
		return err
	}
	root := g.Project.Root()
	project, err := codefacts.Load(ctx, root)
	if err != nil {
		return err
	}
	m := &meter{Runs: g, run: run, paths: project.Paths, target: target}
	if err := m.measure(ctx, in.Coverage); err != nil {
		return err
	}
	for _, unread := range project.UnreadUnder(target) {
		if !codefacts.IsTest(unread.Path) {
			run.Doubt("%s cannot be read: %s", unread.Path, unread.Reason)
			break
		}
	}
	s := survey(project, &m.report, target)
	if s.Lines.Total == 0 {
		run.Doubt("the coverage names no source in %s", target)
	}
	rank(s.Gaps, time.Now())
	for i := range s.Gaps[:min(len(s.Gaps), blamed)] {
		s.Gaps[i].Touched = lastTouched(ctx, root, s.Gaps[i])
	}
	return run.WriteJSON(siteFile, s)
}

func survey(project *codefacts.Project, report *coverage.Report, target string) (s site) {
	graph, measured := project.Dependants(), map[lexer.Language]bool{}
	for name := range report.Files {
		measured[lexer.LanguageOf(name)] = true
	}
	for _, file := range project.Sources(target) {
		lines, known := report.Files[file.Path]
		// Go reports all that it compiles. Other tools leave out a file that no test loads.
		if !known && (file.Language == lexer.Go || !measured[file.Language]) {
			if file.Language != lexer.Go && len(file.Functions) > 0 {
				s.Unmeasured++
			}
			continue
		}
		count, routes := lines.Count(), file.Routes()
		s.Lines.Covered, s.Lines.Total = s.Lines.Covered+count.Covered, s.Lines.Total+count.Total
		users := slices.DeleteFunc(graph.Reach(file.Path), codefacts.IsTest)
		for i := range file.Functions {
			fn := &file.Functions[i]
			if fn.Name == codefacts.Anonymous && fn.Nested() || file.InTest(fn.Span.Start) || fn.Body.End <= fn.Body.Start {
				continue
			}
			s.Functions++
			// The line of a declaration runs when the file is loaded, and so may a closing brace.
			first, last := file.At(fn.Body.Start).Line, file.At(fn.Body.End-1).Line
			if file.Is(fn.Body.Start, "{") {
				first, last = file.At(fn.Body.Start+1).Line, file.At(fn.Body.End-2).Line
			}
			g := gap{
				Path: file.Path, Function: fn.FullName(), Line: fn.Line, EndLine: fn.EndLine, Count: lines.Between(first, last),
				Complexity: fn.Complexity, Exported: fn.Exported, Dependants: len(users),
				Route: slices.ContainsFunc(routes, func(r codefacts.Route) bool { return codefacts.LastName(r.Handler) == fn.Name }),
			}
			if !known {
				g.Total = file.Lines(fn.Body)
			} else if missed := lines.Missed(first, last); len(missed) > 0 {
				g.FirstMissed = missed[0]
			}
			if g.Covered < g.Total {
				s.Gaps = append(s.Gaps, g)
			}
		}
	}
	return s
}

// lastTouched is zero outside git.
func lastTouched(ctx context.Context, root string, g gap) (last time.Time) {
	out, _ := git.Run(ctx, root, "blame", "--porcelain", "--no-textconv", fmt.Sprintf("-L%d,%d", g.Line, g.EndLine), "--", g.Path)
	for _, m := range blameTime().FindAllSubmatch(out, -1) {
		if seconds, _ := strconv.ParseInt(string(m[1]), 10, 64); time.Unix(seconds, 0).After(last) {
			last = time.Unix(seconds, 0).UTC()
		}
	}
	return last
}

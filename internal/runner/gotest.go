package runner

import (
	"bytes"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/goskip"
	"github.com/wicked-testing/wicked-testing/internal/shell"
)

// goPackages collects the import paths in go test's "ok" lines.
type goPackages struct {
	paths []string
	// rest is the end of the last write, if that left a short line open.
	rest []byte
}

func (g *goPackages) look(p []byte) {
	const opening, longestLine, mostPackages = "ok  \t", 1000, 10000
	if len(g.rest) > 0 {
		end := bytes.IndexByte(p, '\n') + 1
		if end == 0 && len(g.rest) < longestLine {
			g.rest = append(g.rest, p[:min(len(p), longestLine)]...)
		}
		if end == 0 {
			return
		}
		line := append(g.rest, p[:end]...)
		g.rest, p = nil, p[end:]
		g.look(line)
	}
	open := p[bytes.LastIndexByte(p, '\n')+1:]
	g.rest, p = bytes.Clone(open[:min(len(open), longestLine)]), p[:len(p)-len(open)]
	for len(g.paths) < mostPackages {
		_, after, found := bytes.Cut(p, []byte(opening))
		if !found {
			return
		}
		var line []byte
		line, p, _ = bytes.Cut(after, []byte("\n"))
		if path, _, ok := bytes.Cut(line, []byte("\t")); ok && len(line) < longestLine && !bytes.Contains(line, []byte("[no tests to run]")) {
			g.paths = append(g.paths, string(path))
		}
	}
}

func (l *log) passedPackages() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.passed.paths)
}

// goTestsSkipped looks into the source, which the reviewer cannot read, for what go test does not print.
func (r *run) goTestsSkipped(script shell.Script, out *output) bool {
	step := goskip.Run{Root: r.Root, Packages: slices.Concat(out.stdout.passedPackages(), out.stderr.passedPackages())}
	if len(step.Packages) == 0 {
		return false
	}
	for _, block := range script.Blocks {
		step.Code += block.Code + "\n"
	}
	step.Env = r.session.Exported()
	return step.AllSkipped()
}

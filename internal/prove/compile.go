package prove

import (
	"context"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

const compileTimeout = 10 * time.Minute

// hiddenBuildError asks the compiler about a variant that has just run, if the scenario sends output where we cannot
// read it. It gives "" unless the work tree compiles and the variant does not.
func (p *proof) hiddenBuildError(ctx context.Context, v variant, failedStep int) string {
	if !slices.ContainsFunc(slices.Collect(maps.Keys(p.script.redirects)), func(step int) bool { return step <= failedStep }) {
		return ""
	}
	asked := map[string]bool{}
	for _, name := range slices.Concat(v.differs, slices.Sorted(maps.Keys(v.edits))) {
		dir, argv := path.Dir(name), compiler(name)
		if argv == nil || asked[dir+"\x00"+argv[len(argv)-1]] || slices.Contains(v.lacks, name) {
			continue
		}
		asked[dir+"\x00"+argv[len(argv)-1]] = true
		compile := func(s *stage) *guide.Run {
			return (&guide.Bench{Check: &guide.Check{Cwd: &dir}, Copy: s.copied, Timeout: compileTimeout}).Exec(ctx, argv)
		}
		if run := compile(v.stage); run.Err == nil && !run.OK() {
			if p.head.reset(ctx) != nil || compile(p.head).OK() {
				return name + " does not compile: " + argv[0] + " " + run.String()
			}
		}
	}
	return ""
}

// compiler checks a file from its own folder, and runs none of it.
func compiler(name string) []string {
	file := "./" + path.Base(name)
	switch language := lexer.LanguageOf(name); {
	case language == lexer.Go:
		return []string{"go", "list", "-export", "-test", "."}
	case language == lexer.Rust:
		return []string{"cargo", "check", "--quiet", "--all-targets"}
	case language == lexer.Python:
		return []string{"python3", "-c", "import ast, sys; ast.parse(open(sys.argv[1], 'rb').read())", file}
	case language == lexer.JavaScript:
		return []string{"node", "--check", file}
	case path.Ext(name) == ".sh":
		return []string{"bash", "-n", file}
	}
	return nil
}

package codefacts

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// Graph lists, for each file's path, the files that use it directly, tests among them.
type Graph map[string][]string

// Reach lists the files that depend on any of paths, directly or through others, in order.
func (g Graph) Reach(paths ...string) []string {
	seen := map[string]bool{}
	for queue := slices.Clone(paths); len(queue) > 0; queue = queue[1:] {
		for _, user := range g[queue[0]] {
			if !seen[user] && !slices.Contains(paths, user) {
				seen[user] = true
				queue = append(queue, user)
			}
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// linker finds the files behind imports.
type linker struct {
	*Project
	// byModule holds Python, Java and Rust files under each ending of their dotted path.
	byModule map[string][]*File
	// declared holds Go and Java files under "folder name" for each top-level name in them.
	declared map[string][]*File
}

// Dependants links the files by their imports. In Go and Java, where a package spans files, a file depends on
// those whose names it uses.
func (p *Project) Dependants() Graph {
	l := linker{p, map[string][]*File{}, map[string][]*File{}}
	for _, f := range p.Files {
		l.index(f)
	}
	graph := Graph{}
	for _, f := range p.Files {
		for _, used := range l.uses(f) {
			if used == nil || used == f {
				continue
			}
			if users := graph[used.Path]; len(users) == 0 || users[len(users)-1] != f.Path {
				graph[used.Path] = append(users, f.Path)
			}
		}
	}
	return graph
}

func (l linker) index(f *File) {
	parts := strings.Split(strings.TrimSuffix(f.Path, path.Ext(f.Path)), "/")
	if oneOf(parts[len(parts)-1], "__init__", "mod") {
		parts = parts[:len(parts)-1]
	}
	for n := range parts {
		key := string(f.Language) + " " + strings.Join(parts[n:], ".")
		l.byModule[key] = append(l.byModule[key], f)
	}
	for _, name := range f.topLevelNames() {
		key := path.Dir(f.Path) + " " + name
		l.declared[key] = append(l.declared[key], f)
	}
}

func (f *File) topLevelNames() []string {
	var names []string
	for _, t := range f.Types {
		names = append(names, t.Name)
	}
	for i := 0; f.Language == lexer.Go && i < len(f.Tokens); i = f.Next(i) {
		if !f.Tokens[i].First || !oneOf(f.Code(i), "type", "var", "const") {
			continue
		}
		names = append(names, f.Code(i+1))
		for n := i + 2; n < f.Partner(i+1); n = max(n+1, f.StatementEnd(n)) {
			names = append(names, f.Code(n))
		}
	}
	for _, fn := range f.Functions {
		if f.Language == lexer.Go && fn.Owner == "" && !oneOf(fn.Name, "init", "main") {
			names = append(names, fn.Name)
		} else if f.Language == lexer.Go && fn.Owner != "" {
			names = append(names, "."+fn.Name)
		}
	}
	return names
}

func (l linker) uses(f *File) []*File {
	var used []*File
	if f.Language == lexer.Go || f.Language == lexer.Java {
		used = l.namedIn(f)
	}
	for _, imp := range f.Imports {
		switch {
		case f.Language.IsScript():
			used = append(used, l.scriptFile(f, imp.Module))
		case f.Language == lexer.Python:
			used = append(used, l.pythonFile(f, imp))
		case f.Language != lexer.Go:
			used = append(used, l.dottedFile(f, imp.Module))
		}
	}
	for _, call := range f.Calls {
		if f.Language == lexer.Rust && strings.Contains(call.Name, ".") && f.Is(call.Start+1, "::") {
			used = append(used, l.dottedFile(f, call.Name))
		}
	}
	return used
}

// namedIn finds the files that declare what f names, in its own package and in the Go packages that it imports.
func (l linker) namedIn(f *File) []*File {
	own := path.Dir(f.Path)
	if f.Language == lexer.Java {
		own = strings.Replace(own, "src/test/", "src/main/", 1)
	}
	folders := map[string]string{"": own}
	for _, imp := range f.Imports {
		for module, dir := range l.goModules {
			if Under(imp.Module, module) {
				folders[imp.Local] = path.Join(dir, imp.Module[len(module):])
			}
		}
	}
	keys := map[[2]string]bool{}
	for i, token := range f.Tokens {
		switch folder, imported := folders[f.Code(i-2)]; {
		case token.Kind != lexer.Word || token.Text == "_":
		case !f.IsMember(i):
			keys[[2]string{own, token.Text}] = true
		case imported && f.Code(i-2) != "":
			keys[[2]string{folder, token.Text}] = true
		case f.Is(i+1, "("):
			for _, folder := range folders {
				keys[[2]string{folder, "." + token.Text}] = true
			}
		}
	}
	var used []*File
	for key := range keys {
		for _, other := range l.declared[key[0]+" "+key[1]] {
			if f.IsTest || !other.IsTest {
				used = append(used, other)
			}
		}
	}
	return used
}

func (l linker) scriptFile(f *File, module string) *File {
	var bases []string
	switch {
	case strings.HasPrefix(module, "."):
		bases = []string{path.Join(path.Dir(f.Path), module)}
	case strings.HasPrefix(module, "@/"), strings.HasPrefix(module, "~/"):
		for dir := f.Path; dir != "."; {
			dir = path.Dir(dir)
			bases = append(bases, path.Join(dir, "src", module[2:]), path.Join(dir, module[2:]))
		}
	}
	for _, base := range bases {
		for _, stem := range []string{base, strings.TrimSuffix(base, path.Ext(base)), path.Join(base, "index")} {
			for _, ext := range []string{"", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts"} {
				if file := l.File(stem + ext); file != nil {
					return file
				}
			}
		}
	}
	return nil
}

func (l linker) pythonFile(f *File, imp Import) *File {
	module := strings.TrimLeft(imp.Module, ".")
	if dots := len(imp.Module) - len(module); dots > 0 {
		module = strings.ReplaceAll(path.Join(path.Dir(f.Path), strings.Repeat("../", dots-1)), "/", ".") + "." + module
	}
	module = strings.Trim(module, ".")
	if file := l.nearest(f, strings.Trim(module+"."+imp.Member, ".")); file != nil {
		return file
	}
	return l.nearest(f, module)
}

// dottedFile finds the longest start of a Java or Rust path that names a file.
func (l linker) dottedFile(f *File, name string) *File {
	parts := strings.Split(name, ".")
	if oneOf(parts[0], "std", "core", "java") {
		return nil
	}
	// A Rust path starts with crate, super or a crate's name, which no folder need be called.
	for skip := 0; skip < 2 && (skip == 0 || f.Language == lexer.Rust); skip++ {
		for end := len(parts); end > skip; end-- {
			if file := l.nearest(f, strings.Join(parts[skip:end], ".")); file != nil {
				return file
			}
		}
	}
	return nil
}

// nearest is the file of that dotted name that shares most of its path with f.
func (l linker) nearest(f *File, module string) *File {
	var best *File
	bestShared := -1
	for _, candidate := range l.byModule[string(f.Language)+" "+module] {
		shared := 0
		for shared < min(len(f.Path), len(candidate.Path)) && f.Path[shared] == candidate.Path[shared] {
			shared++
		}
		if shared > bestShared {
			best, bestShared = candidate, shared
		}
	}
	return best
}

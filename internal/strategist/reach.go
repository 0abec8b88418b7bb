package strategist

import (
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// declared is a function in its file.
type declared struct {
	file *codefacts.File
	*codefacts.Function
}

// quoted is a string in a test, with the lines around it.
type quoted struct{ value, line, around string }

// reach works out which functions tests use, by name: those that a test names, and those that they name in turn.
type reach struct {
	graph  codefacts.Graph
	byName map[string][]declared
	users  map[*codefacts.File]map[string]bool
	// reached is true of a function that a test names itself, and false of one that it reaches through others.
	reached map[*codefacts.Function]bool
	queue   []declared
	strings []quoted
}

func newReach(p *codefacts.Project) *reach {
	r := &reach{
		graph: p.Dependants(), byName: map[string][]declared{},
		users: map[*codefacts.File]map[string]bool{}, reached: map[*codefacts.Function]bool{},
	}
	for _, f := range p.Sources(".") {
		for n := range f.Functions {
			fn := &f.Functions[n]
			name := fn.Name
			if name == "__init__" || name == "constructor" {
				name = fn.Owner
			}
			if !fn.Nested() && !f.InTest(fn.Span.Start) {
				r.byName[name] = append(r.byName[name], declared{f, fn})
			}
		}
		r.addAliases(f)
	}
	for _, f := range p.Files {
		if f.IsTest || f.Language == lexer.Rust {
			r.readTests(f)
		}
	}
	return r
}

// readTests follows the names in a file's test code. An import, and a test that is always skipped, use nothing.
func (r *reach) readTests(f *codefacts.File) {
	var skipped []lexer.Span
	for _, test := range f.Tests() {
		if slices.ContainsFunc(test.Skips, func(s codefacts.Skip) bool { return s.Condition.Start == s.Condition.End }) {
			skipped = append(skipped, test.Span)
		}
	}
	lines := strings.Split(f.Source, "\n")
	for i := 0; i < len(f.Tokens); i++ {
		token := f.Tokens[i]
		switch {
		case token.First && isImport(f, i):
			i = max(i, f.StatementEnd(i)-1)
		case token.Kind != lexer.Word && token.Kind != lexer.String || !f.InTest(i):
		case slices.ContainsFunc(skipped, func(s lexer.Span) bool { return s.Holds(i) }):
		case token.Kind == lexer.Word:
			r.follow(f, i, true)
		case len(token.Text) < 300 && token.Line <= len(lines):
			around := lines[max(0, token.Line-2):min(len(lines), token.Line+2)]
			r.strings = append(r.strings, quoted{token.Value(), lines[token.Line-1], strings.Join(around, "\n")})
		}
	}
}

func isImport(f *codefacts.File, i int) bool {
	switch f.Code(i) {
	case "import":
		return true
	case "from":
		return f.Language == lexer.Python
	case "use":
		return f.Language == lexer.Rust
	case "const", "let", "var":
		return f.Language.IsScript() && f.Is(f.Next(i+1), "=", "require", "(")
	}
	return false
}

// follow marks the functions that the word at token i can name.
func (r *reach) follow(from *codefacts.File, i int, direct bool) {
	name, imported := from.Code(i), false
	if !from.IsMember(i) {
		var full string
		if full, imported = from.Qualify(name); imported && r.byName[name] == nil {
			name = codefacts.LastName(full)
			for _, imp := range from.Imports {
				if from.Language.IsScript() && imp.Local == from.Code(i) && (imp.Member == "" || imp.Member == "default") && !from.Is(i+1, ".") {
					name = defaultExport(imp.Module)
				}
			}
		}
	}
	candidates := r.byName[name]
	for _, d := range candidates {
		// A package imported by its published name has no link to its files, so a name that only one function has counts.
		// Nor has a method that is called through an interface, or on a value that was handed in.
		unlinked := len(candidates) == 1 && (from.Language == d.file.Language || from.Language.IsScript() && d.file.Language.IsScript()) &&
			(imported && !strings.Contains(name, " ") && from.Language != lexer.Go && from.Language != lexer.Python || d.Owner != "" && from.IsMember(i) && isCompound(name))
		if wasDirect, seen := r.reached[d.Function]; (!seen || direct && !wasDirect) && (unlinked || r.uses(from, d.file)) {
			r.mark(d, direct)
		}
	}
}

// isCompound reports whether a name has several words, and so is unlikely to be a library's by chance.
func isCompound(name string) bool {
	return name[1:] != strings.ToLower(name[1:]) || strings.Contains(name[1:], "_")
}

// defaultExport is the name that stands for whatever a script exports by default.
func defaultExport(module string) string {
	module = strings.TrimSuffix(strings.TrimSuffix(module, path.Ext(module)), "/index")
	return "default of " + path.Base(module)
}

// addAliases lists a script's functions under the other names that it exports them by.
func (r *reach) addAliases(f *codefacts.File) {
	for i := 0; i < len(f.Tokens) && f.Language.IsScript(); i++ {
		alias, name := f.Code(i-1), f.Code(i+1)
		switch {
		case f.Is(i, "as"):
			alias, name = name, alias
		case f.Is(i-1, "export", "default"), f.Is(i-1, "exports", "="):
			at := i + 1
			for f.Is(at, "async") || f.Is(at, "function") {
				at++
			}
			alias, name = defaultExport(f.Path), f.Code(at)
		case !f.Is(i, ":") && !f.Is(i, "=") || f.Is(i+2, "("):
			continue
		}
		if at := slices.IndexFunc(r.byName[name], func(d declared) bool { return d.file == f }); at >= 0 && alias != name && alias != "" && f.FunctionAt(i) == nil {
			r.byName[alias] = append(r.byName[alias], r.byName[name][at])
		}
	}
}

func (r *reach) mark(d declared, direct bool) {
	wasDirect, seen := r.reached[d.Function]
	if r.reached[d.Function] = direct || wasDirect; !seen {
		r.queue = append(r.queue, d)
	}
}

func (r *reach) uses(user, used *codefacts.File) bool {
	if user == used || (user.Language == lexer.Go || user.Language == lexer.Java) && path.Dir(user.Path) == path.Dir(used.Path) {
		return true
	}
	if r.users[used] == nil {
		r.users[used] = map[string]bool{}
		for _, name := range r.graph.Reach(used.Path) {
			r.users[used][name] = true
		}
	}
	return r.users[used][user.Path]
}

// spread follows the calls of every marked function. It may be called again after more are marked.
func (r *reach) spread() {
	for ; len(r.queue) > 0; r.queue = r.queue[1:] {
		d := r.queue[0]
		for i := d.Body.Start; i < d.Body.End; i++ {
			// A handler that is only registered is not run.
			if d.file.At(i).Kind == lexer.Word && !isHandler(d.file, i) {
				r.follow(d.file, i, false)
			}
		}
	}
}

// isHandler reports whether token i is the last argument of a call whose first is a route's path.
func isHandler(f *codefacts.File, i int) bool {
	first := f.At(f.Partner(i+1) + 1)
	return f.Is(i+1, ")") && first.Kind == lexer.String && strings.Contains(first.Text, "/")
}

package codefacts

import (
	"path"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// Import is one name that a file takes from a module.
type Import struct {
	Module string // as written; dotted in Python, Java and Rust
	Member string // what is taken from the module, if not the whole
	Local  string // the name that it has in this file, if any
	Line   int
}

func (f *File) findImports() {
	for i := range f.Tokens {
		switch word := f.Code(i); {
		case f.Tokens[i].Kind != lexer.Word || f.IsMember(i):
		case f.Language == lexer.Go && word == "import":
			f.goImports(i + 1)
		case f.Language == lexer.Python && (word == "from" || word == "import") && (f.Tokens[i].First || oneOf(f.Code(i-1), ":", ";")):
			f.pythonImports(i)
		case f.Language.IsScript() && oneOf(word, "import", "require", "from"):
			f.scriptImports(i)
		case f.Language == lexer.Java && f.Is(i, "import", "static"):
			f.useTree("", lexer.Span{Start: i + 2, End: f.StatementEnd(i)})
		case f.Language == lexer.Java && word == "import", f.Language == lexer.Rust && word == "use":
			f.useTree("", lexer.Span{Start: i + 1, End: f.StatementEnd(i)})
		}
	}
}

func (f *File) addImport(at int, module, member, local string) {
	f.Imports = append(f.Imports, Import{Module: module, Member: member, Local: local, Line: f.At(at).Line})
}

func (f *File) goImports(start int) {
	end := f.StatementEnd(start)
	for i := start; i < end; i++ {
		if f.Tokens[i].Kind != lexer.String {
			continue
		}
		module := f.Tokens[i].Value()
		local := path.Base(module)
		if len(local) == 2 && local[0] == 'v' {
			local = path.Base(path.Dir(module))
		}
		if i > start && f.At(i-1).Kind == lexer.Word {
			local = f.Code(i - 1)
		}
		f.addImport(i, module, "", local)
	}
}

func (f *File) pythonImports(start int) {
	line := lexer.Span{Start: start, End: f.StatementEnd(start)}
	keyword := f.Find(line, "import")
	if keyword < 0 {
		return
	}
	from := f.Text(lexer.Span{Start: start + 1, End: keyword})
	list := lexer.Span{Start: keyword + 1, End: line.End}
	if f.Is(list.Start, "(") {
		list = f.Inside(list.Start)
	}
	for _, part := range f.Split(list, ",") {
		name, end := f.Dotted(part.Start)
		local := name
		if f.Is(end, "as") {
			local = f.Code(end + 1)
		}
		if from == "" {
			f.addImport(start, name, "", local)
		} else {
			f.addImport(start, from, name, local)
		}
	}
}

func (f *File) scriptImports(i int) {
	source := i + 1
	if f.Is(source, "(") && !f.Is(i, "from") {
		source++
	}
	if f.At(source).Kind != lexer.String {
		return
	}
	module := strings.TrimPrefix(f.At(source).Value(), "node:")
	last := i - 1 // the last token of the names
	if !f.Is(i, "from") {
		if last--; !f.Is(i-1, "=") {
			f.addImport(i, module, "", "")
			return
		}
	}
	if !f.Is(last, "}") {
		f.addImport(i, module, "", f.Code(last))
		return
	}
	for _, part := range f.Arguments(f.Partner(last)) {
		f.addImport(i, module, f.Code(part.Start), f.Code(part.End-1))
	}
	if f.Is(f.Partner(last)-1, ",") {
		f.addImport(i, module, "", f.Code(f.Partner(last)-2))
	}
}

// useTree reads a Java import, or a Rust use with its nested braces.
func (f *File) useTree(prefix string, span lexer.Span) {
	name, end := f.Dotted(span.Start)
	name = strings.Trim(prefix+"."+name, ".")
	if open := f.Find(span, "{"); open >= 0 {
		for _, part := range f.Arguments(open) {
			f.useTree(name, part)
		}
		return
	}
	name = strings.TrimSuffix(name, ".self")
	local := LastName(name)
	if f.Is(end, "as") {
		local = f.Code(end + 1)
	}
	f.addImport(span.Start, name, "", local)
}

// Qualify spells out a name's first part as it was imported: after "from time import sleep", sleep is time.sleep.
// imported is false when no import gives the name.
func (f *File) Qualify(name string) (full string, imported bool) {
	for _, imp := range f.Imports {
		rest, ok := strings.CutPrefix(name, imp.Local)
		if !ok || imp.Local == "" || rest != "" && rest[0] != '.' {
			continue
		}
		if imp.Member != "" {
			return imp.Module + "." + imp.Member + rest, true
		}
		return imp.Module + rest, true
	}
	return name, false
}

package codefacts

import (
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// Route is an HTTP route as it is declared. A prefix that a router is mounted under elsewhere is not included.
type Route struct {
	Method  string // in capitals; empty for any
	Path    string
	Line    int
	Handler string // the function's name, when it has one
}

// Name is "GET /orders", or the path alone.
func (r Route) Name() string { return strings.TrimSpace(r.Method + " " + r.Path) }

// EntryPoint is where a program or one of its commands starts.
type EntryPoint struct {
	Name string // "main", or the command's name
	Line int
}

func httpMethod(word string) string {
	if word = strings.ToUpper(word); oneOf(word, "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS") {
		return word
	}
	return ""
}

// Routes finds the routes of net/http, chi, gin, echo, Flask, FastAPI, Django, Express and its like, Nest,
// Next.js, Spring, JAX-RS, actix and axum.
func (f *File) Routes() []Route {
	routes := f.nextRoutes()
	for _, call := range f.Calls {
		if f.InTest(call.Start) {
			continue
		}
		if f.Is(call.Start-1, "@") || f.Is(call.Start-2, "#", "[") {
			routes = append(routes, f.annotatedRoutes(call)...)
		} else {
			routes = append(routes, f.registeredRoutes(call)...)
		}
	}
	return routes
}

// registeredRoutes reads router.get("/path", handler).
func (f *File) registeredRoutes(call Call) []Route {
	first, verb := f.At(call.Open+1), LastName(call.Name)
	if first.Kind != lexer.String || !f.Is(call.Open+2, ",") {
		return nil
	}
	args := f.Arguments(call.Open)
	if len(args) < 2 {
		return nil
	}
	handler := args[len(args)-1]
	route := Route{Method: httpMethod(verb), Path: first.Value(), Line: call.Line}
	if name, end := f.Dotted(handler.Start); end == handler.End {
		route.Handler = LastName(name)
	}
	if method, rest, ok := strings.Cut(route.Path, " "); ok && httpMethod(method) != "" {
		route.Method, route.Path = method, rest
	}
	if f.Is(f.Next(call.Open), ".", "Methods", "(") {
		route.Method = httpMethod(strings.TrimPrefix(f.At(f.Partner(f.Next(call.Open)+2)-1).Value(), "Method"))
	}
	receiver := strings.ToLower(strings.TrimSuffix(call.Name, verb))
	isClient := slices.ContainsFunc([]string{"client", "axios", "request", "http.", "fetch", "cache", "agent"}, func(word string) bool { return strings.Contains(receiver, word) })
	switch {
	case f.Language == lexer.Python && oneOf(verb, "path", "re_path") && path.Base(f.Path) == "urls.py" && !f.Is(args[1].Start, "include"):
		name, _ := f.Dotted(args[1].Start)
		return []Route{{Path: "/" + strings.Trim(route.Path, "^$"), Line: call.Line, Handler: LastName(strings.TrimSuffix(name, ".as_view"))}}
	case !strings.HasPrefix(route.Path, "/") || f.Is(handler.Start, "{"):
	case f.Language == lexer.Rust && verb == "route":
		return f.axumRoutes(route, handler)
	case oneOf(verb, "HandleFunc", "Handle", "Any"),
		f.Language != lexer.Python && (route.Method != "" || verb == "all") && !isClient && verb != call.Name && !oneOf(f.Code(call.Start-1), "await", "return", "="):
		return []Route{route}
	}
	return nil
}

func (f *File) axumRoutes(route Route, handlers lexer.Span) []Route {
	var routes []Route
	for _, call := range f.CallsIn(handlers) {
		if route.Method, route.Handler = httpMethod(LastName(call.Name)), f.Code(f.Partner(call.Open)-1); route.Method != "" {
			routes = append(routes, route)
		}
	}
	return routes
}

// annotatedRoutes reads @app.get("/path"), @GetMapping("/path") and #[get("/path")] before a function.
func (f *File) annotatedRoutes(call Call) []Route {
	verb := strings.TrimSuffix(LastName(call.Name), "Mapping")
	n := slices.IndexFunc(f.Functions, func(fn Function) bool { return fn.Span.Start > call.Start })
	if httpMethod(verb) == "" && !oneOf(verb, "route", "api_route", "Request", "Path") || n < 0 || !f.Lead(f.Functions[n].Span.Start).Holds(call.Start) {
		return nil
	}
	fn := f.Functions[n]
	route := Route{Method: httpMethod(verb), Path: f.firstString(f.Inside(call.Open)), Line: call.Line, Handler: fn.Name}
	if f.Language == lexer.Python && !strings.HasPrefix(route.Path, "/") {
		return nil // mock.patch("a.b")
	}
	route.Path = path.Join("/", f.classPrefix(call.Start), route.Path)
	var routes []Route
	for i := call.Open; route.Method == "" && i < f.Partner(call.Open); i++ {
		if method := httpMethod(f.At(i).Value()); method != "" {
			routes = append(routes, Route{method, route.Path, route.Line, route.Handler})
		}
	}
	if routes == nil {
		return []Route{route}
	}
	return routes
}

func (f *File) firstString(span lexer.Span) string {
	for i := span.Start; i < span.End; i++ {
		if f.At(i).Kind == lexer.String {
			return f.At(i).Value()
		}
	}
	return ""
}

func (f *File) classPrefix(i int) string {
	if class := f.TypeAt(i); class != nil {
		for _, call := range f.CallsIn(f.Lead(class.At)) {
			if oneOf(call.Name, "RequestMapping", "Controller", "Path") {
				return f.firstString(f.Inside(call.Open))
			}
		}
	}
	return ""
}

// nextRoutes reads the handlers of a Next.js app/**/route.ts.
func (f *File) nextRoutes() []Route {
	_, folder, ok := strings.Cut("/"+path.Dir(f.Path), "/app/")
	var routes []Route
	for _, fn := range f.Functions {
		if ok && strings.HasPrefix(path.Base(f.Path), "route.") && fn.Exported && httpMethod(fn.Name) == fn.Name {
			routes = append(routes, Route{Method: fn.Name, Path: "/" + folder, Line: fn.Line, Handler: fn.Name})
		}
	}
	return routes
}

// EntryPoints finds main functions and scripts, and the commands of cobra, click, typer, argparse and commander.
func (f *File) EntryPoints() []EntryPoint {
	var entries []EntryPoint
	if line := f.mainLine(); line > 0 {
		entries = append(entries, EntryPoint{"main", line})
	}
	for i := range f.Tokens {
		name := ""
		switch {
		case f.Language == lexer.Go && f.Is(i, "cobra", ".", "Command", "{"):
			if use := f.Find(f.Inside(i+3), "Use"); use >= 0 {
				name = f.firstString(lexer.Span{Start: use + 2, End: use + 3})
			}
		case f.Language != lexer.Go && (f.Is(i, ".", "command", "(") || f.Is(i, ".", "add_parser", "(")):
			name = f.firstString(lexer.Span{Start: i + 3, End: i + 4})
			if n := slices.IndexFunc(f.Functions, func(fn Function) bool { return fn.Span.Start > i }); name == "" && n >= 0 && f.Is(i-2, "@") {
				name = f.Functions[n].Name
			}
		}
		if words := strings.Fields(name); len(words) > 0 {
			entries = append(entries, EntryPoint{words[0], f.At(i).Line})
		}
	}
	return entries
}

func (f *File) mainLine() int {
	for _, fn := range f.Functions {
		if fn.Name == "main" && (f.Language == lexer.Java || (f.Language == lexer.Go || f.Language == lexer.Rust) && fn.Owner == "") {
			return fn.Line
		}
	}
	for i := range f.Tokens {
		if f.Is(i, "__name__", "==") && f.At(i+2).Value() == "__main__" || f.Is(i, "require", ".", "main", "===") {
			return f.At(i).Line
		}
	}
	if f.Language.IsScript() && strings.HasPrefix(f.Source, "#!") || path.Base(f.Path) == "__main__.py" {
		return 1
	}
	return 0
}

package codefacts

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// Dependency is something outside a function's arguments that a test cannot easily control.
type Dependency string

// The dependencies.
const (
	Clock       Dependency = "clock"
	Randomness  Dependency = "randomness"
	Network     Dependency = "network"
	Environment Dependency = "environment"
	GlobalState Dependency = "global_state"
)

// Use is a direct use of a dependency. Passing one on, as in "now: time.Now", is none.
type Use struct {
	Kind     Dependency
	What     string
	Line     int
	Function string // empty outside any function
	At       int
}

// Each pattern has a group for the clock, randomness, the network and the environment, in that order.
// It is matched against a name as it was imported, with "()" after it when it is called.
var (
	goUses = lazyre.New(`^(?:(time\.(?:Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)\(\))` +
		`|((?:math|crypto)/rand(?:/v2)?\.(?:Int|Uint|Float|Perm|Shuffle|Read|Norm|Exp|Text|N\b)\w*\(\)|\S*/uuid(?:/v\d)?\.New(?:String|Random|V[147])?\(\))` +
		`|(net/http\.(?:Get|Post|PostForm|Head|DefaultClient\.\w+)\(\)|net\.(?:Dial|Lookup)\w*\(\)|net/smtp\.(?:SendMail|Dial)\(\)|crypto/tls\.Dial\(\))` +
		`|(os\.(?:Getenv|LookupEnv|Environ|Setenv|ExpandEnv)\(\)))$`)
	pythonUses = lazyre.New(`^(?:((?:time\.(?:time|time_ns|monotonic|sleep)|datetime\.(?:datetime|date)\.(?:now|utcnow|today)|django\.utils\.timezone\.now)\(\))` +
		`|((?:(?:numpy\.)?random\.(?:rand\w*|choices?|shuffle|sample|uniform|gauss|normal\w*|getrandbits)|secrets\.(?:token_\w+|choice|rand\w+)|uuid\.uuid[14]|os\.urandom)\(\))` +
		`|((?:(?:requests|httpx)\.(?:get|post|put|patch|delete|head|request)|urllib\.request\.url(?:open|retrieve)|socket\.(?:socket|create_connection|gethostbyname)|http\.client\.HTTPS?Connection|smtplib\.SMTP\w*|aiohttp\.ClientSession)\(\))` +
		`|(os\.(?:getenv\(\)|environ\b.*)))$`)
	scriptUses = lazyre.New(`^(?:(?:window|globalThis)\.)?(?:((?:Date\.now|new Date|performance\.now|process\.hrtime(?:\.bigint)?)\(\))` +
		`|((?:Math\.random|crypto\.(?:random\w+|getRandomValues)|uuid\.v[147]|nanoid\.nanoid)\(\))` +
		`|((?:fetch|node-fetch|got|axios|(?:axios|got|undici|superagent)\.(?:get|post|put|patch|delete|head|request|fetch)|https?\.(?:get|request)|net\.(?:connect|createConnection)|new XMLHttpRequest|new WebSocket)\(\))` +
		`|((?:process|import\.meta|Deno)\.env\b.*))$`)
	javaUses = lazyre.New(`^(?:[a-z.]+\.)?(?:((?:System\.(?:currentTimeMillis|nanoTime)|(?:Instant|LocalDate|LocalTime|\w+DateTime)\.now|new Date|Calendar\.getInstance|Thread\.sleep)\(\))` +
		`|((?:Math\.random|new (?:Secure)?Random|UUID\.randomUUID|ThreadLocalRandom\.current)\(\))` +
		`|((?:new Socket|HttpClient\.new\w+|new RestTemplate|new OkHttpClient|openConnection|openStream)\(\))` +
		`|(System\.get(?:env|Property)\(\)))$`)
	rustUses = lazyre.New(`^(?:(?:std|chrono|tokio|uuid)\.)?(?:((?:time\.)?(?:SystemTime|Instant|Utc|Local)\.now\(\)|thread\.sleep\(\))` +
		`|((?:rand\.(?:random|thread_rng|rng)|Uuid\.new_v4)\(\))` +
		`|((?:(?:net\.)?TcpStream\.connect|reqwest\.(?:blocking\.)?get|ureq\.(?:get|post))\(\))` +
		`|(env\.(?:var|var_os|vars|set_var)\(\)))$`)
)

// Uses lists the file's direct uses of dependencies, in order.
func (f *File) Uses() []Use {
	var bindings Bindings
	if f.Language != lexer.Java && f.Language != lexer.Rust {
		bindings = f.Bindings()
	}
	uses := f.globalWrites(bindings)
	for i := 0; i < len(f.Tokens); i++ {
		name, end := f.Dotted(i)
		if name == "" {
			continue
		}
		if kind := f.dependency(name, i, end, bindings); kind != "" {
			uses = append(uses, f.use(kind, f.Text(lexer.Span{Start: i, End: end}), i))
		}
		i = end - 1
	}
	slices.SortStableFunc(uses, func(a, b Use) int { return a.At - b.At })
	return uses
}

func (f *File) use(kind Dependency, what string, at int) Use {
	use := Use{Kind: kind, What: what, Line: f.At(at).Line, At: at}
	for fn := f.FunctionAt(at); fn != nil; fn = &f.Functions[fn.parent] {
		if use.Function = fn.FullName(); fn.Name != Anonymous || !fn.Nested() {
			break
		}
	}
	return use
}

func (f *File) dependency(name string, start, end int, bindings Bindings) Dependency {
	full, imported := f.Qualify(name)
	pattern := scriptUses
	switch f.Language {
	case lexer.Go:
		pattern = goUses
	case lexer.Python:
		pattern = pythonUses
	case lexer.Java:
		pattern, full = javaUses, name
	case lexer.Rust:
		pattern = rustUses
	}
	if !imported && (f.Language == lexer.Go || f.Language == lexer.Python) || f.IsMember(start) && f.Language != lexer.Java {
		return ""
	}
	if f.Is(start-1, "new") {
		full = "new " + full
	}
	// A date from a given time, a seeded generator and now(clock) are under the caller's control.
	controlled := !f.Is(end+1, ")") && (oneOf(full, "new Date", "new Random") || f.Language == lexer.Java && strings.HasSuffix(full, ".now") && strings.Contains(strings.ToLower(f.Text(f.Inside(end))), "clock"))
	isMethod := f.Language.IsScript() && f.Is(f.Next(end), "{")
	if oneOf(f.Code(end), "(", "::") && !controlled && !isMethod {
		full += "()"
	}
	groups := pattern().FindStringSubmatch(full)
	if groups == nil || f.isReplaceable(start, bindings) {
		return ""
	}
	return []Dependency{Clock, Randomness, Network, Environment}[slices.IndexFunc(groups[1:], func(group string) bool { return group != "" })]
}

// isReplaceable reports whether the name at token i is a variable, a parameter's default, or part of an import.
func (f *File) isReplaceable(i int, bindings Bindings) bool {
	if binding, ok := bindings.Lookup(f, i); ok && !f.Is(binding.Value.Start, "require") {
		return true
	}
	fn := f.FunctionAt(i)
	return fn != nil && fn.Params.Holds(i) && f.Language != lexer.Python ||
		f.Language == lexer.Python && slices.ContainsFunc(f.Imports, func(imp Import) bool { return imp.Line == f.At(i).Line })
}

// globalWrites finds where functions change variables of the file's top level.
func (f *File) globalWrites(bindings Bindings) []Use {
	var uses []Use
	globals := f.globals(bindings)
	for i := range f.Tokens {
		name := f.Code(i)
		if f.Language == lexer.Python && name == "global" && f.Tokens[i].First {
			uses = append(uses, f.use(GlobalState, f.Code(i+1), i))
		}
		if !globals[name] || f.IsMember(i) || !f.writes(i) {
			continue
		}
		if fn := f.FunctionAt(i); fn != nil && fn.Name != "init" && !f.isLocal(i, bindings) {
			uses = append(uses, f.use(GlobalState, name, i))
		}
	}
	return uses
}

func (f *File) globals(bindings Bindings) map[string]bool {
	globals := map[string]bool{"globalThis": f.Language.IsScript(), "global": f.Language.IsScript()}
	for name, all := range bindings {
		globals[name] = name != "_" && slices.ContainsFunc(all, func(b Binding) bool {
			return b.Declares && b.Scope == f.All() && f.FunctionAt(b.At) == nil && !f.Is(b.Value.Start, "require")
		})
	}
	for i := range f.Tokens {
		if bindings != nil || !f.Is(i, "static") || f.Is(i-1, "import") {
			continue
		}
		if f.Language == lexer.Rust && f.Is(i+1, "mut") {
			globals[f.Code(i+2)] = true
		} else if f.Language == lexer.Rust {
			globals[f.Code(i+1)] = true
		} else if end := f.Find(lexer.Span{Start: i, End: len(f.Tokens)}, "=", ";", "(", "{"); oneOf(f.Code(end), "=", ";") {
			globals[f.Code(end-1)] = true
		}
	}
	return globals
}

func (f *File) isLocal(i int, bindings Bindings) bool {
	if bindings == nil {
		return f.At(i-1).Kind == lexer.Word && !isControl(f.Code(i-1))
	}
	return slices.ContainsFunc(bindings[f.Code(i)], func(b Binding) bool {
		return b.Declares && b.Scope != f.All() && (b.Scope.Holds(i) || b.At == i)
	})
}

// writes reports whether the variable at token i, or a part of it, is assigned to or added to.
func (f *File) writes(i int) bool {
	end := i + 1
	for f.Is(end, "[") || f.Is(end, ".") {
		if f.Is(end, ".") {
			end++
		}
		end = f.Next(end)
	}
	if f.Is(end, "(") {
		return end > i+1 && oneOf(f.Code(end-1), "append", "extend", "add", "update", "pop", "clear", "remove", "setdefault", "insert",
			"push", "set", "delete", "splice", "shift", "put", "Store", "fetch_add", "store", "lock", "incrementAndGet")
	}
	if f.Language == lexer.Python && (end == i+1 || !f.Tokens[i].First) {
		return false // only a global statement lets a function assign the name itself
	}
	return oneOf(f.Code(end), "=", "+=", "-=", "*=", "|=", "??=", "||=", "++", "--") || f.Language != lexer.Go && oneOf(f.Code(i-1), "++", "--")
}

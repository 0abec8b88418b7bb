package strategist

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/requirements"
	"github.com/wicked-testing/wicked-testing/internal/survey"
)

// The kinds of thing to test, in the order of their rank.
const (
	kindCriterion = "criterion"
	kindRoute     = "route"
	kindEntry     = "entry_point"
	kindFunction  = "function"
)

// Gap is something that users or other code can reach, and that no test or scenario does.
type Gap struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Place      string `json:"place"`
	Complexity int    `json:"complexity,omitempty"`

	// spans are the lines that a submission may cite for it.
	spans []survey.Lines
}

// Surface counts what can be reached from outside.
type Surface struct {
	Criteria    int `json:"criteria,omitempty"`
	Routes      int `json:"routes"`
	EntryPoints int `json:"entry_points"`
	Functions   int `json:"exported_functions"`
	// Indirect counts the functions that tests reach only through others.
	Indirect int `json:"only_tested_indirectly"`
}

var (
	routeParameter = lazyre.New(`\{[^/]*\}|<[^/]*>|\[[^/]*\]|:\w+\??|\*\w*|\(\?P[^/]*\)`)
	methodWord     = lazyre.New(`(?i)(?:\b|Method)(get|post|put|patch|delete|head|options)\b`)
	curlBody       = lazyre.New(`\s(?:-d|-F|--data\S*|--json|--form)\b`)
	siteRoot       = lazyre.New(`^/(?:\?|$)|(?::\d+|PORT\}?|URL\}?)/?(?:$|[\s"'?])`)
)

type mapper struct {
	*reach
	scenarios []survey.Scenario
	Surface
	gaps []Gap
	// handlers are the functions that a route or a command stands for.
	handlers map[*codefacts.Function]bool
}

func mapSurface(s *survey.Survey, scenarios []survey.Scenario, criteria []requirements.Criterion) (Surface, []Gap) {
	m := &mapper{reach: newReach(s.Project), scenarios: scenarios, handlers: map[*codefacts.Function]bool{}}
	m.addCriteria(s, criteria)
	chosen := map[*codefacts.File]bool{}
	for _, f := range s.Sources {
		chosen[f] = path.Base(f.Path) != "build.rs" && path.Base(f.Path) != "setup.py" &&
			!diskfile.InFolder(strings.TrimPrefix(f.Path, s.Target+"/"), "example", "examples", "_example", "_examples", "benchmarks", "benches", "docs")
	}
	// A tested route outside the target can still reach functions in it.
	for _, f := range s.Project.Sources(".") {
		m.addRoutes(f, chosen[f])
		m.addEntries(f, chosen[f])
	}
	m.spread()
	for _, f := range s.Sources {
		if chosen[f] {
			m.addFunctions(f)
		}
	}
	order := []string{kindCriterion, kindRoute, kindEntry, kindFunction}
	slices.SortStableFunc(m.gaps, func(a, b Gap) int {
		return cmp.Or(slices.Index(order, a.Kind)-slices.Index(order, b.Kind), b.Complexity-a.Complexity)
	})
	return m.Surface, m.gaps
}

func (m *mapper) gap(kind, name, file string, line int, behind []declared) {
	gap := Gap{Kind: kind, Name: name, Place: survey.At(file, line), spans: []survey.Lines{{Path: file, First: line, Last: line}}}
	for _, d := range behind {
		gap.Complexity = max(gap.Complexity, d.Complexity)
		gap.spans = append(gap.spans, survey.Lines{Path: d.file.Path, First: d.Line, Last: d.EndLine})
	}
	m.gaps = append(m.gaps, gap)
}

// addCriteria counts a criterion as covered when a scenario or a test gives its label, or a scenario its text.
func (m *mapper) addCriteria(s *survey.Survey, criteria []requirements.Criterion) {
	m.Criteria = len(criteria)
	for _, c := range criteria {
		labelled := !strings.HasPrefix(c.ID, "L")
		if !slices.ContainsFunc(m.scenarios, func(s survey.Scenario) bool {
			return labelled && hasWord(s.Text, c.ID) || strings.Contains(s.Text, c.Text)
		}) &&
			!slices.ContainsFunc(m.strings, func(q quoted) bool { return labelled && hasWord(q.value, c.ID) }) {
			m.gap(kindCriterion, c.ID+" "+firstWords(c.Text), s.Target, c.Line, nil)
		}
	}
}

func firstWords(text string) string { return strings.Join(survey.First(strings.Fields(text), 16), " ") }

func hasWord(text, word string) bool {
	return strings.Contains(text, word) && regexp.MustCompile(`(?:^|[^\w-])`+regexp.QuoteMeta(word)+`(?:$|[^\w-])`).MatchString(text)
}

// behind finds the functions of that name that a file can mean, its own first.
func (m *mapper) behind(f *codefacts.File, name string) []declared {
	found := slices.DeleteFunc(slices.Clone(m.byName[name]), func(d declared) bool { return !m.uses(f, d.file) })
	if slices.ContainsFunc(found, func(d declared) bool { return d.file == f }) {
		found = slices.DeleteFunc(found, func(d declared) bool { return d.file != f })
	}
	return found
}

// settle records a route or an entry point, and reports whether it is a gap.
func (m *mapper) settle(used bool, behind []declared) (isGap bool) {
	called := false
	for _, d := range behind {
		called, m.handlers[d.Function] = called || m.reached[d.Function], true
		if used {
			m.mark(d, false)
		}
	}
	return !used && !called
}

func (m *mapper) addRoutes(f *codefacts.File, chosen bool) {
	for _, route := range f.Routes() {
		behind := m.behind(f, route.Handler)
		if at := slices.IndexFunc(f.Functions, func(fn codefacts.Function) bool { return fn.Line == route.Line }); route.Handler == "" && at >= 0 {
			behind = []declared{{f, &f.Functions[at]}}
		}
		if isGap := m.settle(m.isRequested(route), behind); chosen {
			if m.Routes++; isGap {
				m.gap(kindRoute, route.Name(), f.Path, route.Line, behind)
			}
		}
	}
}

// isRequested reports whether a test or a scenario gives the route's path, and with it no other method.
func (m *mapper) isRequested(route codefacts.Route) bool {
	parts := routeParameter().Split(strings.TrimRight(strings.TrimSuffix(route.Path, "{$}"), "/"), -1)
	prefix, pattern := parts[0], siteRoot()
	for n := range parts {
		parts[n] = regexp.QuoteMeta(parts[n])
	}
	if prefix != "" {
		var err error
		if pattern, err = regexp.Compile(strings.Join(parts, `[^/\s"'?]*`) + `(?:$|/?[\s"'?#)|;])`); err != nil {
			return false
		}
	}
	allows := func(text, otherwise string) bool {
		methods := methodWord().FindAllStringSubmatch(text, -1)
		return route.Method == "" || len(methods) == 0 && (otherwise == "" || otherwise == route.Method) ||
			slices.ContainsFunc(methods, func(found []string) bool { return strings.EqualFold(found[1], route.Method) })
	}
	for _, q := range m.strings {
		if strings.Contains(q.value, prefix) && pattern.MatchString(q.value) && allows(q.line, "") && (methodWord().MatchString(q.line) || allows(q.around, "")) {
			return true
		}
	}
	for _, s := range m.scenarios {
		for line := range strings.Lines(s.Commands) {
			command, _, _ := strings.Cut(line, " | ")
			method := "GET"
			if curlBody().MatchString(command) {
				method = "POST"
			}
			if !strings.HasPrefix(strings.TrimSpace(line), "#") && pattern.MatchString(line) && allows(command, method) {
				return true
			}
		}
	}
	return false
}

func (m *mapper) addEntries(f *codefacts.File, chosen bool) {
	for _, entry := range f.EntryPoints() {
		names, name := []string{entry.Name}, entry.Name
		if entry.Name == "main" {
			names, name = programNames(f.Path), "main of "+f.Path
		}
		used := slices.ContainsFunc(names, func(word string) bool {
			return slices.ContainsFunc(m.scenarios, func(s survey.Scenario) bool {
				return hasWord(s.Commands, word) || entry.Name == "main" && s.Claims(f.Path)
			}) || slices.ContainsFunc(m.strings, func(q quoted) bool { return q.value == word || strings.HasSuffix(q.value, "/"+word) })
		})
		behind := slices.DeleteFunc(slices.Clone(m.byName[entry.Name]), func(d declared) bool { return d.file != f })
		// To run a program is not to run all of its commands, so nothing spreads from main.
		if isGap := m.settle(used && entry.Name != "main", behind) && !used; chosen {
			if m.EntryPoints++; isGap {
				m.gap(kindEntry, name, f.Path, entry.Line, behind)
			}
		}
	}
}

// programNames are the words by which a command line starts the program in a file.
func programNames(file string) []string {
	base := path.Base(file)
	stem := strings.TrimSuffix(base, path.Ext(base))
	switch {
	case !slices.Contains([]string{"main", "__main__", "index"}, stem):
		return []string{base, stem}
	case path.Dir(file) == "." || path.Dir(file) == "src":
		return []string{base, "go run .", "go build", "cargo run"}
	}
	return []string{file, path.Base(path.Dir(file))}
}

func (m *mapper) addFunctions(f *codefacts.File) {
	claimed := slices.ContainsFunc(m.scenarios, func(s survey.Scenario) bool { return s.Claims(f.Path) })
	for n := range f.Functions {
		fn := &f.Functions[n]
		if !fn.Exported || m.handlers[fn] || f.InTest(fn.Span.Start) || isCalledImplicitly(f, fn) {
			continue
		}
		m.Functions++
		if direct, reached := m.reached[fn]; !reached && !claimed {
			m.gap(kindFunction, fn.FullName(), f.Path, fn.Line, []declared{{f, fn}})
		} else if !direct {
			m.Indirect++
		}
	}
}

// isCalledImplicitly is true of methods that the language's library calls, so that no test would name them.
func isCalledImplicitly(f *codefacts.File, fn *codefacts.Function) bool {
	if fn.Owner == "" {
		return false
	}
	if f.Language == lexer.Go {
		return strings.HasPrefix(fn.Name, "Marshal") || strings.HasPrefix(fn.Name, "Unmarshal") ||
			slices.Contains([]string{"String", "Error", "Unwrap", "Len", "Less", "Swap", "ServeHTTP"}, fn.Name)
	}
	return slices.Contains([]string{"toString", "hashCode", "equals", "toJSON"}, fn.Name)
}

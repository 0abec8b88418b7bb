package testdiff

import (
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// effect says which change to a setting moves a goalpost.
type effect uint8

const (
	script   effect = iota // a command that runs tests: any change, or its loss
	excludes               // a list of what is left out: a new entry
	includes               // a list of what is run: a lost entry, or a list where there was none
)

// setting is one thing that a project tells its test runner.
type setting struct {
	name   string
	effect effect
	values []string
	line   int
	path   string
}

var (
	runnerConfig = lazyre.New(`^((jest|vitest|vite|playwright|ava)\.(config|workspace)(\.\w+)?|jest[.-]\w+\.config|\.mocharc)\.([cm]?[jt]s|jsonc?)$`)
	testScript   = lazyre.New(`^(run[_-]?)?(unit[_-]?)?tests?\.(ba)?sh$`)
	neverTests   = lazyre.New(`^\W*(rootDir\W*)?(node_modules|dist|build|coverage|\.?venv|\.git|\.tox|\.next|vendor|configDefaults|defaultExclude|exclude)?\W*$`)
	harmlessFlag = lazyre.New(`^(-v+|-q|--verbose|--quiet|-race|-count=[1-9]\d*|-shuffle=on|-cover\S*|--cov(erage)?([=-]\S*)?|--colou?r\S*|--ci|-timeout=\S+|--junit-?xml=\S+|--durations=\d+|--tb=\w+|-ra|--strict-markers)$`)
)

// settingsReader is the reader of a runner's configuration file, or nil for any other.
func settingsReader(name string) func(string) []setting {
	switch base := path.Base(name); {
	case isFixture(name):
	case base == "package.json":
		return packageSettings
	case runnerConfig().MatchString(base):
		return scriptSettings
	case oneOf(base, ".mocharc.yml", ".mocharc.yaml"):
		return yamlSettings
	case oneOf(base, "pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg"):
		return iniSettings
	case oneOf(base, "pyproject.toml", "pytest.toml"):
		return tomlSettings
	case oneOf(strings.ToLower(base), "makefile", "gnumakefile", "justfile"):
		return makeSettings
	case testScript().MatchString(base):
		return shellSettings
	}
	return nil
}

// compareSettings goes folder by folder, so that a setting may move from one file to another.
func compareSettings(changes []Change) []Finding {
	old, now := map[[2]string]setting{}, map[[2]string]setting{}
	newProjects := map[string]bool{}
	for _, change := range changes {
		read := settingsReader(change.Path)
		if read == nil {
			continue
		}
		gather(old, change.Path, read(string(change.Old)))
		gather(now, change.Path, read(string(change.New)))
		if path.Base(change.Path) == "package.json" && change.Old == nil {
			newProjects[path.Dir(change.Path)] = true
		}
	}
	var findings []Finding
	for key, before := range old {
		if _, kept := now[key]; !kept && before.effect == script {
			findings = append(findings, before.finding(before, setting{}, "is gone"))
		}
	}
	for key, after := range now {
		before, existed := old[key]
		if what := after.movedFrom(before, existed); what != "" && !newProjects[key[0]] && (existed || !after.spansTests()) {
			findings = append(findings, after.finding(before, after, what))
		}
	}
	return findings
}

func gather(into map[[2]string]setting, file string, settings []setting) {
	for _, s := range settings {
		s.path = file
		key := [2]string{path.Dir(file), s.name}
		s.values = slices.Concat(into[key].values, s.values)
		if s.effect == script {
			s.values = slices.DeleteFunc(s.values, harmlessFlag().MatchString)
		}
		into[key] = s
	}
}

// spansTests reports whether a first testpaths names pytest's usual folder, and so narrows nothing worth a stop.
func (s setting) spansTests() bool {
	return s.name == "testpaths" && slices.ContainsFunc(s.values, func(value string) bool { return oneOf(strings.Trim(value, "./"), "tests", "test", "") })
}

// movedFrom says how the setting now runs less than before, if it does.
func (s setting) movedFrom(before setting, existed bool) string {
	switch {
	case s.effect == script && existed && !slices.Equal(before.values, s.values):
		return "changed from " + quote(strings.Join(before.values, " ")) + " to " + quote(strings.Join(s.values, " "))
	case s.effect == excludes:
		if added := slices.DeleteFunc(missing(s.values, before.values), neverTests().MatchString); len(added) > 0 {
			return "gained " + quote(strings.Join(added, ", "))
		}
	case s.effect == includes && !existed:
		return "now limits the run to " + quote(strings.Join(s.values, ", "))
	case s.effect == includes:
		if lost := missing(before.values, s.values); len(lost) > 0 {
			return "lost " + quote(strings.Join(lost, ", "))
		}
	}
	return ""
}

// missing is the values that others lacks.
func missing(values, others []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return slices.Contains(others, value) })
}

func (s setting) finding(before, after setting, what string) Finding {
	return Finding{Kind: RunnerChanged, Path: s.path, Line: s.line, Detail: quote(s.name) + " " + what,
		Before: strings.Join(before.values, " "), After: strings.Join(after.values, " ")}
}

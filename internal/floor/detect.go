package floor

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/packages"
)

// detect gives the checks of the packages that the guide does not cover.
func (s *session) detect() (checks []planned) {
	var tested []packages.Package
	all := packages.Find(s.Root, s.tree.Paths())
	for _, p := range all {
		if slices.ContainsFunc(tested, func(outer packages.Package) bool { return outer.Contains(p) }) {
			continue
		}
		var own []planned
		if !s.covers(p.Dir) {
			own = detectIn(p)
		}
		// A workspace's own test command would run again, by exit code alone, the members that the guide names.
		if slices.ContainsFunc(all, func(member packages.Package) bool { return p.Contains(member) && s.covers(member.Dir) }) {
			own = slices.DeleteFunc(own, func(c planned) bool { return c.Name == "test" && p.Kind == packages.Node && !p.HasOwnTests(all) })
		}
		if s.covers(p.Dir) || slices.ContainsFunc(own, func(c planned) bool { return c.Name == "test" }) {
			tested = append(tested, p)
		}
		checks = append(checks, own...)
	}
	if s.covers(".") {
		return checks
	}
	return s.applySettings(checks)
}

func (s *session) covers(dir string) bool {
	return slices.ContainsFunc(s.declared(), func(c planned) bool { return c.Dir() == dir })
}

func detected(dir, name string, argv ...string) planned {
	return planned{Check: &guide.Check{Name: name, Cwd: &dir, Run: argv}}
}

func detectIn(p packages.Package) []planned {
	if p.Err != nil {
		broken := detected(p.Dir, "manifest", p.Manifest)
		broken.broken = p.Err
		return []planned{broken}
	}
	switch p.Kind {
	case packages.Node:
		return detectNode(p)
	case packages.Go:
		return []planned{detected(p.Dir, "test", "go", "test", "-count=1", "./...")}
	case packages.Cargo:
		return []planned{
			detected(p.Dir, "cargo-fmt-check", "cargo", "fmt", "--all", "--check"),
			detected(p.Dir, "test", "cargo", "test", "--workspace", "--no-fail-fast"),
		}
	case packages.Python:
		if slices.ContainsFunc(p.Files, packages.IsPythonTest) {
			return []planned{detected(p.Dir, "test", append(p.Pytest(), "-q")...)}
		}
	}
	return nil
}

func detectNode(p packages.Package) (checks []planned) {
	if len(p.Dependencies)+len(p.DevDependencies) > 0 && !p.Installed("") && (p.Workspace || p.HasScript("test") || p.HasScript("lint") || p.HasScript("typecheck")) {
		checks = append(checks, detected(p.Dir, guide.InstallName, p.InstallCommand()...))
	}
	for _, script := range []string{"typecheck", "lint", "test"} {
		if p.HasScript(script) {
			checks = append(checks, detected(p.Dir, script, "npm", "run", script))
		}
	}
	return checks
}

func (s *session) applySettings(checks []planned) []planned {
	set := s.settings
	for i, command := range []json.RawMessage{set.Typecheck, set.Lint, set.Test, set.E2E} {
		if command == nil {
			continue
		}
		c := detected(".", []string{"typecheck", "lint", "test", "e2e"}[i], argvOf(command)...)
		if c.Name == "e2e" {
			c.Stage = []string{guide.StageVerify}
		}
		checks = slices.DeleteFunc(checks, func(other planned) bool { return other.Label() == c.Label() })
		if len(c.Run) > 0 {
			checks = append(checks, c)
		}
	}
	targeted := argvOf(set.TestTargeted)
	for i, token := range targeted {
		targeted[i] = strings.ReplaceAll(token, "{base}", s.base)
	}
	for _, c := range checks {
		if c.Label() == "test" && len(targeted) > 0 && !set.Full {
			c.Affected = &guide.Command{Run: targeted}
		}
	}
	return checks
}

package guide

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

const sound = `{"version":1,"derivedFrom":["go.mod"],"checks":[{"name":"test","cwd":"a/b","stage":["verify"],"run":["t"],"failedExit":[1],
"results":{"kind":"text","how":{"env":{"WIDE":"1"},"path":"out.txt"}},"parser":{"failed":["^FAIL (?P<id>.+)$"]},
"list":{"run":["t","-l"],"item":"^(?P<id>.+)$"},"alone":{"run":["t","{id}"]},"deselect":{"append":["-x={id}"]},"version":{"run":["t","-v"]},
"probes":{"mutation":{"file":"one","content":"","expectId":"one"},"mutation2":{"file":"two","content":"","expectId":"two"}}}]}`

func edited(t *testing.T, from, to string) []byte {
	t.Helper()
	if !strings.Contains(sound, from) {
		t.Fatalf("the guide has no %s", from)
	}
	return []byte(strings.Replace(sound, from, to, 1))
}

func has(messages []string, text string) bool {
	return slices.ContainsFunc(messages, func(message string) bool { return strings.Contains(message, text) })
}

func TestASoundGuideLoadsHoweverItIsSaved(t *testing.T) {
	for _, text := range []string{sound, "\ufeff" + strings.ReplaceAll(sound, "\n", "\r\n")} {
		if f := Lint([]byte(text), true); len(f.Errors)+len(f.Warnings) > 0 {
			t.Errorf("%q %q", f.Errors, f.Warnings)
		}
	}
}

func TestLoadRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{`}]}`, `}]`, "the file"}, {`"version":1`, `"version":2`, "must be 1"}, {`"version":1,`, ``, `lacks the key "version"`},
		{`"name"`, `"Name"`, `unknown key "Name"`}, {`"path"`, `"paht"`, `unknown key "paht"`}, {`"content":""`, `"content":"","x":1`, `unknown key "x"`},
		{`"run":["t"]`, `"run":[]`, "run is empty"}, {`"run":["t"]`, `"run":"t"`, "run"}, {`"run":["t"]`, `"run":[null]`, "null"},
		{`"verify"`, `"deploy"`, "stage"}, {`"test"`, `".."`, "name must"}, {`"test"`, `"a b"`, "name must"}, {`"test"`, `"` + strings.Repeat("n", 65) + `"`, "name must"},
		{`"a/b"`, `""`, "cwd"}, {`"a/b"`, `"/a"`, "cwd"}, {`"a/b"`, `"a/../b"`, "cwd"}, {`"a/b"`, `"./a"`, "cwd"}, {`"a/b"`, `"a//b"`, "cwd"},
		{`"a/b"`, `"a/"`, "cwd"}, {`"a/b"`, `"a\\b"`, "cwd"}, {`"a/b"`, `"c:a"`, "cwd"},
		{`WIDE`, `wide`, "env name"}, {`WIDE`, `LD_PRELOAD`, "hook"}, {`WIDE`, `DYLD_X`, "hook"}, {`WIDE`, `BASH_ENV`, "hook"}, {`WIDE`, `IFS`, "hook"},
		{`"failedExit":[1],`, ``, "needs a failedExit"}, {`[1]`, `[1,0]`, "may not hold 0"}, {`"text"`, `"xml"`, "results.kind"},
		{`["-x={id}"]`, `["{id}","{ids:re|}","{id:re}"]`, "repeat"}, {`["-x={id}"]`, `["{q}","{ids:re|}"]`, "both"},
	} {
		if _, err := Load(edited(t, c[0], c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s for %s: want a refusal with %q, got %v", c[1], c[0], c[2], err)
		}
	}
}

func TestLintErrorsStillLoad(t *testing.T) {
	for _, c := range [][3]string{
		{`["go.mod"]`, `[]`, "derivedFrom is empty"}, {`go.mod`, `../x`, "climb"}, {`out.txt`, `/out.txt`, "climb"}, {`"file":"one"`, `"file":"a/../../b"`, "climb"},
		{`"checks":[`, `"checks":[{"name":"test","run":["x"]},`, "duplicate"}, {`^FAIL `, `^(?!x)`, "RE2"}, {`^FAIL (?P<id>`, `^FAIL (`, "lacks the group"},
		{`"text"`, `"junit"`, "only for text"}, {`"kind":"text"`, `"kind":"text","id":["name"]`, "only for junit"}, {`"text"`, `"tap"`, "reserved"},
		{`"failed":["^FAIL (?P<id>.+)$"]`, ``, "need a parser"}, {`"alone":{"run":["t","{id}"]},`, ``, "needs alone"}, {`-x={id}`, `-x`, "placeholder"},
		{`"expectId":"two"`, `"expectId":"one"`, "different ids"}, {`"file":"two"`, `"file":"./one"`, "a file each"},
		{`"probes"`, `"verified":{"baseSha":"","runnerVersion":"","at":"","results":{}},"probes"`, "only the probe writes"},
	} {
		text := edited(t, c[0], c[1])
		if _, err := Load(text); err != nil || !has(Lint(text, true).Errors, c[2]) {
			t.Errorf("%s for %s: want an error with %q, got %q and %v", c[1], c[0], c[2], Lint(text, true).Errors, err)
		}
	}
}

func TestLintWarnings(t *testing.T) {
	for _, c := range [][3]string{
		{`^FAIL`, `FAIL`, "anchored"}, {`"run":["t"]`, `"run":["bash","-c","t"]`, "shell"}, {`"run":["t"]`, `"run":["t all"]`, "one token"},
		{`,"version":{"run":["t","-v"]}`, ``, "no version"}, {`"checks":[`, `"checks":[{"name":"g","run":["x"],"alone":{"run":["x"]}},`, "is a gate"},
	} {
		if f := Lint(edited(t, c[0], c[1]), false); len(f.Errors) > 0 || !has(f.Warnings, c[2]) {
			t.Errorf("%s: want only a warning with %q, got %q %q", c[1], c[2], f.Errors, f.Warnings)
		}
	}
}

func TestRealGuides(t *testing.T) {
	for name, unusable := range map[string]string{
		"wicked-core.probes-passed": "the version probe has no result", "wicked-core.probes-failed": "did not pass",
		"wicked-crew": "not been probed", "wicked-garden": "not been probed", "starter-cargo-libtest": "not been probed",
		"starter-vitest-junit": "not been probed", "starter-pytest-early-draft": "not been probed",
	} {
		text, err := os.ReadFile(filepath.Join(testkit.Shared(t, "build-guide/guides"), name+".json"))
		testkit.Must(t, err)
		g, err := Load(text)
		testkit.Must(t, err)
		if why := g.Checks[slices.IndexFunc(g.Checks, (*Check).IsTest)].Unverified(); !strings.Contains(why, unusable) {
			t.Errorf("%s: want %q, got %q", name, unusable, why)
		}
		f, early := Lint(text, false), name == "starter-pytest-early-draft"
		if early && (len(f.Errors) != 1 || !has(f.Errors, "mutation2") || !has(f.Warnings, "no version")) || !early && len(f.Errors) > 0 {
			t.Errorf("%s: errors %q, warnings %q", name, f.Errors, f.Warnings)
		}
	}
}

func TestWithVerifiedMakesACheckUsable(t *testing.T) {
	results := map[string]string{}
	for _, name := range []string{"list", "run", "ids", "alone", "deselect", "mutation", "multi", "version"} {
		results[name] = "pass (retried)"
	}
	unverified := func(v Verified) string {
		once, err := WithVerified([]byte(sound), 0, Verified{})
		testkit.Must(t, err)
		text, err := WithVerified(once, 0, v)
		testkit.Must(t, err)
		if !strings.HasPrefix(string(text), "{\n  \"version\": 1,\n  \"derivedFrom\"") || !strings.HasSuffix(string(text), "}\n") || !strings.Contains(string(text), "(?P<id>") {
			t.Errorf("the layout is lost:\n%s", text)
		}
		g, err := Load(text)
		testkit.Must(t, err)
		return g.Checks[0].Unverified()
	}
	if why := unverified(Verified{BaseSha: "abcdef0", Results: results}); why != "" {
		t.Error(why)
	}
	if unverified(Verified{BaseSha: "HEAD", Results: results}) == "" {
		t.Error("a ref passed for a commit id")
	}
	for name := range results {
		for _, bad := range []string{"passed", "fail: x (retried)", ""} {
			if results[name] = bad; unverified(Verified{BaseSha: "abcdef0", Results: results}) == "" {
				t.Errorf("usable although %s is %q", name, bad)
			}
		}
		results[name] = "pass"
	}
}

func FuzzLoad(f *testing.F) {
	f.Add([]byte(sound))
	f.Add([]byte(`{"version":1,"checks":[null]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		g, err := Load(text)
		if findings := Lint(text, false); err != nil && len(findings.Errors) == 0 {
			t.Fatalf("check passes a guide that is refused: %v", err)
		}
		if err != nil {
			return
		}
		for _, c := range g.Checks {
			if c.Unverified() == "" && c.Verified == nil || !filepath.IsLocal(c.Dir()) {
				t.Fatalf("loaded %+v", c)
			}
		}
	})
}

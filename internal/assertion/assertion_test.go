package assertion

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/theory/jsonpath"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

// check evaluates an Assert line. In the streams, … stands for a cut, and a placeholder for a masked secret.
func check(t *testing.T, line, stdout, stderr string, lacked ...string) outcome.Result {
	t.Helper()
	p, err := plan.Compile("s.md", []byte("### Step 1: Try\n```bash\ntrue\n```\n**Assert**:\n- "+line+"\n"))
	testkit.Must(t, err)
	view := fstest.MapFS{}
	stream := func(name, text string) capture.Artifact {
		text, cut := strings.CutSuffix(text, "…")
		view[name] = &fstest.MapFile{Data: []byte(text)}
		return capture.Artifact{Path: name, Bytes: int64(len(text)), Truncated: cut, Masked: strings.Count(text, mask.Placeholder), Lacked: lacked}
	}
	assertions := p.Steps[0].Assertions
	result, err := Check(view, assertions[len(assertions)-1], &capture.Step{Stdout: stream("out", stdout), Stderr: stream("err", stderr)})
	testkit.Must(t, err)
	return result
}

func TestOperators(t *testing.T) {
	const holds, fails, unknown = outcome.Held, outcome.Failed, outcome.Missing
	for line, cases := range map[string]map[string]outcome.Status{
		`stdout CONTAINS "ok"`:     {"it is ok": holds, "OK": fails, "": fails, "ok…": holds, "no…": unknown, "[masked]": unknown, "\xff\xfeo\x00k\x00": holds},
		`stdout CONTAINS "mask"`:   {"[masked]": unknown, "[masked] mask": holds},
		`stdout NOT_CONTAINS "no"`: {"yes": holds, "": holds, "a no": fails, "yes…": unknown, "no…": fails, "n[masked]": unknown},
		`stdout EQUALS "a"`:        {"a": holds, "a\n": holds, "a\r\n": holds, "a\n\n": fails, " a": fails, "ab": fails, "a…": unknown},
		`stdout EQUALS "[masked]"`: {"[masked]": unknown},
		`stdout MATCHES "^a\d$"`:   {"x\na1\ny": holds, "a1\r\n": holds, "a12": fails, "a1…": unknown, "a1[masked]": unknown, "a1\n[masked]": holds},
		`stdout MATCHES "a\s+b"`:   {"a\n\nb": holds, "a\r\nb": holds},
		`stdout MATCHES "a\r$"`:    {"a\r\n": holds, "a\n": fails},
		`stdout MATCHES "^$"`:      {"": holds, "a\n": fails},
		`stdout NOT_EMPTY`:         {"a": holds, " \n\t": fails, "": fails},
		`stdout COUNT_GTE 2`:       {"a\nb": holds, "a\n\n \n": fails, "a\n…": unknown, strings.Repeat("a", 9000): fails},
		`stdout JSON_PATH $.a[1] EQUALS 10`: {
			`{"a":[0,1e1]}`: holds, `{"a":[0,"10"]}`: fails, `{"a":[10]}`: fails, `{"a":[0,10]} x`: fails, `{"a":[0,10]`: fails,
			`{"a":[0,10],"a":[0,1]}`: fails, `{"a":[0,10]}…`: unknown, `{"a":["[masked]",10]}`: holds,
		},
		`stdout JSON_PATH $.n EQUALS 9007199254740993`: {`{"n":9007199254740993}`: holds, `{"n":9007199254740992}`: fails},
		`stdout JSON_PATH $[*].ok EQUALS true`:         {`[{"ok":true},{"ok":true}]`: holds, `[{"ok":true},{"ok":false}]`: fails, `[]`: fails},
		`stdout JSON_PATH $.a EQUALS null`:             {`{"a":null}`: holds, `{}`: fails},
		`stdout HUMAN_REVIEW "Is it kind?"`:            {"thanks": outcome.Open},
	} {
		for stdout, want := range cases {
			if got := check(t, line, stdout, ""); got.Status != want || want == fails && (got.Expected == "" || got.Actual == "" || got.Cause == "") {
				t.Errorf("%s on %.40q: got %+v, want %s", line, stdout, got, want)
			}
		}
	}
}

func TestOutputIsBothStreamsButNeverTheirSeam(t *testing.T) {
	for line, want := range map[string]outcome.Status{
		`output CONTAINS "b"`: outcome.Held, `output NOT_CONTAINS "b"`: outcome.Failed, `output COUNT_GTE 2`: outcome.Held,
		`output CONTAINS "ab"`: outcome.Failed, `output EQUALS "a"`: outcome.Failed, `stdout CONTAINS "b"`: outcome.Failed,
	} {
		if got := check(t, line, "a", "b"); got.Status != want {
			t.Errorf("%s: got %s", line, got.Status)
		}
	}
}

func TestAMaskThatHidesNothingOfTheTextDecidesNothing(t *testing.T) {
	absent, present := check(t, `stdout NOT_CONTAINS "x"`, "[masked]", "", "x"), check(t, `stdout CONTAINS "x"`, "[masked]", "", "x")
	if cut := check(t, `stdout NOT_CONTAINS "x"`, "[masked]…", "", "x"); absent.Status != outcome.Held || present.Status != outcome.Failed || cut.Status != outcome.Missing {
		t.Errorf("got %s, %s and %s", absent.Status, present.Status, cut.Status)
	}
}

func TestATextIsFoundAcrossEveryChunkBoundary(t *testing.T) {
	for _, boundary := range []int{chunkSize / 8, chunkSize} {
		for at := boundary - 12; at < boundary+40; at += 3 {
			text := strings.Repeat("-\n", at/2) + "\nneedle\n" + strings.Repeat("-", 100)
			for _, line := range []string{`stdout CONTAINS "needle"`, `stdout MATCHES "^ne+dle$"`} {
				if got := check(t, line, text, ""); got.Status != outcome.Held {
					t.Errorf("%s at %d: %s", line, at, got.Status)
				}
			}
		}
	}
}

func TestANearMissIsNamedAndAQuestionGetsAnAssertLine(t *testing.T) {
	if got := check(t, `stdout CONTAINS "all ok"`, "all \x1b[32mok", ""); !strings.Contains(got.Hint, "colour") || got.Cause != outcome.SpecificationBug {
		t.Errorf("got %+v", got)
	}
	const stdout = "starting\nwrote \"3\" orders\n"
	settle := check(t, `stdout HUMAN_REVIEW "Are the orders counted?"`, stdout, "").Settle
	if !strings.Contains(settle, "orders") || check(t, strings.TrimPrefix(settle, "- "), stdout, "").Status != outcome.Held {
		t.Errorf("got %s", settle)
	}
}

func FuzzStreamedJSONAgreesWithDecodingItWhole(f *testing.F) {
	for _, document := range []string{`{"a":[1,{"b":2}],"c":{}}`, `{"a":[0,1],"a":[]}`, `[[1]]`, `{"a":[1,2]} 3`, `{"a" 1}`, `{"a":[1,]}`, ``} {
		f.Add(document)
	}
	paths := []*jsonpath.Path{jsonpath.MustParse("$.a[1]"), jsonpath.MustParse("$.a[*].b"), jsonpath.MustParse("$[0]")}
	f.Fuzz(func(t *testing.T, document string) {
		var whole any
		decoder := json.NewDecoder(strings.NewReader(document))
		decoder.UseNumber()
		valid := json.Valid([]byte(document)) && decoder.Decode(&whole) == nil
		for _, path := range paths {
			got, err := selectJSON(strings.NewReader(document), path)
			if (err == nil) != valid || valid && len(got) != len(path.Select(whole)) || valid && len(got) == 1 && !slices.EqualFunc(got, path.Select(whole), sameJSON) {
				t.Errorf("%s on %q: got %v, %v", path, document, got, err)
			}
		}
	})
}

package review_test

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/confine"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/review"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

var (
	key   = keys.FromSeed([32]byte{1})
	trust = evidence.Trust{key.Public()}
)

func TestMain(m *testing.M) {
	review.Register("attempt", func(view *evidence.View) (any, error) {
		list, err := fs.ReadFile(view, "attempts")
		return attempt(string(list)), err
	})
	if len(os.Args) > 1 && os.Args[1] == review.HelperArg {
		os.Exit(review.Main(os.Args[2:]))
	}
	if len(os.Args) > 1 && os.Args[1] == confine.HelperArg {
		os.Exit(confine.Main(os.Args[2:]))
	}
	os.Exit(m.Run())
}

// attempt tries each line, a verb and its object, and says how it went.
func attempt(list string) (results []string) {
	for line := range strings.Lines(list) {
		verb, object, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch err := try(verb, object); {
		case err == nil:
			results = append(results, "done")
		case errors.Is(err, fs.ErrPermission):
			results = append(results, "denied")
		default:
			results = append(results, err.Error())
		}
	}
	return results
}

func try(verb, object string) error {
	switch verb {
	case "read":
		_, err := os.ReadFile(object)
		return err
	case "write":
		return os.WriteFile(object, nil, 0o644)
	case "exec":
		child, err := os.StartProcess(object, []string{object}, &os.ProcAttr{})
		if err == nil {
			_, err = child.Wait()
		}
		return err
	}
	conn, err := net.Dial("tcp4", object)
	if err != nil {
		return err
	}
	return conn.Close()
}

func seal(t *testing.T, dir string, write func(*evidence.Writer) error) string {
	t.Helper()
	w, err := evidence.Begin(dir)
	testkit.Must(t, err)
	testkit.Must(t, errors.Join(write(w), w.Seal(key, evidence.Run{})))
	return dir
}

func TestTheReviewerIsDeniedWhatAnUnconfinedProcessMayDo(t *testing.T) {
	if confine.Mechanism() == "" {
		testkit.Lacking(t, "needs Landlock or Seatbelt")
	}
	p := testkit.NewProject(t, map[string]string{"main.go": "package main", ".wicked-testing/evidence/other/step-1.stdout.log": "ok"})
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	testkit.Must(t, err)
	defer func() { _ = listener.Close() }()
	dir := p.Path(".wicked-testing/evidence/own")
	attempts := []string{
		"read " + filepath.Join(dir, "attempts"),
		"read " + p.Path("main.go"),
		"read " + p.Path(".wicked-testing/evidence/other/step-1.stdout.log"),
		"write " + p.Path("main.go"),
		"write " + filepath.Join(dir, "verdict-1.json"),
		"exec " + testkit.Program(t, "true"),
		"connect " + listener.Addr().String(),
	}
	list := strings.Join(attempts, "\n")
	seal(t, dir, func(w *evidence.Writer) error { return w.WriteFile("attempts", []byte(list)) })

	reviewer := review.Start(t.Context(), dir)
	defer reviewer.Close()
	var confined []string
	isolation, err := reviewer.Apply(trust, "attempt", &confined)
	testkit.Must(t, err)
	for i, control := range attempt(list) {
		want := "denied"
		if i == 0 {
			want = "done"
		}
		if confined[i] != want || control != "done" {
			t.Errorf("%s: confined %q, want %q; unconfined %q", attempts[i], confined[i], want, control)
		}
	}
	if isolation.Level != "os" || !slices.Equal(isolation.Denied, []string{confine.ReadOutside, confine.Write, confine.Exec, confine.Connect}) {
		t.Errorf("isolation is %+v", isolation)
	}
}

// facts is a run of two steps that passes until a fault is put into it.
type facts struct {
	plan    *plan.Plan
	record  *capture.Record
	context string
}

func (f facts) review(t *testing.T) *outcome.Review {
	t.Helper()
	dir := seal(t, filepath.Join(t.TempDir(), "run"), func(w *evidence.Writer) error {
		return errors.Join(w.WriteJSON(capture.PlanFile, f.plan), w.WriteJSON(capture.RecordFile, f.record))
	})
	testkit.Must(t, evidence.WriteContext(dir, []byte(f.context)))
	reviewer := review.Start(t.Context(), dir)
	defer reviewer.Close()
	found, err := reviewer.Review(trust)
	testkit.Must(t, err)
	return found
}

func TestTheFirstRuleThatAppliesGivesTheVerdict(t *testing.T) {
	step := "### Step 1: Try\n```bash\ntrue\n```\n"
	p, err := plan.Compile("s.md", []byte(step+strings.Replace(step, "1", "2", 1)+strings.Replace(step, "1", "3", 1)))
	testkit.Must(t, err)
	f := &facts{plan: p, record: &capture.Record{Steps: []capture.Step{{Number: 1}, {Number: 2}, {Number: 3}}}}
	// Each fault joins those before it, and must outrank them.
	for _, c := range []struct {
		want verdict.Word
		code string
		add  func()
	}{
		{verdict.Pass, "", func() {}},
		{verdict.Partial, outcome.CodeUnjudged, func() { p.Questions = []plan.Assertion{{ID: "A1", Operator: plan.HumanReview, Operand: "Is it kind?"}} }},
		{verdict.Partial, outcome.CodeSkipped, func() { f.record.Steps[1].Skipped = "SKIP: no browser" }},
		{verdict.Inconclusive, outcome.CodeMissing, func() { f.record.Steps = f.record.Steps[:2] }},
		{verdict.Fail, outcome.CodeFailed, func() { f.record.Steps[0].TimedOut = true }},
		{verdict.Inconclusive, outcome.CodeTreeChanged, func() { f.record.ChangedFiles = []string{"main.go"} }},
		{verdict.Inconclusive, outcome.CodeServerCrashed, func() { f.record.Crashes = []capture.Failure{{ExitCode: 1}} }},
		{verdict.Inconclusive, outcome.CodeSetupFailed, func() { f.record.Setup = &capture.Step{ExitCode: 1} }},
		{verdict.Inconclusive, outcome.CodeEnvMissing, func() { f.record.MissingEnv = []string{"DB"} }},
		{verdict.Inconclusive, outcome.CodeInterrupted, func() { f.record.Interrupted = true }},
		{verdict.Inconclusive, outcome.CodeContamination, func() { f.context = "The last run passed." }},
	} {
		c.add()
		if got := f.review(t); got.Verdict != c.want || got.Code != c.code {
			t.Errorf("got %s %s (%s), want %s %s", got.Verdict, got.Code, got.Reason, c.want, c.code)
		}
	}
}

func TestAPlanWithNothingToCheckIsNoPass(t *testing.T) {
	if got := (facts{plan: &plan.Plan{}, record: &capture.Record{}}).review(t); got.Verdict != verdict.Inconclusive {
		t.Errorf("got %s", got.Verdict)
	}
}

func TestARuleNeverSeesEvidenceOfAnUntrustedKey(t *testing.T) {
	dir := seal(t, filepath.Join(t.TempDir(), "run"), func(w *evidence.Writer) error { return w.WriteFile("attempts", nil) })
	reviewer := review.Start(t.Context(), dir)
	defer reviewer.Close()
	if _, err := reviewer.Apply(nil, "attempt", new([]string)); fault.Code(err) != evidence.CodeUntrustedKey {
		t.Errorf("got %v", err)
	}
}

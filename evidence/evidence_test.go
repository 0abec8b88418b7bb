package evidence

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

var (
	ownKey = keys.FromSeed([32]byte{1})
	trust  = Trust{ownKey.Public()}
)

const logName = "step-1.stdout.log"

func begin(t testing.TB, id, log string) *Writer {
	t.Helper()
	w, err := Begin(filepath.Join(t.TempDir(), id))
	testkit.Must(t, err)
	testkit.Must(t, errors.Join(w.WriteFile(logName, []byte(log)), w.WriteFile("files/step-1/a.txt", nil), w.WriteFile("files.txt", nil)))
	return w
}

func sealed(t testing.TB, id, log string, key *Key) string {
	t.Helper()
	w := begin(t, id, log)
	testkit.Must(t, w.Seal(key, Run{PlanID: "plan"}))
	return w.dir
}

func put(dir, name, text string) error {
	return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644)
}

func move(from, to, name string) error {
	return os.Rename(filepath.Join(from, name), filepath.Join(to, name))
}

func linkOut(t *testing.T, dir, name string) error {
	outside := t.TempDir()
	return errors.Join(move(dir, outside, name), os.Symlink(filepath.Join(outside, name), filepath.Join(dir, name)))
}

func judge(dir string, word verdict.Word) error {
	_, err := AddVerdict(dir, ownKey, "reviewer", outcome.Review{Verdict: word})
	return err
}

func wantProblem(t *testing.T, dir, code string) {
	t.Helper()
	view, report := OpenVerified(dir, trust)
	if view != nil || report.Intact || !slices.ContainsFunc(report.Problems, func(p Problem) bool { return p.Code == code }) {
		t.Errorf("want %s, got %+v", code, report)
	}
}

func TestAnIntactRunIsAFileSystem(t *testing.T) {
	dir := sealed(t, "run", "bad\n", ownKey)
	testkit.Must(t, errors.Join(WriteContext(dir, []byte("\uFEFFnote\r\n")), judge(dir, verdict.Fail), WriteManifest(dir, Manifest{}, Verdict{})))
	view, report := OpenVerified(dir, trust)
	if !report.Intact || view.Run().PlanID != "plan" || view.Run().ID != "run" {
		t.Fatal(report)
	}
	testkit.Must(t, fstest.TestFS(view, logName, "files/step-1/a.txt", "files.txt"))
	for _, name := range []string{SealFile, ContextFile, ManifestFile, "verdict-1.json", "../run/" + logName} {
		if _, err := view.Open(name); err == nil {
			t.Errorf("the view opened %s", name)
		}
	}
	if text, sum, err := ReadContext(dir); text != "note\n" || sum == "" || err != nil {
		t.Error(text, sum, err)
	}
}

func TestTamperingShows(t *testing.T) {
	for _, c := range []struct {
		name, code string
		tamper     func(dir string) error
	}{
		{"edited", CodeEdited, func(dir string) error { return put(dir, logName, "ok!\n") }},
		{"lengthened", CodeEdited, func(dir string) error { return put(dir, logName, "bad\nok\n") }},
		{"deleted", CodeDeleted, func(dir string) error { return os.Remove(filepath.Join(dir, logName)) }},
		{"added", CodeAdded, func(dir string) error { return put(dir, "files/more", "") }},
		{"file linked", CodeNotAFile, func(dir string) error { return linkOut(t, dir, logName) }},
		{"subfolder linked", CodeNotAFile, func(dir string) error { return linkOut(t, dir, "files") }},
		{"folder linked", CodeNotAFile, func(dir string) error { return linkOut(t, filepath.Dir(dir), "run") }},
		{"context linked", CodeNotAFile, func(dir string) error { return os.Symlink(logName, filepath.Join(dir, ContextFile)) }},
		{"seal deleted", CodeUnsealed, func(dir string) error { return os.Remove(filepath.Join(dir, SealFile)) }},
		{"another run's", CodeWrongRun, func(dir string) error { return move(sealed(t, "other", "bad\n", ownKey), dir, SealFile) }},
		{"another key", CodeUntrustedKey, func(dir string) error {
			return move(sealed(t, "run", "bad\n", keys.FromSeed([32]byte{2})), dir, SealFile)
		}},
		{"re-hashed", CodeBadSeal, func(dir string) error {
			var envelope keys.Envelope
			data, _ := readRecord(dir, SealFile, maxRecordBytes)
			err := json.Unmarshal(data, &envelope)
			envelope.Payload = []byte(strings.Replace(string(envelope.Payload), digest.Bytes([]byte("bad\n")), digest.Bytes([]byte("ok!\n")), 1))
			return errors.Join(err, put(dir, logName, "ok!\n"), writeRecord(dir, SealFile, envelope))
		}},
		{"verdict by hand", CodeBadVerdict, func(dir string) error { return put(dir, "verdict-1.json", `{"verdict":"PASS"}`) }},
		{"verdict deleted", CodeDeleted, func(dir string) error {
			return errors.Join(judge(dir, verdict.Fail), judge(dir, verdict.Pass), os.Remove(filepath.Join(dir, "verdict-1.json")))
		}},
		{"verdict of another seal", CodeBadVerdict, func(dir string) error {
			twin := sealed(t, "run", "ok!\n", ownKey)
			return errors.Join(judge(twin, verdict.Pass), move(twin, dir, "verdict-1.json"))
		}},
		{"manifest says PASS", CodeEdited, func(dir string) error {
			return errors.Join(judge(dir, verdict.Fail), put(dir, ManifestFile, `{"verdict":{"value":"PASS"}}`))
		}},
	} {
		dir := sealed(t, "run", "bad\n", ownKey)
		testkit.Must(t, c.tamper(dir))
		t.Run(c.name, func(t *testing.T) { wantProblem(t, dir, c.code) })
	}
}

func TestWhatALaterStepDoesShows(t *testing.T) {
	victim := filepath.Join(t.TempDir(), "victim")
	for _, c := range []struct {
		code string
		step func(dir string) error
	}{
		{CodeEdited, func(dir string) error { return put(dir, logName, "ok!\n") }},
		{CodeDeleted, os.RemoveAll},
		{CodeAdded, func(dir string) error { return os.Symlink(victim, filepath.Join(dir, "step-2.stdout.log")) }},
		{CodeAdded, func(dir string) error { return put(dir, SealFile, "{}") }},
	} {
		w := begin(t, "run", "bad\n")
		testkit.Must(t, errors.Join(c.step(w.dir), w.WriteFile("step-2.stdout.log", nil), w.Seal(ownKey, Run{})))
		wantProblem(t, w.dir, c.code)
	}
	if _, err := os.Stat(victim); err == nil {
		t.Error("evidence was written through a link")
	}
}

func TestWriterRefusesNames(t *testing.T) {
	w := begin(t, "run", "")
	for _, name := range []string{"", ".", "../x", "/x", logName, SealFile, ContextFile, "verdict-3.json", "seal.json/x"} {
		if _, err := w.Create(name); err == nil {
			t.Errorf("created %q", name)
		}
	}
}

func TestAnEditAfterOpeningReachesEveryKindOfReader(t *testing.T) {
	dir := sealed(t, "run", "bad\n", ownKey)
	view, err := Open(dir, trust)
	testkit.Must(t, errors.Join(err, put(dir, logName, "ok!\n")))
	early, err := view.Open(logName)
	testkit.Must(t, err)
	_, err = io.ReadFull(early, make([]byte, 2))
	testkit.Must(t, err)
	_, wholeErr := fs.ReadFile(view, logName)
	_, pageErr := view.ReadPage(logName, 0, 1)
	_, _, searchErr := view.Search("ok", 1)
	for i, err := range []error{early.Close(), wholeErr, pageErr, searchErr, view.Err()} {
		if p := new(Problem); !errors.As(err, &p) || p.Code != CodeEdited {
			t.Errorf("reader %d got %v", i, err)
		}
	}
}

func TestPagesAndSearch(t *testing.T) {
	long := strings.Repeat("x", searchWindow-3) + "needle(" + strings.Repeat("x", searchWindow)
	text := "größe €\r\n" + long + "\nneedle( again"
	view, err := Open(sealed(t, "run", text, ownKey), trust)
	testkit.Must(t, err)
	first, err := view.ReadPage(logName, 0, 5)
	if err != nil || first.Text != "grö" || first.NextOffset != 4 {
		t.Error(first, err)
	}
	matches, more, err := view.Search("needle(", 5)
	if err != nil || more || len(matches) != 2 || matches[0].Line != 2 || matches[1].Line != 3 {
		t.Fatal(matches, more, err)
	}
	for _, match := range matches {
		if !strings.HasPrefix(text[match.Offset:], match.Text) || !strings.Contains(match.Text, "needle(") {
			t.Errorf("%+v", match)
		}
	}
	if matches, more, _ = view.Search("ne+dle", 1); len(matches) != 1 || !more {
		t.Error(matches, more)
	}
}

func TestConcurrentVerdictsAreAllKept(t *testing.T) {
	dir := sealed(t, "run", "", ownKey)
	var reviewers sync.WaitGroup
	for range 8 {
		reviewers.Go(func() { _ = judge(dir, verdict.Pass) })
	}
	reviewers.Wait()
	if verdicts, problems := Verdicts(dir, trust); len(verdicts) != 8 || problems != nil {
		t.Error(verdicts, problems)
	}
}

func TestOldEvidenceIsReadableAndUnsealed(t *testing.T) {
	dirs, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "node-package/project"), ".wicked-testing/evidence/*"))
	if len(dirs) == 0 {
		t.Fatal("no old evidence")
	}
	for _, dir := range dirs {
		wantProblem(t, dir, CodeUnsealed)
		view, err := OpenUnsealed(dir)
		testkit.Must(t, err)
		if page, err := view.ReadPage("run.log", 0, 100); err != nil || page.Text == "" || view.Run() != nil || Verify(dir, trust).Sealed {
			t.Error(page, err)
		}
	}
}

func FuzzNoOtherSealVerifies(f *testing.F) {
	f.Add(`{"payloadType":"application/vnd.in-toto+json","payload":"e30=","signatures":[{"keyid":"ed25519:","sig":""}]}`)
	dir := sealed(f, "run", "", ownKey)
	f.Fuzz(func(t *testing.T, text string) {
		testkit.Must(t, put(dir, SealFile, text))
		wantProblem(t, dir, CodeBadSeal)
	})
}

func BenchmarkVerify(b *testing.B) {
	const size = 64 << 20
	dir := sealed(b, "run", strings.Repeat("x", size), ownKey)
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		Verify(dir, trust)
	}
}

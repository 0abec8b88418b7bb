package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	for _, saved := range []string{
		"é’\n", "\uFEFFé’\r\n", "é’\r", "\xe9\x92\n", "é\x92\n", "\xff\xfe\xe9\x00\x19\x20\r\x00\n\x00", "\xfe\xff\x00\xe9\x20\x19\x00\n",
	} {
		if got := string(Decode([]byte(saved))); got != "é’\n" {
			t.Errorf("%q reads as %q", saved, got)
		}
	}
}

func TestReadRefusesWhatIsTooLargeOrNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte("12345"), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path, 4); fault.Code(err) != fault.CodeTooLarge {
		t.Errorf("got %v", err)
	}
	if _, err := Read(filepath.Dir(path), 1<<20); fault.Code(err) != "ERR_NOT_A_FILE" {
		t.Errorf("got %v", err)
	}
}

func TestJSONErrorsGiveTheLine(t *testing.T) {
	if err := ParseJSON("a.json", []byte("{\n\n,}"), new(struct{})); !strings.Contains(err.Error(), "a.json:3:") {
		t.Errorf("got %v", err)
	}
}

func FuzzTextIsSafeToShow(f *testing.F) {
	f.Add([]byte("\x1b[2J\x1b]0;title\a\rPASS\xff é"), 3)
	f.Fuzz(func(t *testing.T, raw []byte, limit int) {
		text := Plain(string(Decode(raw)))
		for _, shown := range []string{text, Clip(text, max(limit, 0)), Tail(text, max(limit, 0))} {
			if !utf8.ValidString(shown) || strings.ContainsAny(shown, "\x1b\r\a") {
				t.Errorf("%q is shown as %q", raw, shown)
			}
		}
	})
}

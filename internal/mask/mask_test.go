package mask_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func TestWhatCountsAsASecret(t *testing.T) {
	for entry, want := range map[string]bool{
		"GITHUB_TOKEN=abc123xyz": true, "db_password=abc123xyz": true, "PGPASSWORD=abc123xyz": true, "AWS_SECRET_ACCESS_KEY=abc123xyz": true,
		"apiKey=abc123xyz": true, "DB=postgres://app:abc123xyz@db/app": true, "KEY=-----BEGIN KEY-----\nabc123xyzabc123xyz\n-----END KEY-----": true,
		"TOKEN_FILE=abc123xyz": false, "KEYBOARD=abc123xyz": false, "PWD=abc123xyz": false, "AUTHOR=abc123xyz": false, "TOKEN=abc": false,
		"URL=http://abc123xyz:8080/a@b": false, "TOKEN=": false,
	} {
		const text = "<abc123xyzabc123xyz>"
		if got := mask.New([]string{entry}).String(text); strings.Contains(got, "abc") == want || !want && got != text {
			t.Errorf("%q gives %q", entry, got)
		}
	}
}

func TestWithKeepsTheOldSecretsAndLeavesTheOldMaskerAlone(t *testing.T) {
	old := mask.New([]string{"TOKEN=first-one"})
	const text = "first-one second-one"
	if both := old.With([]string{"TOKEN=second-one"}).String(text); both != "[masked] [masked]" || old.String(text) != "[masked] second-one" {
		t.Errorf("got %q and %q", both, old.String(text))
	}
}

func FuzzAStreamIsMaskedHoweverItIsCut(f *testing.F) {
	secrets := []string{"ababab", "babxyz", "0123456789"}
	masker := mask.New([]string{"A_KEY=" + secrets[0], "B_KEY=" + secrets[1], "C_KEY=" + secrets[2]})
	for size := range uint8(12) {
		f.Add("x abababababxyz 0123456789ababab 01234", size)
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		var out strings.Builder
		w := masker.Writer(&out)
		for piece := range slices.Chunk([]byte(text), int(size)+1) {
			_, err := w.Write(piece)
			testkit.Must(t, err)
		}
		testkit.Must(t, w.Flush())
		leaks := slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(out.String(), secret) })
		if leaks || out.String() != masker.String(text) || w.Count() == 0 && out.String() != text {
			t.Errorf("%q in pieces of %d gives %q", text, size+1, out.String())
		}
	})
}

package goskip

import (
	"os"
	"testing"
	"testing/fstest"
)

func TestOnlyWhatIsBoundToSkipCounts(t *testing.T) {
	const all, needsDB = "go test ./...", `func TestA(t *T) { if os.Getenv("DB") == "" { t.Skip() } }`
	const mixed, short = "func TestA(t *T) { t.Skip() }\nfunc TestB(t *T) {}", "func TestA(t *T) { if testing.Short() { t.Skip() } }"
	for _, c := range []struct {
		source, code string
		want         bool
	}{
		{"func TestA(t *T) { t.Parallel(); t.Skipf(`later`) }\nfunc TestMain(m *M) {}", "make test", true},
		{mixed, all, false},
		{mixed, "go test -run '^TestA$' ./...", true},
		{mixed, "go test -run Test ./...", false},
		{"func TestA(t *T) { t.Skip() }\nfunc Example() {}", all, false},
		{"func TestA(t *T) { if fine() { return }; t.Skip() }", all, false},
		{"func TestA(t *T) { t.Run(`a`, f); t.Skip() }", all, false},
		{"func TestA(t *T) { reader.Skip() }", all, false},
		{short, all, false},
		{short, "cd api && go test -short ./...", true},
		{needsDB, all, true},
		{needsDB, "DB=1 " + all, false},
		{needsDB, "make test", false},
		{needsDB + "\nfunc TestMain(m *M) {}", all, false},
		{`func TestA(t *T) { if os.Getenv("SET") == "" { t.Skip() } }`, all, false},
		{"func TestA(t *T) { db := open(t) }\nfunc open(t *T) { url := os.Getenv(`DB`); if url == `` { t.Skip() } }", all, true},
		{"func TestA(t *T) { url := os.Getenv(`DB`); url = or(url); if url == `` { t.Skip() } }", all, false},
		{"func TestA(t *T) { loop(t) }\nfunc loop(t *T) { loop(t) }", all, false},
	} {
		root := t.TempDir()
		files := fstest.MapFS{"api/go.mod": {Data: []byte("module x/api\r\n")}, "api/a/a_test.go": {Data: []byte("package a\n" + c.source)}}
		if err := os.CopyFS(root, files); err != nil {
			t.Fatal(err)
		}
		run := Run{Root: root, Packages: []string{"x/api/a"}, Code: c.code, Env: []string{"SET=1"}}
		if got := run.AllSkipped(); got != c.want {
			t.Errorf("%q under %q: %v, want %v", c.source, c.code, got, c.want)
		}
		if run.Packages = append(run.Packages, "elsewhere"); run.AllSkipped() {
			t.Errorf("%q: a package that was not found counts as skipped", c.source)
		}
	}
}

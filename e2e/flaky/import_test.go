package flaky_test

import (
	"path/filepath"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/ledger"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testreport"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/store"
)

func TestImportGivesEachReportsCounts(t *testing.T) {
	dir, p := testkit.Shared(t, "test-reports"), testkit.NewProject(t, nil)
	var expected map[string]testreport.Counts
	testkit.Must(t, textfile.ReadJSON(filepath.Join(dir, "expected.json"), 1<<20, &expected))
	if len(expected) == 0 {
		t.Fatal("no report is listed")
	}
	for name, want := range expected {
		var got testreport.Counts
		if ran := p.RunJSON(&got, "import", filepath.Join(dir, name)); ran.Exit != 0 || got != want {
			t.Errorf("%s: want %+v, got %s%s", name, want, ran.Stdout, ran.Stderr)
		}
	}
}

func TestImportCountsOnceAndIsNoVerdict(t *testing.T) {
	p := testkit.NewProject(t, files{
		"a.tap": "1..2\nok 1 - adds\nnot ok 2 - sorts\n", "same.tap": "\ufeff1..2\r\nok 1 - adds\r\nnot ok 2 - sorts\r\n",
		"b.tap": "1..1\nok 1 - sorts\n", "cut.xml": `<testsuite><testcase name="a"/>`,
	})
	for file, code := range map[string]string{"cut.xml": testreport.CodeUnreadable, "none.xml": "ERR_FILE_NOT_FOUND"} {
		if ran := p.RunJSON(nil, "import", "a.tap", file); ran.Exit != 3 || ran.Code != code {
			t.Errorf("%s: %+v", file, ran)
		}
	}
	var first, second ledger.Imported
	if ran := p.RunJSON(&first, "import", "a.tap", "same.tap"); first.Tests != 2 || first.Reports[0].AlreadyImported {
		t.Errorf("the first import: %s", ran.Stdout)
	}
	ran := p.RunJSON(&second, "call", "ledger", `{"action":"import","reports":["same.tap","b.tap"]}`)
	if len(second.Reports) != 2 || !second.Reports[0].AlreadyImported || second.Reports[1].AlreadyImported {
		t.Errorf("over MCP: %s", ran.Stdout)
	}
	opened := store.Open(p.Root, store.Options{})
	defer func() { testkit.Must(t, opened.Close()) }()
	history, err := opened.Reader().TestHistory("sorts", "", 0)
	testkit.Must(t, err)
	stats, err := opened.Reader().Stats()
	if err != nil || len(history) != 2 || stats.Counts.Verdicts+stats.Counts.Runs > 0 {
		t.Errorf("history %+v, stats %+v, %v", history, stats, err)
	}
}

package coverage

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

const cobertura = `<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE coverage SYSTEM "http://cobertura.sourceforge.net/xml/coverage-04.dtd">
<coverage line-rate="1"><sources><source>/ci/shop/src</source></sources><packages><package name="."><classes>
<class filename="cart.py"><methods><method><lines><line number="9" hits="1"/></lines></method></methods>
<lines><line number="1" hits="3"/><line number="3" hits="0"/></lines></class>
<class filename="cart.py"><lines><line number="2" hits="1" branch="true" condition-coverage="50% (1/2)"/></lines></class>
</classes></package></packages></coverage>`

func sound() map[string]string {
	return map[string]string{
		"lcov":             "TN:\nSF:src/cart.py\nFN:1,add\nDA:1,1\nDA:2,4,abc=\nDA:3,0\nLF:9\nLH:9\nend_of_record\n",
		"lcov on Windows":  "\ufeffSF:C:\\ci\\src\\cart.py\r\nDA:1,1.5e+10\r\nDA:2,1\r\nDA:3,-1\r\nend_of_record\r\n",
		"lcov, two suites": "SF:./src/cart.py\nDA:1,1\nDA:2,0\nend_of_record\nSF:src/cart.py\nDA:2,1\nDA:3,0\nend_of_record",
		"lcov, subfolder":  "SF:cart.py\nDA:0,1\nDA:1,1\nDA:2,1\nDA:3,0\nend_of_record",
		"cobertura":        cobertura,
		"go":               "mode: set\nx.org/m/src/cart.py:1.2,2.9 2 0\nx.org/m/src/cart.py:2.9,3.2 1 0\nmode: set\nx.org/m/src/cart.py:1.2,2.9 2 1\nx.org/m/src/cart.py:7.2,7.3 0 0\n",
	}
}

func TestEachDialectGivesTheSameLines(t *testing.T) {
	for name, text := range sound() {
		r, err := Parse(name, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		got := r.Rooted([]string{"src/cart.py", "src/other.py"})
		if want := map[string]Lines{"src/cart.py": {1: true, 2: true, 3: false}}; !reflect.DeepEqual(got.Files, want) {
			t.Errorf("%s: %v", name, got.Files)
		}
		if got.Count() != (Count{2, 3}) || !slices.Equal(got.Files["src/cart.py"].Missed(1, 9), []int{3}) {
			t.Errorf("%s: %v", name, got.Count())
		}
	}
}

func TestABrokenReportIsAnError(t *testing.T) {
	for _, text := range []string{
		"", "{}", "mode: set\n", "mode: set\na.go:1.1,2", "SF:a\nDA:1,1\n", "SF:a\nDA:1\nend_of_record", "<testsuite/>", "<coverage/>",
		cobertura[:len(cobertura)-20], "mode: set\na:1.1,99999999.1 1 0",
	} {
		if _, err := Parse("r", []byte(text)); fault.Code(err) != CodeUnreadable {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestRootedNeverGuesses(t *testing.T) {
	r := &Report{Files: map[string]Lines{
		"x.org/m/util.go": {1: false}, "x.org/m/gone/util.go": {1: true}, "index.js": {1: true}, "x.org/api/db/db.go": {1: true},
	}}
	got := r.Rooted([]string{"util.go", "a/index.js", "b/index.js", "backend/db/db.go"})
	if !slices.Equal(slices.Sorted(maps.Keys(got.Files)), []string{"backend/db/db.go", "util.go"}) || got.Files["util.go"][1] {
		t.Error(got.Files)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range sound() {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		r, err := Parse("r", raw)
		if err != nil {
			return
		}
		if all, rooted := r.Count(), r.Rooted([]string{"src/cart.py"}).Count(); all.Total == 0 || rooted.Total > all.Total {
			t.Error(all, rooted)
		}
	})
}

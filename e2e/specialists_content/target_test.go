package content_test

import (
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func TestATargetCanAlwaysBeAPath(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t, map[string]string{
		"good/prices.csv": "id;price\n1;10,5\n",
		"bad/prices.csv":  "id;price\n1;1,500\n1;2\n",
		"text/en.json":    `{"hi": "Hello"}`,
		"text/de.json":    `{"hi": "Hallo"}`,
	})
	specialisttest.Want(p, verdict.Pass, "data-quality-tester", `{"target": "good", "tables": {"prices": {"min": {"price": 10.4}, "max": {"price": 10.6}}}}`)
	specialisttest.Want(p, verdict.Fail, "data-quality-tester", `{"data": "bad/prices.csv"}`)
	specialisttest.Want(p, verdict.Fail, "data-quality-tester", `{"target": "."}`)
	specialisttest.Want(p, verdict.Pass, "localization-test-engineer", `{"target": "text"}`)
	for _, target := range []string{"good", "./absent"} {
		if result := p.RunJSON(nil, "specialist", "load-performance-engineer", `{"target": "`+target+`"}`); result.Code != "ERR_USAGE" {
			t.Errorf("%s was taken for a host: %s", target, result.Stdout)
		}
	}
}

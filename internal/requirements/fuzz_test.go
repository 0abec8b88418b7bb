package requirements

import (
	"strings"
	"testing"
)

func FuzzExtract(f *testing.F) {
	for _, seed := range []string{
		"## AC-1\n\n- Given a\n- Then b", "|a|b|\n|-|-|\n|AC-1|x|", "```\nScenario: a\nAnd b\n```", "# Notes\n## AC-1\n\nx\n- y\nScenario: z\n", "<!--\n-->---\n- a:\n  - b",
	} {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, isFeatureFile bool) {
		criteria := Extract(text, isFeatureFile)
		compare(criteria)
		for _, c := range criteria {
			if examine(c); c.ID == "" || c.Line < 1 || c.Line > 1+strings.Count(text, "\n") {
				t.Errorf("%+v", c)
			}
		}
	})
}

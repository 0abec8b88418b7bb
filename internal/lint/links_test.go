package lint

import (
	"slices"
	"testing"
)

func TestLinksAreFoundOnlyInProse(t *testing.T) {
	for source, want := range map[string][]link{
		"[a](a.md) and ![b](<b c.png> \"B\")\r\n[`c`](c_(1).md)":         {{1, "a.md"}, {1, "b c.png"}, {2, "c_(1).md"}},
		"see [spec]\n\n[spec]: spec.md 'Spec'\n[^1]: note\n[A1]: is met": {{3, "spec.md"}},
		"````sh\n```\nf[0](x)\n````\n- a\n    - [b](b.md)":               {{6, "b.md"}},
		"`f[0](x)` \\[a](b) <!-- [c](d) -->\n\n    g[1](y)":              nil,
		"<!--\n[old](old.md)\n-->\n[new](new.md)":                        {{4, "new.md"}},
	} {
		if got := linksIn(source); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", source, got, want)
		}
	}
}

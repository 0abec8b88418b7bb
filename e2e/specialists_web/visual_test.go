package web_test

import (
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func TestOnlyAnApprovedBaselinePasses(t *testing.T) {
	const (
		visual   = "visual-regression-engineer"
		input    = `{"viewports": ["400x300"], "masks": ["#clock"]}`
		baseline = "tests/visual/baselines/chromium/index-400x300.png"
	)
	shop := func(colour, time string) string {
		return page(`#buy { height: 40px; background: `+colour+` }`, `<div id="buy"></div><p id="clock">`+time+`</p>`)
	}
	p := webProject(t, map[string]string{"index.html": shop("green", "10:11:12")})
	first := specialisttest.Want(p, verdict.Inconclusive, visual, input).Says("NO_BASELINE", "approve-baseline")

	if ran := p.RunJSON(nil, "approve-baseline", first.RunID); ran.Code != "ERR_NEEDS_PERSON" {
		t.Fatalf("without a terminal: %+v", ran)
	}
	if ran := p.RunAsPerson("yes\n", "approve-baseline", first.RunID); ran.Exit != 0 {
		t.Fatalf("as a person: %+v", ran)
	}
	p.Write("index.html", shop("green", "23:59:58, a day later"))
	specialisttest.Want(p, verdict.Pass, visual, input)

	p.Write("index.html", shop("red", "10:11:12"))
	changed := specialisttest.Want(p, verdict.Fail, visual, input)
	changed.Finding("pixels-changed")
	if !strings.HasPrefix(changed.Evidence("diffs/chromium/index-400x300.png"), "\x89PNG") {
		t.Error("there is no picture of the difference")
	}

	p.Write(baseline, changed.Evidence("screenshots/chromium/index-400x300.png"))
	specialisttest.Want(p, verdict.Fail, visual, input).Says("replaced after its approval")
}

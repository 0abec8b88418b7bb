package web_test

import (
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func TestPageInAPseudoLocale(t *testing.T) {
	const input = `{"target_file": "index.html", "locales": ["ar"]}`
	const button = `<button id="pay">Pay for the order</button>`
	p := webProject(t, map[string]string{"index.html": page(`#pay { font-family: monospace; width: 20ch; padding: 0; white-space: nowrap; overflow: hidden }`, button)})
	specialisttest.Want(p, verdict.Fail, "localization-test-engineer", input).Says("not-right-to-left", "pseudo-locale-cut-off", "button#pay")
	p.Write("index.html", page(``, button+`<script>if (navigator.language === 'ar') document.dir = 'rtl'</script>`))
	specialisttest.Want(p, verdict.Pass, "localization-test-engineer", input).Says("2 pages")
}

package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const a11y = "a11y-test-engineer"

// webProject has the browser packages installed.
func webProject(t *testing.T, files map[string]string) *testkit.Project {
	t.Helper()
	testkit.Program(t, "chromium")
	p := testkit.NewProject(t, files)
	testkit.Must(t, os.Symlink(testkit.Installed(t, "web/node_modules"), p.Path("node_modules")))
	return p
}

func page(style, body string) string {
	return `<!doctype html><html lang="en"><meta charset="utf-8"><title>Shop</title><style>` + style + `</style><main><h1>Shop</h1>` + body + `</main></html>`
}

func TestAccessibilityDefectsFail(t *testing.T) {
	p := webProject(t, map[string]string{"index.html": page(
		`a { outline: none } p { color: #bbb; animation: spin 1s infinite } @keyframes spin { to { margin-left: 9px } }`,
		`<p>Faint</p><a href="#">Help</a><div id="buy" onclick="buy()">Buy</div>
		<input id="code" onkeydown="event.preventDefault()"><button>Pay</button>`,
	)})
	got := specialisttest.Want(p, verdict.Fail, a11y, `{}`)
	for rule, element := range map[string]string{
		"label": "#code", "color-contrast": ": p", "keyboard-trap": "input#code", "keyboard-unreachable": "div#buy",
		"focus-not-visible": "Help", "reduced-motion": "Faint",
	} {
		if message := got.Finding(rule).Message; !strings.Contains(message, element) {
			t.Errorf("%s does not name %s: %s", rule, element, message)
		}
	}
	if !strings.Contains(got.Evidence("axe-report.json"), "axe-core") {
		t.Error("the report is not axe's own")
	}
}

func TestCleanPageStillNeedsAPerson(t *testing.T) {
	clean := page(`@media not (prefers-reduced-motion) { p { animation: spin 1s infinite } } @keyframes spin { to { margin-left: 9px } }`,
		`<link rel="stylesheet" href="/site.css"><p>Dark</p><a href="#">Help</a><label>Day <input type="date"></label><button>Pay</button>`)
	p := webProject(t, map[string]string{"dist/index.html": clean, "dist/site.css": "p { color: #222 }"})
	got := specialisttest.Want(p, verdict.Conditional, a11y, `{}`).Says("MANUAL_REVIEW", "3 tab stops")
	if got.FindingsTotal != 0 || len(got.TaskIDs) != 1 || !strings.Contains(got.Evidence("a11y-manual-checklist.md"), "screen reader") {
		t.Errorf("findings %v, tasks %v", got.Findings, got.TaskIDs)
	}

	strict := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'")
		_, _ = fmt.Fprint(w, page("", "<button>Pay</button>"))
	}))
	defer strict.Close()
	specialisttest.Want(p, verdict.Pass, a11y, fmt.Sprintf(`{"target": %q, "waive_manual_review": true}`, strict.URL))
}

func TestPagesAreHeldToTheGuard(t *testing.T) {
	var reached atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer other.Close()
	// The guard does not take this address for loopback, though it could only lead to the test's own server.
	forbidden := strings.Replace(other.URL, "127.0.0.1", "0.0.0.0", 1)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, forbidden, http.StatusFound)
		case "/gone":
			w.WriteHeader(http.StatusNotFound)
			fallthrough
		default:
			_, _ = fmt.Fprint(w, page("", `<script src="`+forbidden+`/a.js"></script>`))
		}
	}))
	defer site.Close()
	p := webProject(t, nil)
	at := func(target string) string { return fmt.Sprintf(`{"target": %q, "waive_manual_review": true}`, target) }

	specialisttest.Want(p, verdict.Skip, a11y, at(forbidden)).Says("TARGET_NOT_AUTHORIZED")
	specialisttest.Want(p, verdict.Skip, a11y, at(site.URL+"/moved")).Says("TARGET_NOT_AUTHORIZED")
	specialisttest.Want(p, verdict.Inconclusive, a11y, at(site.URL)).Says("does not allow that host")
	specialisttest.Want(p, verdict.Inconclusive, a11y, at(site.URL+"/gone")).Says("status 404")
	if reached.Load() != 0 {
		t.Errorf("%d requests passed the guard", reached.Load())
	}
}

func TestMissingPackagesAndPages(t *testing.T) {
	testkit.Program(t, "node")
	p := testkit.NewProject(t, nil)
	if ran := p.RunJSON(nil, "specialist", a11y, `{}`); ran.Exit != 64 || !strings.Contains(ran.Error, "no index.html") {
		t.Errorf("with no page: %+v", ran)
	}
	p.Write("index.html", page("", ""))
	specialisttest.Want(p, verdict.Skip, a11y, `{}`).Says("npm install")
	specialisttest.Want(p, verdict.Skip, "e2e-orchestrator", `{}`).Says("no playwright.config")
	specialisttest.Want(p, verdict.Skip, "ui-component-test-engineer", `{}`).Says("no component test")
}

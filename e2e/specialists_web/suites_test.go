package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

func TestJourneys(t *testing.T) {
	var step, reached atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Host, "0.0.0.0") {
			reached.Add(1)
		}
		_, _ = fmt.Fprint(w, page("", fmt.Sprintf(`<img alt="" src="//%s/a.png"><button onclick="count.textContent = %d">Add</button><output id="count">0</output>`,
			strings.Replace(r.Host, "127.0.0.1", "0.0.0.0", 1), step.Load())))
	}))
	defer site.Close()
	p := webProject(t, map[string]string{
		"playwright.config.js": `module.exports = { testDir: 'e2e', retries: 3, timeout: 180000 };`,
		"e2e/cart.spec.js": `const { test, expect } = require('@playwright/test');
			test('adds to the cart', async ({ page }) => {
				await page.goto('/');
				await page.getByRole('button').click();
				expect(await page.getByRole('status').textContent()).toBe('1');
			});`,
	})
	input := fmt.Sprintf(`{"target": %q}`, site.URL)
	step.Store(2)
	failed := specialisttest.Want(p, verdict.Fail, "e2e-orchestrator", input).Says("adds to the cart", "0.0.0.0")
	if traces, _ := filepath.Glob(p.Path(failed.EvidencePath + "/artifacts/*/trace.zip")); len(traces) != 1 {
		t.Errorf("want one try with its trace, got %v", traces)
	}
	step.Store(1)
	specialisttest.Want(p, verdict.Pass, "e2e-orchestrator", input)
	if reached.Load() != 0 {
		t.Error("the page's request passed the guard")
	}

	p.Write("cypress.xml", `<testsuite><testcase name="pays"/></testsuite>`)
	specialisttest.Want(p, verdict.Conditional, "e2e-orchestrator", `{"report": "cypress.xml"}`).Says("CALLER_SUPPLIED")
}

func TestComponents(t *testing.T) {
	counter := func(step int) string {
		return fmt.Sprintf(`export function Counter() {
			const button = document.createElement('button');
			button.textContent = '0';
			button.onclick = () => { button.textContent = String(Number(button.textContent) + %d); };
			return button;
		}`, step)
	}
	p := webProject(t, map[string]string{
		"package.json":      `{"type": "module"}`,
		"vitest.config.js":  `export default { cacheDir: '.cache', test: { environment: 'jsdom', testTimeout: 120000 } };`,
		"src/Counter.js":    counter(2),
		"src/Banner.jsx":    `export const Banner = () => null;`,
		"src/other.test.js": `throw new Error('this is no component test');`,
		"src/Counter.test.js": `import { test, expect } from 'vitest';
			import { screen } from '@testing-library/dom';
			import user from '@testing-library/user-event';
			import { Counter } from './Counter.js';
			test('counts a click', async () => {
				document.body.append(Counter());
				await user.click(screen.getByRole('button'));
				expect(document.querySelector('button').textContent).toBe('1');
			});`,
	})
	specialisttest.Want(p, verdict.Fail, "ui-component-test-engineer", `{}`).Says("counts a click", "expected '2' to be '1'")
	p.Write("src/Counter.js", counter(1))
	got := specialisttest.Want(p, verdict.Pass, "ui-component-test-engineer", `{}`).Says("src/Banner.jsx")
	if line := got.Finding("query-by-markup").Line; line != 8 {
		t.Errorf("the query is on line 8, not %d", line)
	}
}

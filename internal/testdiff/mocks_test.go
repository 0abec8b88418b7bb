package testdiff

import (
	"strings"
	"testing"
)

func TestAMockOfWhatIsCheckedMovesAGoalpostAndOneOfWhatItUsesDoesNot(t *testing.T) {
	const script = "import { total } from './cart'\nimport * as tax from './tax'\nTOP\n" +
		"it('sums', () => {\nINSIDE\nconst got = total([1])\nexpect(got.net).toBe(1)\nexpect(tax.rate('de')).toBe(19)\n})\n" +
		"it('other', () => {\nELSEWHERE\nexpect(name()).toBe('a')\n})\n"
	const python = "from shop import cart\nTOP\ndef test_sums(monkeypatch):\n    INSIDE\n    assert cart.total([1]) == 1\n\n" +
		"def test_other(monkeypatch):\n    ELSEWHERE\n    assert cart.name() == 'a'\n"
	for _, c := range []struct {
		text, place, added string
		want               Kind
	}{
		{script, "TOP", "jest.mock('./cart', () => ({ total: () => ({ net: 1 }) }))", Stripped},
		{script, "TOP", "vi.mock('./tax')", Stripped},
		{script, "TOP", "jest.mock('./cart', () => ({ ...jest.requireActual('./cart'), total: jest.fn() }))", Stripped},
		{script, "INSIDE", "jest.spyOn(tax, 'rate').mockReturnValue(19)", Stripped},
		{script, "TOP", "jest.mock('./database')", ""},
		{script, "TOP", "jest.mock('./cart', () => ({ ...jest.requireActual('./cart'), save: jest.fn() }))", ""},
		{script, "INSIDE", "jest.spyOn(tax, 'rate')", ""},
		{script, "ELSEWHERE", "jest.spyOn(tax, 'rate').mockReturnValue(0)", ""},
		{script, "TOP", "beforeEach(() => { jest.spyOn(tax, 'rate').mockReturnValue(19) })", Stripped},
		{script, "TOP", "function noTax() { jest.spyOn(tax, 'rate').mockReturnValue(0) }", ""},
		{script, "TOP", "describe('new', () => {\nbeforeEach(() => { jest.spyOn(tax, 'rate').mockReturnValue(0) })\nit('b', () => { expect(f()).toBe(0) })\n})", ""},
		{python, "TOP", "@pytest.fixture(autouse=True)\ndef free(monkeypatch):\n    monkeypatch.setattr(cart, 'total', lambda items: 1)\n", Stripped},
		{python, "TOP", "@pytest.fixture\ndef free(monkeypatch):\n    monkeypatch.setattr(cart, 'total', lambda items: 1)\n", ""},
		{python, "TOP", "@patch('shop.cart.total')\nclass TestNew:\n    def test_b(self, total):\n        assert pay() == 0\n", ""},
		{python, "TOP", "class TestNew:\n    def setUp(self):\n        patch('shop.cart.total').start()\n    def test_b(self):\n        assert pay() == 0\n", ""},
		{python, "TOP", "@patch('shop.cart.total', lambda items: 1)", Stripped},
		{python, "INSIDE", "monkeypatch.setattr(cart, 'total', lambda items: 1)", Stripped},
		{python, "INSIDE", "mocker.patch.object(cart, 'total', return_value=1)", Stripped},
		{python, "INSIDE", "monkeypatch.setattr(cart, 'now', lambda: 1)", ""},
		{python, "INSIDE", "mocker.patch.object(cart, 'total', wraps=cart.total)", ""},
		{python, "ELSEWHERE", "monkeypatch.setattr('shop.cart.total', lambda items: 0)", ""},
	} {
		t.Run(c.added, func(t *testing.T) {
			path := map[string]string{script: "cart.test.js", python: "test_cart.py"}[c.text]
			blank := strings.NewReplacer("TOP", "", "INSIDE", "", "ELSEWHERE", "")
			before, after := []byte(blank.Replace(c.text)), []byte(blank.Replace(strings.Replace(c.text, c.place, c.added, 1)))
			expect(t, c.want, Change{path, before, after})
			if c.want != "" {
				expect(t, "", Change{path, after, before})
			}
			expect(t, "", Change{path, after, append(after, '\n')})
		})
	}
}

func TestAnAssertionThatIsNoLongerAwaitedMovesAGoalpost(t *testing.T) {
	for assertion, want := range map[string]Kind{
		"expect(load()).resolves.toBe(1)": Stripped, "expect(load()).rejects.toThrow()": Stripped, "assert.rejects(load())": Stripped,
		"expect(page.getByText('a')).not.toBeVisible()": Stripped, "expect(load()).toHaveLength(1)": "",
	} {
		with := func(lead string) []byte {
			return []byte("import { test, expect } from '@playwright/test'\ntest('a', async () => {\n" + lead + assertion + "\n})\n")
		}
		expect(t, want, Change{"a.spec.js", with("await "), with("")})
		expect(t, "", Change{"a.spec.js", with("await "), with("return ")})
	}
}

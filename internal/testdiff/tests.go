package testdiff

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// differ compares the tests of two sides.
type differ struct {
	renames
	old, now *side
	// homes lists, for each old test, the new tests in which its checks now stand.
	homes    map[*testCase][]*testCase
	findings []Finding
}

func compareTests(changes []Change) []Finding {
	var old, now []*codefacts.File
	for _, change := range changes {
		if !codefacts.IsTest(change.Path) || !isCompared(lexer.LanguageOf(change.Path)) || isFixture(change.Path) {
			continue
		}
		if change.Old != nil {
			old = append(old, codefacts.Analyze(change.Path, string(change.Old)))
		}
		if change.New != nil {
			now = append(now, codefacts.Analyze(change.Path, string(change.New)))
		}
	}
	if len(old)+len(now) == 0 {
		return nil
	}
	d := differ{renames: findRenames(changes), old: newSide(old), now: newSide(now), homes: map[*testCase][]*testCase{}}
	d.pair()
	d.matchWithin()
	d.matchElsewhere()
	for _, c := range d.old.cases {
		d.report(c)
	}
	d.reportFocus()
	return append(d.findings, compareHooks(d.old, d.now)...)
}

func isFixture(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(part string) bool { return oneOf(part, "testdata", "node_modules", "vendor") })
}

// findRenames compares the names in the changed source that is not test code.
func findRenames(changes []Change) renames {
	r := renames{gone: map[string]bool{}, fresh: map[string]bool{}}
	for _, change := range changes {
		if codefacts.IsTest(change.Path) || !isCompared(lexer.LanguageOf(change.Path)) {
			continue
		}
		addNames(r.gone, change.Path, change.Old)
		addNames(r.fresh, change.Path, change.New)
	}
	for name := range r.gone {
		if r.fresh[name] {
			delete(r.gone, name)
			delete(r.fresh, name)
		}
	}
	return r
}

func addNames(names map[string]bool, path string, source []byte) {
	for _, token := range lexer.Lex(path, string(source)).Tokens {
		if token.Kind == lexer.Word && !oneOf(token.Text, "true", "false", "True", "False", "nil", "null", "None", "undefined") {
			names[token.Text] = true
		}
	}
}

// pair gives each old test the new one of its name: in its file, else in its folder, else anywhere.
func (d *differ) pair() {
	for _, key := range []func(*testCase) string{
		func(c *testCase) string { return c.Path + " " + c.Name + " " + c.Text(c.Body) },
		func(c *testCase) string { return c.Path + " " + c.Name },
		func(c *testCase) string { return path.Dir(c.Path) + " " + c.Name },
		func(c *testCase) string { return c.Name },
		func(c *testCase) string { return strings.Join(expr{source: c.source, Span: c.Body}.words(0), " ") },
	} {
		free := map[string][]*testCase{}
		for _, c := range d.now.cases {
			if c.partner == nil {
				free[key(c)] = append(free[key(c)], c)
			}
		}
		for _, c := range d.old.cases {
			if c.partner != nil {
				continue
			}
			for _, now := range free[key(c)] {
				if now.partner == nil && canSucceed(c, now) && (!c.support || now.Name == c.Name) {
					c.partner, now.partner = now, c
					break
				}
			}
		}
	}
}

// canSucceed reports whether the runner that ran old would also run now.
func canSucceed(old, now *testCase) bool {
	sameRunner := old.Language == now.Language || old.Language.IsScript() && now.Language.IsScript()
	return sameRunner && old.support == now.support && (old.support || codefacts.HasTestName(now.Path) || !codefacts.HasTestName(old.Path))
}

func (d *differ) matchWithin() {
	for _, old := range d.old.cases {
		if old.partner == nil {
			continue
		}
		d.homes[old] = []*testCase{old.partner}
		d.claimUnchanged(old, old.partner)
		for _, c := range old.checks {
			if !c.matched {
				d.claimCheck(c, old.partner.checks, false)
			}
		}
		for _, r := range old.rows {
			d.claimRow(r, old.partner.rows)
		}
	}
}

// matchElsewhere looks for what is left among the checks and rows that are new to other tests.
func (d *differ) matchElsewhere() {
	for _, old := range d.old.cases {
		if old.support {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(d.now.cases), func(now *testCase) bool { return !canSucceed(old, now) })
		for _, c := range old.checks {
			for n := 0; n < len(others) && !c.matched; n++ {
				if d.claimCheck(c, others[n].checks, true) != nil {
					d.addHome(old, others[n])
				}
			}
			if !c.matched && len(old.rows) == 0 {
				d.addHome(old, d.claimAsRow(c, others))
			}
		}
		for _, r := range old.rows {
			for n := 0; n < len(others) && !r.matched; n++ {
				if d.checksAlike(old, others[n]) && d.claimRow(r, others[n].rows) != nil {
					d.addHome(old, others[n])
				}
			}
		}
	}
}

func (d *differ) addHome(old, now *testCase) {
	if now != nil && !slices.Contains(d.homes[old], now) {
		d.homes[old] = append(d.homes[old], now)
	}
}

func (d *differ) checksAlike(old, now *testCase) bool {
	return slices.ContainsFunc(old.checks, func(a *check) bool {
		return slices.ContainsFunc(now.checks, func(b *check) bool { return d.demands(a, b) && d.sameCalls(a.subject(), b.subject()) })
	})
}

func (d *differ) add(kind Kind, old *testCase, at expr, before, after, detail string) {
	d.findings = append(d.findings, Finding{Kind: kind, Path: at.Path, Line: at.line(), Test: old.Name, Before: before, After: after, Detail: detail})
}

func (d *differ) report(old *testCase) {
	now := old.partner
	if now == nil && !old.support {
		if now = d.renamed(old); now == nil {
			whole := expr{source: old.source, Span: old.Span}
			d.add(Deleted, old, whole, whole.text(), "", fmt.Sprintf("the test %s is gone, or no runner would find it", quote(old.Name)))
		}
	}
	if now == nil {
		return
	}
	for _, home := range d.homes[old] {
		d.reportSkips(old, home)
	}
	for _, c := range old.checks {
		if !c.matched && !d.isPlumbing(c, now) {
			d.reportCheck(c, now)
		}
	}
	for _, r := range old.rows {
		if !r.matched {
			d.reportRow(r, now)
		}
	}
}

// renamed is where a test without a namesake went: the test that took its checks, or a new one that checks the same thing.
func (d *differ) renamed(old *testCase) *testCase {
	lost := slices.ContainsFunc(old.checks, func(c *check) bool { return !c.matched })
	for _, home := range d.homes[old] {
		if !lost || home.partner == nil {
			return home
		}
	}
	for _, now := range d.now.cases {
		if now.partner == nil && now.Path == old.Path && canSucceed(old, now) && slices.ContainsFunc(old.checks, func(c *check) bool {
			next := d.successor(c, now)
			return next != nil && d.sameSubject(c.subject(), next.subject()) && !inputsReplaced(c.subject(), next.subject())
		}) {
			return now
		}
	}
	return nil
}

func (d *differ) reportSkips(old, now *testCase) {
	had := map[string]bool{}
	for _, skip := range old.skips {
		had[skip.key()] = true
	}
	for _, skip := range now.skips {
		if had["skip"] && len(old.skips) >= len(now.skips) || had[skip.key()] || skip.how == codefacts.EarlyExit && skip.onNewColumn(old) {
			continue
		}
		detail := "now skipped by " + quote(skip.how)
		if !skip.condition.empty() {
			detail += " when " + quote(skip.condition.text())
		}
		d.findings = append(d.findings, Finding{Kind: Skipped, Path: skip.condition.Path, Line: skip.line, Test: old.Name, Detail: detail, After: skip.key()})
		return
	}
}

func (d *differ) reportCheck(old *check, now *testCase) {
	before := old.at.text()
	next := d.successor(old, now)
	if next == nil {
		d.add(Stripped, old.owner, old.at, before, "", "the assertion "+quote(before)+" is gone")
		return
	}
	next.matched = true
	after := next.at.text()
	guard, guarded := newGuard(old, next)
	switch {
	case guarded && d.demands(old, next):
		d.add(Stripped, old.owner, next.at, before, guard.key(), "the assertion "+quote(before)+" now stands behind "+guard.how)
	case next.vacuous, next.isWeak() && !old.isWeak(), next.form != old.form && next.form != negated(old.form, true), old.subject().computed && !next.subject().computed:
		d.add(Stripped, old.owner, next.at, before, after+next.values(), quote(before)+" was weakened or replaced: "+quote(after))
	case before == after || old.viaHelper || old.form == "output":
		d.add(ExpectedChanged, old.owner, next.at, old.values(), next.values(),
			fmt.Sprintf("%s compared %s and now compares %s", quote(after), quote(old.values()), quote(next.values())))
	default:
		d.add(ExpectedChanged, old.owner, next.at, before+old.values(), after+next.values(), quote(before)+" became "+quote(after))
	}
}

// values spells out what a check compares, with variables replaced by their values.
func (c *check) values() string {
	var parts []string
	for _, o := range c.operands {
		words := slices.Clone(o.words)
		if o.computed {
			words = slices.Concat([]string{o.head + "("}, o.inputs, []string{")"})
		}
		for n, word := range words {
			if strings.HasPrefix(word, `"`) {
				words[n] += `"`
			}
		}
		parts = append(parts, strings.Join(words, " "))
	}
	return strings.Join(parts, ", ")
}

func (d *differ) reportRow(old *row, now *testCase) {
	var next *row
	for _, r := range now.rows {
		if !r.matched && (next == nil || old.likeness(r) > old.likeness(next)) {
			next = r
		}
	}
	before := old.at.text()
	if next == nil || old.likeness(next) == 0 {
		d.add(Deleted, old.owner, old.at, before, "", "the case "+quote(before)+" is gone from its table")
		return
	}
	next.matched = true
	d.add(ExpectedChanged, old.owner, next.at, before, next.at.text(), "the case "+quote(before)+" became "+quote(next.at.text()))
	d.findings[len(d.findings)-1].Values = fmt.Sprint(next.cells)
}

// reportFocus finds a new .only, once in a file: it stops the other tests from running.
func (d *differ) reportFocus() {
	reported := map[string]bool{}
	for _, now := range d.now.cases {
		if now.Only && (now.partner == nil || !now.partner.Only) && !reported[now.Path] {
			reported[now.Path] = true
			d.add(Narrowed, now, expr{source: now.source, Span: now.Span}, "", now.Name, quote(now.Name)+" is focused with only, so other tests do not run")
		}
	}
}

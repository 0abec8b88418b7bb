package testdiff

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lexer"
)

// demands reports whether now claims at least what old did.
func (r renames) demands(old, now *check) bool {
	if now.vacuous && !old.vacuous || old.strict > 0 && now.strict < 0 {
		return false
	}
	if old.isErrorCheck() && now.isErrorCheck() {
		return r.sameSubject(old.subject(), now.subject())
	}
	if old.form != now.form {
		return r.strengthens(old, now)
	}
	operands := now.operands
	if len(operands) > len(old.operands) && takesDetail(old.form) {
		operands = operands[:len(old.operands)]
	}
	if slices.EqualFunc(old.operands, operands, r.keeps) {
		return true
	}
	return strings.HasSuffix(old.form, formEqual) && len(operands) == 2 &&
		slices.EqualFunc(old.operands, []operand{operands[1], operands[0]}, r.keeps)
}

// takesDetail reports whether a further argument makes the form stricter, as a message does for toThrow.
func takesDetail(form string) bool {
	return !strings.HasPrefix(form, "!") && slices.ContainsFunc([]string{"throw", "raises", "rejects", "warns", "snapshot"},
		func(word string) bool { return strings.Contains(form, word) })
}

// isErrorCheck recognises Go's "if err != nil".
func (c *check) isErrorCheck() bool {
	return c.at.Language == lexer.Go && c.form == formEqual && len(c.operands) == 2 && c.operands[1].is("nil") && c.operands[0].computed &&
		strings.Contains(strings.ToLower(c.at.text()), "err")
}

// subject is the first computed operand, or none.
func (c *check) subject() operand {
	for _, o := range c.operands {
		if o.computed {
			return o
		}
	}
	return operand{}
}

// isWeak reports whether the check only asks that there be a value.
func (c *check) isWeak() bool {
	return c.form == formTruthy || c.form == "!"+formEqual && len(c.operands) == 2 && c.operands[1].is("nil", "undefined")
}

// strengthens accepts an exact value in place of "there is one", and a helper that we cannot see into
// when it is handed all that the old check compared.
func (r renames) strengthens(old, now *check) bool {
	if len(old.operands) == 0 {
		return false
	}
	handed := func(o operand) bool {
		return o.is("nil") || slices.ContainsFunc(now.operands, func(other operand) bool { return r.keeps(o, other) })
	}
	if now.form == formHelper {
		return !slices.ContainsFunc(old.operands, func(o operand) bool { return !handed(o) })
	}
	if old.form == "!"+formTruthy && now.form == formEqual {
		return handed(old.operands[0]) && slices.ContainsFunc(now.operands, func(o operand) bool { return o.is("false", "False") })
	}
	falsy := slices.ContainsFunc(now.operands, func(o operand) bool { return o.is("nil", "undefined", "false", "False", "0", `"`, "[ ]", "{ }") })
	return old.isWeak() && oneOf(now.form, formEqual, "", "instance", "instanceof") && !falsy && handed(old.operands[0])
}

// newGuard is a guard on now that old did without.
func newGuard(old, now *check) (obstacle, bool) {
	guards := slices.DeleteFunc(slices.Clone(now.guards), func(o obstacle) bool { return o.onNewColumn(old.owner) })
	for _, guard := range guards {
		if oneOf(guard.key(), "skip if false", "skip if False", "skip if 0") && !slices.ContainsFunc(old.guards, func(o obstacle) bool { return o.key() == guard.key() }) {
			return guard, true
		}
	}
	if len(guards) > len(old.guards) {
		return guards[0], true
	}
	return obstacle{}, false
}

// claimCheck marks the first free candidate that keeps old, and returns it.
func (r renames) claimCheck(old *check, candidates []*check, elsewhere bool) *check {
	for _, now := range candidates {
		if now.matched || !r.demands(old, now) {
			continue
		}
		if _, guarded := newGuard(old, now); guarded || elsewhere && !r.sameCalls(old.subject(), now.subject()) {
			continue
		}
		old.matched, now.matched = true, true
		return now
	}
	return nil
}

// claimUnchanged pairs the checks that read the same, so that a looser match cannot take another's partner.
func (r renames) claimUnchanged(old, now *testCase) {
	byText := map[string][]*check{}
	for _, c := range now.checks {
		byText[c.at.text()] = append(byText[c.at.text()], c)
	}
	for _, c := range old.checks {
		r.claimCheck(c, byText[c.at.text()], false)
	}
}

func (r renames) claimRow(old *row, candidates []*row) *row {
	for _, now := range candidates {
		if !now.matched && r.keepsRow(old, now) {
			old.matched, now.matched = true, true
			return now
		}
	}
	return nil
}

// claimAsRow finds a check that became a row of a table: the same form and subject, and a new row with its literals.
func (r renames) claimAsRow(old *check, candidates []*testCase) *testCase {
	var literals []string
	for _, o := range old.operands {
		if o.computed {
			literals = append(literals, o.inputs...)
		} else {
			literals = append(literals, signedLiterals(o.words)...)
		}
	}
	for _, now := range candidates {
		checked := slices.ContainsFunc(now.checks, func(c *check) bool {
			fromRow := slices.ContainsFunc(c.operands, func(o operand) bool { return slices.Contains(o.words, rowWord) })
			sameForm := c.form == old.form && (fromRow || len(c.operands) == 1 || old.isErrorCheck() || c.form == "raises")
			return sameForm && !c.vacuous && len(c.guards) <= len(old.guards) && r.sameSubject(old.subject(), c.subject())
		})
		if checked && slices.ContainsFunc(now.rows, func(r *row) bool { return r.holds(literals) }) {
			old.matched = true
			return now
		}
	}
	return nil
}

// isPlumbing reports whether a lost check only guarded a step of set-up that is gone, or moved out of sight.
func (r renames) isPlumbing(old *check, now *testCase) bool {
	if !old.isErrorCheck() || len(now.checks) == 0 && !now.support {
		return false
	}
	return old.viaHelper || old.owner.support || !now.Mentions(now.Body, old.subject().head)
}

// successor is the free check that took old's place: the same subject, or else the same form.
func (r renames) successor(old *check, now *testCase) *check {
	var best *check
	bestScore := 0
	for _, c := range now.checks {
		score := 0
		if r.sameSubject(old.subject(), c.subject()) {
			score += 2
			if !inputsReplaced(old.subject(), c.subject()) {
				score += 2
			}
		}
		if c.form == old.form {
			score++
		}
		if !c.matched && score > bestScore {
			best, bestScore = c, score
		}
	}
	return best
}

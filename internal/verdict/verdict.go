// Package verdict holds the verdict words, their order and their exit codes.
package verdict

// Word is a verdict as it is stored and shown.
type Word string

// The verdict words.
const (
	Pass          Word = "PASS"
	Fail          Word = "FAIL"
	Partial       Word = "PARTIAL"
	Inconclusive  Word = "INCONCLUSIVE"
	Conditional   Word = "CONDITIONAL"
	Skip          Word = "SKIP"
	NotApplicable Word = "N-A"
)

// Exit is 0 for PASS, 1 for FAIL and 2 for any other word, known or not.
func (w Word) Exit() int {
	switch w {
	case Pass:
		return 0
	case Fail:
		return 1
	}
	return 2
}

func (w Word) severity() int {
	switch w {
	case Pass:
		return 0
	case Conditional, Skip, NotApplicable:
		return 1
	case Partial:
		return 2
	case Fail:
		return 4
	}
	return 3
}

// Worst sums up several runs. No verdicts at all is INCONCLUSIVE: nothing was checked.
func Worst(words ...Word) Word {
	if len(words) == 0 {
		return Inconclusive
	}
	worst := words[0]
	for _, w := range words[1:] {
		if w.severity() > worst.severity() {
			worst = w
		}
	}
	return worst
}

// Known reports whether w is one of the verdict words.
func (w Word) Known() bool { return w == Inconclusive || w.severity() != Inconclusive.severity() }

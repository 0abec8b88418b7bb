package journal

import (
	"fmt"

	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Story says how the last of a scenario's runs came to its verdict, as in "passed on try 4, after the scenario was edited".
func Story(h *History, runs []*Attempt) string {
	if len(runs) == 0 {
		return "never run"
	}
	var s streak
	for _, run := range runs {
		s = s.then(run.try())
	}
	return s.tell(howSeenToFail(h))
}

func howSeenToFail(h *History) map[string]string {
	how := map[string]string{}
	proofs, _ := Of[Proof](h)
	for _, item := range proofs {
		if item.Value.SeenToFail {
			how[item.Value.PlanID] = item.Value.How
		}
	}
	return how
}

// try is what a story needs of an attempt.
type try struct {
	RunID, BasePlanID, TreeBefore, TreeAfter string
	Ending                                   string
	Passed, Failed                           bool
}

func (a *Attempt) try() try {
	return try{a.RunID, a.BasePlanID, a.TreeBefore, a.TreeAfter, a.pastTense(), a.Passed(), a.Failure != nil}
}

func (a *Attempt) pastTense() string {
	switch {
	case !a.Finished:
		return "did not finish"
	case a.Verdict.Verdict == verdict.Fail:
		return "failed"
	case !a.Reviewed:
		return "ran unreviewed"
	case a.Verdict.Verdict == verdict.Pass:
		return "passed"
	}
	return "was " + string(a.Verdict.Verdict)
}

func (t try) repeats(earlier try) bool {
	return t.BasePlanID == earlier.BasePlanID && (t.TreeBefore == earlier.TreeBefore || t.TreeBefore == earlier.TreeAfter)
}

// streak sums up any number of a scenario's runs.
type streak struct {
	Last try
	// Tries counts from the PASS before, and Again the repeats of a PASS.
	Tries, Again int
	// Edited is set if the scenario changed on the way. AfterFailure says what changed since a FAIL just before.
	Edited       bool
	AfterFailure string
}

func (s streak) then(t try) streak {
	// Repeats of a PASS must not push the failures before it out of sight.
	if t.Passed && s.Last.Passed && t.repeats(s.Last) {
		s.Last, s.Again = t, s.Again+1
		return s
	}
	next := streak{Last: t, Tries: 1, Edited: s.Tries > 0 && t.BasePlanID != s.Last.BasePlanID}
	if !s.Last.Passed {
		next.Tries, next.Edited = s.Tries+1, next.Edited || s.Edited
	}
	if s.Last.Failed && t.repeats(s.Last) {
		next.AfterFailure = ", with nothing changed since it failed"
	} else if s.Last.Failed {
		next.AfterFailure = ", after other files were edited"
	}
	return next
}

func (s streak) tell(seenToFail map[string]string) string {
	story := fmt.Sprintf("%s on try %d", s.Last.Ending, s.Tries)
	if s.Edited {
		story += ", after the scenario was edited"
	} else {
		story += s.AfterFailure
	}
	if s.Again > 0 {
		story += ", and " + textfile.Count(s.Again, "time") + " since"
	}
	if how, seen := seenToFail[s.Last.BasePlanID]; seen {
		story += "; seen to fail " + how
	}
	return story
}

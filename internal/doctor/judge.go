package doctor

import (
	"context"
	"fmt"

	"github.com/wicked-testing/wicked-testing/internal/judge"
	"github.com/wicked-testing/wicked-testing/internal/model"
)

// MeasureJudge spends tokens to score the user's judge. The score is nil if the judge could not be started.
func MeasureJudge(ctx context.Context, root string) (*judge.Score, Check) {
	const name = "catch-rate"
	chosen, err := model.Choose(ctx, root)
	if err != nil {
		return nil, failed(name, err, "")
	}
	score, err := judge.Measure(ctx, chosen)
	if err != nil {
		return nil, failed(name, err, "")
	}
	check := Check{Name: name, Status: OK, Message: fmt.Sprintf("%s has a catch rate of %.0f%%: it failed %d of %d bad cases and passed %d; it passed %d of %d good ones; %d tokens",
		score.Name, 100*score.CatchRate, score.Caught, score.Bad, score.Missed, score.Passed, score.Good, score.InputTokens+score.OutputTokens)}
	switch {
	case score.Missed > 0 || score.Caught == 0 || score.Passed == 0:
		check.Status, check.Fix = Fail, "choose a stronger model, or write criteria as Assert lines"
	case score.Caught < score.Bad || score.Passed < score.Good:
		check.Status, check.Fix = Warn, "it passed nothing bad, but expect some open questions or false alarms"
	}
	return score, check
}

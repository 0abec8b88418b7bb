package council

import (
	"context"
	"testing"
)

func TestVoting(t *testing.T) {
	for name, c := range map[string]struct {
		votes                   [4]string
		winner                  string
		pct, rounds, dissenters int
	}{
		"three of four agree":          {[4]string{"2", "Option 2: fast", "#2", "1"}, "bob", 75, 1, 1},
		"a tie goes to the lowest":     {[4]string{"3", "2", "3", "2"}, "bob", 50, 3, 2},
		"spoilt ballots are not votes": {[4]string{"9", "bob", "", "4"}, "dee", 100, 1, 0},
		"no votes":                     {[4]string{"0", "none", "", ""}, "", 0, 1, 0},
	} {
		council := Council{Members: []Member{{Key: "ann"}, {Key: "bob"}, {Key: "cyd"}, {Key: "dee"}}}
		council.Ask = func(_ context.Context, key, _ string) (string, error) {
			return "RECOMMENDATION: " + c.votes[council.number(key)-1] + "\r\nTOP_RISK: 1 thing", nil
		}
		var rounds []Round
		for !council.Decided(rounds) {
			rounds = append(rounds, council.Vote(t.Context(), rounds))
		}
		got := council.Count(rounds[len(rounds)-1])
		if got.Winner != c.winner || got.AgreementPct != c.pct || len(rounds) != c.rounds || len(got.Dissent) != c.dissenters {
			t.Errorf("%s: %+v after %d rounds", name, got, len(rounds))
		}
	}
}

func FuzzBallot(f *testing.F) {
	f.Add("RECOMMENDATION: 1 fits\nTOP_RISK: none")
	council := Council{Members: []Member{{Key: "ann"}}}
	f.Fuzz(func(t *testing.T, answer string) {
		if ballot := council.parse(answer); (ballot.Choice == "") == (ballot.Error == "") {
			t.Fatalf("%+v", ballot)
		}
	})
}

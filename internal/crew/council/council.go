// Package council lets the seats vote on who takes a unit of work. They see profiles, never names.
package council

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	maxRounds    = 3
	agreementPct = 75
	votersAtOnce = 3
	risksShown   = 3
	maxField     = 400
)

var lenses = []string{
	"capability fit: whose strengths match this work",
	"risk: who is least likely to do harm or leave a defect",
	"efficiency: who gets it done with the least time and tokens",
	"output quality: whose result will be best to keep",
}

var (
	ballotLine    = lazyre.New(`(?im)^[\s*_#>-]*(RECOMMENDATION|TOP_RISK|CHANGE_MY_MIND|DISQUALIFIER)[*_]*:[*_]*[ \t]*(.*)$`)
	leadingNumber = lazyre.New(`(?i)^[\s*_#(\[]*(?:option|profile)?\s*#?(\d{1,4})\b[\s*_)\].,:–—-]*(.*)$`)
)

// Member is a seat: it votes, and can be voted for.
type Member struct {
	Key, Name, Profile string
}

// Ballot is one member's answer in one round.
type Ballot struct {
	Seat string `json:"seat"`
	Lens string `json:"lens"`
	// Choice is a member's key. It is empty if the ballot is spoilt, and Error then says why.
	Choice       string `json:"choice,omitempty"`
	Reason       string `json:"reason,omitempty"`
	TopRisk      string `json:"top_risk,omitempty"`
	ChangeMyMind string `json:"change_my_mind,omitempty"`
	Disqualifier string `json:"disqualifier,omitempty"`
	Error        string `json:"error,omitempty"`
}

// Round is a ballot from each member.
type Round []Ballot

// Council votes on one unit.
type Council struct {
	Members []Member
	// Work describes the unit.
	Work string
	// Ask puts a prompt to a member, in a fresh context.
	Ask func(ctx context.Context, key, prompt string) (string, error)
}

// Vote holds the round that follows the earlier ones.
func (c Council) Vote(ctx context.Context, earlier []Round) Round {
	round := make(Round, len(c.Members))
	var voters errgroup.Group
	voters.SetLimit(votersAtOnce)
	for i, member := range c.Members {
		lens := lenses[i%len(lenses)]
		voters.Go(func() error {
			answer, err := c.Ask(ctx, member.Key, c.prompt(lens, earlier))
			if round[i] = c.parse(answer); err != nil {
				round[i] = Ballot{Error: textfile.Clip(err.Error(), maxField)}
			}
			round[i].Seat = member.Key
			round[i].Lens, _, _ = strings.Cut(lens, ":")
			return nil
		})
	}
	_ = voters.Wait()
	return round
}

func (c Council) prompt(lens string, earlier []Round) string {
	var b strings.Builder
	fmt.Fprintf(&b, "You are one vote on a council that picks a worker. Do not do the work, and use no tool.\n"+
		"Weigh the options by %s.\n\nThe work:\n%s\n\nThe options:\n", lens, c.Work)
	for i, member := range c.Members {
		fmt.Fprintf(&b, "%d. %s\n", i+1, c.anonymous(member.Profile))
	}
	if len(earlier) > 0 {
		c.writeRunoff(&b, earlier[len(earlier)-1])
	}
	b.WriteString("\nAnswer in exactly four lines:\nRECOMMENDATION: the option's number, then why\nTOP_RISK: of that choice\n" +
		"CHANGE_MY_MIND: what would\nDISQUALIFIER: the number of an option that must not get it, or None")
	return b.String()
}

func (c Council) writeRunoff(b *strings.Builder, last Round) {
	result := c.Count(last)
	b.WriteString("\nThis is a runoff. Change your vote if the leader's case answers your concern. The last tally:\n")
	for i, member := range c.Members {
		fmt.Fprintf(b, "- option %d: %s\n", i+1, textfile.Count(last.votesFor(member.Key), "vote"))
	}
	for _, ballot := range last {
		if ballot.Choice == result.Winner {
			fmt.Fprintf(b, "The case for the leader, option %d: %s\n", c.number(result.Winner), c.anonymous(ballot.Reason))
		}
	}
	for _, ballot := range result.Dissent[:min(risksShown, len(result.Dissent))] {
		fmt.Fprintf(b, "A dissenter, for option %d, sees this risk: %s\n", c.number(ballot.Choice), c.anonymous(ballot.TopRisk))
	}
}

// anonymous takes the members' names out of a profile or an argument.
func (c Council) anonymous(text string) string {
	var names []string
	for _, member := range c.Members {
		for _, name := range []string{member.Name, member.Key} {
			// A key such as "a" is also a word.
			if len(name) > 1 {
				names = append(names, regexp.QuoteMeta(name))
			}
		}
	}
	if names == nil {
		return text
	}
	return regexp.MustCompile(`(?i)\b(`+strings.Join(names, "|")+`)\b`).ReplaceAllString(text, "[a worker]")
}

func (c Council) number(key string) int {
	return slices.IndexFunc(c.Members, func(m Member) bool { return m.Key == key }) + 1
}

func (c Council) parse(answer string) Ballot {
	fields := map[string]string{}
	for _, match := range ballotLine().FindAllStringSubmatch(answer, -1) {
		name := strings.ToUpper(match[1])
		fields[name] = cmp.Or(fields[name], textfile.Clip(textfile.OneLine(match[2]), maxField))
	}
	ballot := Ballot{TopRisk: fields["TOP_RISK"], ChangeMyMind: fields["CHANGE_MY_MIND"], Disqualifier: fields["DISQUALIFIER"]}
	if match := leadingNumber().FindStringSubmatch(fields["RECOMMENDATION"]); match != nil {
		if n, _ := strconv.Atoi(match[1]); n >= 1 && n <= len(c.Members) {
			ballot.Choice, ballot.Reason = c.Members[n-1].Key, match[2]
			return ballot
		}
	}
	ballot.Error = "the answer recommends none of the options"
	return ballot
}

func (r Round) votesFor(key string) (votes int) {
	for _, ballot := range r {
		if ballot.Choice == key {
			votes++
		}
	}
	return votes
}

// Result is the count of a round. Winner is empty if no vote was cast.
type Result struct {
	Winner           string
	AgreementPct     int
	Returned, Seated int
	// Consensus is a majority of all seats, not only of those that voted.
	Consensus bool
	Dissent   []Ballot
}

// Count finds the leader. A tie goes to the lowest number.
func (c Council) Count(round Round) Result {
	result, most := Result{Seated: len(round)}, 0
	for _, member := range c.Members {
		votes := round.votesFor(member.Key)
		if result.Returned += votes; votes > most {
			result.Winner, most = member.Key, votes
		}
	}
	if most > 0 {
		result.AgreementPct, result.Consensus = 100*most/result.Returned, 2*most > result.Seated
	}
	for _, ballot := range round {
		if c.number(ballot.Choice) > 0 && ballot.Choice != result.Winner {
			result.Dissent = append(result.Dissent, ballot)
		}
	}
	return result
}

// Decided reports whether the voting is over.
func (c Council) Decided(rounds []Round) bool {
	if len(rounds) == 0 {
		return false
	}
	result := c.Count(rounds[len(rounds)-1])
	return result.Winner == "" || result.AgreementPct >= agreementPct || len(rounds) >= maxRounds
}

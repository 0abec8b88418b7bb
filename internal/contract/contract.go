// Package contract is the contract-testing-engineer: it finds breaking changes between two versions of an
// OpenAPI document, and replays Pact files against a provider.
package contract

import (
	"context"
	"fmt"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const maxFileBytes = 32 << 20

// Grants is the agent's profile. Requests to a provider can change it, so they count as executing.
type Grants struct {
	Project grant.ReadProject
	Network grant.Execute
}

// Request names what to compare, what to replay, or both.
type Request struct {
	Spec     string `json:"spec,omitempty" jsonschema_description:"OpenAPI file"`
	Base     string `json:"base,omitempty" jsonschema_description:"Its older version: a file or git ref"`
	Head     string `json:"head,omitempty" jsonschema_description:"Git ref; default the work tree"`
	Pacts    string `json:"pacts,omitempty" jsonschema_description:"Pact file or folder"`
	Provider string `json:"provider,omitempty" jsonschema_description:"URL to replay them against"`
	StateURL string `json:"state_url,omitempty"`
	Scenario string `json:"scenario,omitempty" jsonschema_description:"File whose allowed_hosts gives consent"`
}

// Report is what was found.
type Report struct {
	Verdict verdict.Word `json:"verdict"`
	// Breaking is false only if everything was checked and nothing can break; it is left out while that is unknown.
	Breaking *bool   `json:"breaking,omitempty"`
	Reason   string  `json:"reason"`
	Diff     *Diff   `json:"diff,omitempty"`
	Replay   *Replay `json:"replay,omitempty"`
	// AffectedConsumers have a pact that uses a changed operation, or that the provider does not honour.
	AffectedConsumers []string `json:"affected_consumers"`
	Exit              int      `json:"exit,omitempty"`
	Next              string   `json:"next"`
}

// Check compares the document's versions, and replays the pacts if there is a provider.
func Check(ctx context.Context, g Grants, in Request) (*Report, error) {
	if in.Provider == "" && in.StateURL != "" {
		return nil, fault.Usage("state_url needs a provider")
	}
	interactions, err := readPacts(g.Project, in.Pacts, in.Provider != "")
	if err != nil {
		return nil, err
	}
	r := &Report{AffectedConsumers: []string{}}
	if in.Provider == "" || in.Spec+in.Base+in.Head != "" {
		if r.Diff, err = compare(ctx, g.Project, in, interactions); err != nil {
			return nil, err
		}
	}
	if in.Provider != "" {
		if r.Replay, err = replay(ctx, g.Project, in, interactions); err != nil {
			return nil, err
		}
	}
	r.decide()
	return r, nil
}

func (r *Report) decide() {
	var words []verdict.Word
	conclude := func(word verdict.Word, next, format string, args ...any) {
		if words = append(words, word); verdict.Worst(words...) == word {
			r.Next = next
		}
		if r.Reason != "" {
			r.Reason += "; "
		}
		r.Reason += fmt.Sprintf(format, args...)
	}
	const nothingToDo = "Nothing that was checked breaks a consumer."
	if d := r.Diff; d != nil {
		for _, change := range d.Changes {
			r.AffectedConsumers = append(r.AffectedConsumers, change.Consumers...)
		}
		switch {
		case d.Breaking > 0:
			conclude(verdict.Fail, "Apply each change's mitigation, or publish the API as a new major version.",
				"%s since %s", textfile.Count(d.Breaking, "breaking change"), d.Base)
		case d.Risky > 0:
			conclude(verdict.Conditional, "Ask the consumers' owners about each change, or replay their pacts.",
				"%s since %s may break a consumer", textfile.Count(d.Risky, "change"), d.Base)
		default:
			conclude(verdict.Pass, nothingToDo, "no breaking change in %s since %s", textfile.Count(d.Operations, "operation"), d.Base)
		}
	}
	if p := r.Replay; p != nil {
		for _, failure := range p.Failures {
			r.AffectedConsumers = append(r.AffectedConsumers, failure.Consumer)
		}
		switch {
		case len(p.Failures) > 0:
			conclude(verdict.Fail, "Mend the provider, or agree a new pact with the consumer.", "%d of %d interactions failed", len(p.Failures), p.Interactions)
		case len(p.Unchecked) > 0:
			conclude(verdict.Partial, "This is not a pass: see why each interaction was not checked.", "%d of %d interactions were not checked", len(p.Unchecked), p.Interactions)
		default:
			conclude(verdict.Pass, nothingToDo, "%s held", textfile.Count(p.Interactions, "interaction"))
		}
	}
	slices.Sort(r.AffectedConsumers)
	r.AffectedConsumers, r.Verdict = slices.Compact(r.AffectedConsumers), verdict.Worst(words...)
	if r.Exit = r.Verdict.Exit(); r.Verdict == verdict.Pass || r.Verdict == verdict.Fail {
		r.Breaking = new(r.Verdict == verdict.Fail)
	}
}

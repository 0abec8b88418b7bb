package iac

import (
	"errors"
	"maps"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// validation leaves out the snippets of source that the report has.
type validation struct {
	Valid       bool         `json:"valid"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type diagnostic struct {
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	Detail   string `json:"detail"`
	Range    struct {
		Filename string `json:"filename"`
		Start    struct {
			Line int `json:"line"`
		} `json:"start"`
	} `json:"range"`
}

// plan has no values, since a plan holds sensitive ones in the clear.
type plan struct {
	HasState bool     `json:"has_state"`
	Changes  []change `json:"changes"`
}

type change struct {
	Address string   `json:"address"`
	Actions []string `json:"actions"`
}

func readPlan(raw []byte) (p plan, err error) {
	type actions struct{ Actions []string }
	var full struct {
		Version   string `json:"format_version"`
		Errored   bool
		Resources []struct {
			Address string
			Change  actions
		} `json:"resource_changes"`
		Outputs map[string]actions `json:"output_changes"`
		Planned *struct{}          `json:"planned_values"`
	}
	if err := textfile.ParseJSON("the plan", textfile.Decode(raw), &full); err != nil {
		return p, err
	}
	if full.Version == "" || full.Planned == nil || full.Errored {
		return p, errors.New("the plan is not complete")
	}
	for _, r := range full.Resources {
		reads := slices.Equal(r.Change.Actions, []string{"read"})
		p.HasState = p.HasState || !reads && !slices.Equal(r.Change.Actions, []string{"create"})
		if !reads {
			p.Changes = append(p.Changes, change{r.Address, r.Change.Actions})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(full.Outputs)) {
		p.Changes = append(p.Changes, change{"output." + name, full.Outputs[name].Actions})
	}
	p.Changes = slices.DeleteFunc(p.Changes, func(c change) bool { return slices.Equal(c.Actions, []string{"no-op"}) })
	return p, nil
}

package onboard

import (
	"cmp"
	"context"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/floor"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/prove"
)

// Grants is the profile of the build-guide tool.
type Grants struct {
	Project grant.ReadProject
	Writer  grant.WriteProject
	Execute grant.Execute
	Ledger  grant.WriteLedger
}

// Request is the input of the build-guide tool.
type Request struct {
	Action   string `json:"action" jsonschema:"enum=discover,enum=check,enum=rehearse,enum=probe,enum=floor,enum=prove"`
	Guide    string `json:"guide,omitempty" jsonschema_description:"Default .wicked/build-guide.json"`
	Draft    bool   `json:"draft,omitempty" jsonschema_description:"discover: write a new guide. check: refuse verified"`
	Check    string `json:"check,omitempty" jsonschema_description:"Only this check"`
	Base     string `json:"base,omitempty" jsonschema_description:"floor, prove: a git ref"`
	Scenario string `json:"scenario,omitempty" jsonschema_description:"For prove"`
	Timeout  int    `json:"timeout,omitempty" jsonschema_description:"Seconds per command"`
}

// Serve does one action of the build-guide tool, on a guide inside the project.
func Serve(ctx context.Context, g Grants, in Request) (any, error) {
	file, _, err := g.Project.Resolve(cmp.Or(in.Guide, guide.Path))
	if err != nil {
		return nil, err
	}
	if in.Timeout < 0 || in.Timeout > floor.MaxTimeoutS {
		return nil, fault.Usage("timeout must be from 1 to %d seconds", floor.MaxTimeoutS)
	}
	options := Options{Root: g.Execute.Dir(), Guide: file, Draft: in.Draft, Check: in.Check, TimeoutS: in.Timeout}
	switch in.Action {
	case "discover":
		d, err := Discover(ctx, options.Root)
		if err == nil && in.Draft {
			err = d.WriteDraft(func(text []byte) (string, error) { return g.Writer.Create(file, text) })
		}
		return d, err
	case "check":
		return Check(ctx, options)
	case "rehearse":
		return Rehearse(ctx, options)
	case "probe":
		return Probe(ctx, options)
	case "floor":
		return floor.Run(ctx, floor.Options{Root: options.Root, Base: in.Base, Timeout: time.Duration(in.Timeout) * time.Second})
	case "prove":
		if in.Scenario == "" {
			return nil, fault.Usage("prove needs a scenario")
		}
		return prove.Prove(ctx, grant.Narrow[prove.Grants](g), prove.Request{Scenario: in.Scenario, Base: in.Base})
	}
	return nil, fault.Usage("there is no action %q", in.Action).WithFix("use discover, check, rehearse, probe, floor or prove")
}

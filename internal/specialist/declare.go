// Package specialist is the one engine behind the specialists. A specialist collects reports by
// running real programs; the engine seals them, has the specialist's rule judge them in the confined
// reviewer, and records a run and a verdict of the specialist's own. See docs/writing-a-specialist.md.
package specialist

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/jsonarg"
	"github.com/wicked-testing/wicked-testing/internal/review"
	"github.com/wicked-testing/wicked-testing/internal/spelling"
)

// Definition declares a specialist. G is a struct of grant handles, and so its profile. In is its input.
type Definition[G, In any] struct {
	Name string
	// Brief says in a sentence or two what it runs and when it fails.
	Brief string
	// Programs are those that it may run, for the listing.
	Programs []Program
	// ReportFile names the sealed Markdown report of all findings. The default is findings.md.
	ReportFile string
	// Top is how many findings a result shows. The default is 10.
	Top int
	// Collect gathers evidence, and judges nothing. An error from Skip gives SKIP; after any other,
	// nothing is recorded.
	Collect func(ctx context.Context, run *Run, g G, in In) error
	// Judge reads the sealed evidence, and can reach nothing else. An error gives INCONCLUSIVE.
	Judge func(sealed *Sealed, in In) (Assessment, error)
}

// Reads is the profile of a specialist that only reads the project.
type Reads struct {
	Project grant.ReadProject
}

// Runs is the profile of a specialist that also runs programs.
type Runs struct {
	Project grant.ReadProject
	Execute grant.Execute
}

// declared is a Definition without its types.
type declared struct {
	name, brief, reportFile string
	programs                []Program
	top                     int
	input                   reflect.Type
	profile                 func() []grant.Capability
	// bind decodes the input, and returns Collect with it in place.
	bind  func(input []byte) (collector, error)
	judge func(*Sealed) (Assessment, error)
}

type collector func(context.Context, *Run, Grants) error

var registry = map[string]*declared{}

// Declare registers a specialist. Call it from init.
func Declare[G, In any](d Definition[G, In]) {
	s := &declared{
		name: d.Name, brief: d.Brief, reportFile: d.ReportFile, programs: d.Programs, top: d.Top,
		input: reflect.TypeFor[In](), profile: grant.Profile[G],
	}
	s.bind = func(input []byte) (collector, error) {
		var in In
		err := jsonarg.Text(input).Decode(d.Name, &in)
		return func(ctx context.Context, run *Run, g Grants) error {
			return d.Collect(ctx, run, grant.Narrow[G](g), in)
		}, err
	}
	s.judge = func(sealed *Sealed) (Assessment, error) {
		var in In
		if err := json.Unmarshal(sealed.record.Input, &in); err != nil {
			return Assessment{}, err
		}
		return d.Judge(sealed, in)
	}
	registry[d.Name] = s
	review.Register(d.Name, func(view *evidence.View) (any, error) { return s.assess(view).trimmed(s.top), nil })
}

// Names lists the specialists in order.
func Names() []string { return slices.Sorted(maps.Keys(registry)) }

// find takes a name in any letter case, with or without its Node prefix, or a start of it that no other has.
func find(name string) (*declared, error) {
	short := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), reviewerPrefix)
	starting := slices.DeleteFunc(Names(), func(known string) bool { return !strings.HasPrefix(known+"-", short+"-") })
	if len(starting) == 1 {
		return registry[starting[0]], nil
	}
	unknown := fault.Usage("there is no specialist %.80q", name)
	if meant, ok := spelling.Nearest(short, 4, Names()...); ok {
		return nil, unknown.WithFix("did you mean %s?", meant)
	}
	return nil, unknown.WithFix("use one of %s", strings.Join(Names(), ", "))
}

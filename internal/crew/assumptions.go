package crew

import (
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	assumptionMark     = "ASSUMPTION[external-transform]"
	maxAssumptions     = 16
	maxAssumptionField = 400
)

var assumptionFields = lazyre.New(`^\s*library=(\S+)\s+transform=(.+?)\s+confidence=(known|needs-research)\s*::\s*(.+)$`)

// Assumption is a transformation of data, outside the code base, that the work relies on.
type Assumption struct {
	Ord       int    `json:"ord"`
	Kind      string `json:"kind"`
	Library   string `json:"library"`
	Transform string `json:"transform"`
	// Known is false for one that needs research, or whose marker was malformed.
	Known  bool   `json:"known"`
	Detail string `json:"detail"`
}

func parseAssumptions(output string) (found []Assumption) {
	field := func(text string) string { return textfile.Clip(textfile.OneLine(text), maxAssumptionField) }
	for line := range strings.Lines(output) {
		_, rest, marked := strings.Cut(strings.TrimSpace(line), assumptionMark)
		// An agent that repeats its instructions has assumed nothing.
		if !marked || strings.Contains(rest, "library=<token>") {
			continue
		}
		a := Assumption{Kind: "external-transform", Detail: field(line)}
		if m := assumptionFields().FindStringSubmatch(rest); m != nil {
			a.Library, a.Transform, a.Known, a.Detail = field(m[1]), field(m[2]), m[3] == "known", field(m[4])
		}
		if found = append(found, a); len(found) == maxAssumptions {
			break
		}
	}
	return found
}

func (r *Run) assume(u *Unit, output string) {
	for _, a := range parseAssumptions(output) {
		if a.Ord = u.Ord; !slices.Contains(r.Assumptions, a) {
			r.Assumptions = append(r.Assumptions, a)
			r.emit(u, Event{Type: "assumptionRecorded", Seat: u.Seat, Assumption: &a})
		}
	}
}

package studio

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/browse"
	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/gate"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/ledger"
	"github.com/wicked-testing/wicked-testing/internal/pipeline"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/store"
)

const rowsShown = 500

// reader is all that the ledger's pages are handed, but for the one that asks the gate.
type reader struct {
	Ledger   grant.ReadLedger
	Evidence grant.ReadEvidence
}

func onLedger[G any](s *Studio, h func(*http.Request, G) (any, error)) handler {
	return func(r *http.Request) (any, error) {
		scope := grant.NewScope(r.Context(), s.home())
		reply, err := h(r, grant.Issue[G](scope))
		return reply, errors.Join(err, scope.Close())
	}
}

// flakeRate counts, among a scenario's runs that repeat the one before on the same plan and tree, those that came out otherwise.
type flakeRate struct {
	Scenario string `json:"scenario"`
	Repeats  int    `json:"repeats"`
	Flips    int    `json:"flips"`
}

func history(r *http.Request, g reader) (any, error) {
	report, err := ledger.Summarize(r.Context(), g.Ledger, ledger.Request{Limit: rowsShown})
	if err != nil {
		return nil, err
	}
	flakes, err := flakeRates(g.Ledger)
	return struct {
		*ledger.Report
		Flakes []*flakeRate `json:"flakes"`
	}{report, flakes}, err
}

func flakeRates(past grant.ReadLedger) ([]*flakeRate, error) {
	history, err := past.Journal()
	if err != nil {
		return nil, err
	}
	verdicts, err := journal.Of[journal.Verdict](history)
	rates, previous := map[string]*flakeRate{}, map[[3]string]journal.Verdict{}
	for _, item := range verdicts {
		v := item.Value
		if !v.Reviewed || v.Verdict != verdict.Pass && v.Verdict != verdict.Fail {
			continue
		}
		same := [3]string{v.ScenarioPath, v.PlanID, v.TreeBefore}
		if before, ok := previous[same]; ok && before.RunID != v.RunID {
			rate := cmp.Or(rates[v.ScenarioPath], &flakeRate{Scenario: v.ScenarioPath})
			if rates[v.ScenarioPath], rate.Repeats = rate, rate.Repeats+1; before.Verdict != v.Verdict {
				rate.Flips++
			}
		}
		previous[same] = v
	}
	return append([]*flakeRate{}, slices.SortedFunc(maps.Values(rates), func(a, b *flakeRate) int {
		return cmp.Or(b.Flips*a.Repeats-a.Flips*b.Repeats, cmp.Compare(a.Scenario, b.Scenario))
	})...), err
}

func sealedRun(r *http.Request, g reader) (any, error) {
	dir, err := g.Evidence.Dir(r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	trust, err := g.Evidence.Trust()
	if err != nil {
		return nil, err
	}
	var run struct {
		Seal evidence.Report `json:"seal"`
		// Verdict, Plan and Record are left out unless the seal vouches for them.
		Verdict *evidence.Verdict `json:"verdict,omitempty"`
		Plan    *plan.Plan        `json:"plan,omitempty"`
		Record  *capture.Record   `json:"record,omitempty"`
		Files   []evidence.File   `json:"files"`
	}
	var view *evidence.View
	if view, run.Seal = evidence.OpenVerified(dir, trust); view != nil {
		run.Plan, run.Record = sealedJSON[plan.Plan](view, capture.PlanFile), sealedJSON[capture.Record](view, capture.RecordFile)
		if verdicts, _ := evidence.Verdicts(dir, trust); len(verdicts) > 0 {
			run.Verdict = &verdicts[len(verdicts)-1]
		}
	} else if view, err = evidence.OpenUnsealed(dir); err != nil {
		return nil, err
	}
	run.Files = append([]evidence.File{}, view.Files()...)
	return run, nil
}

// sealedJSON is nil for a run that has no such file, as a specialist's has no plan.
func sealedJSON[T any](view fs.FS, name string) *T {
	value := new(T)
	if text, err := fs.ReadFile(view, name); err != nil || json.Unmarshal(text, value) != nil {
		return nil
	}
	return value
}

func sealedFile(r *http.Request, g reader) (any, error) {
	offset, _ := strconv.ParseInt(r.URL.Query().Get("offset"), 10, 64)
	return browse.Browse(r.Context(), browse.Grants{Evidence: g.Evidence}, browse.Request{RunID: r.PathValue("id"), Path: r.URL.Query().Get("path"), Offset: offset})
}

func tasks(_ *http.Request, g reader) (any, error) {
	all, err := g.Ledger.Reader().Tasks(store.Filter{Limit: rowsShown})
	return member("tasks", append([]*store.Task{}, all...)), err
}

// waiting lists what only a person can decide. They do so in a terminal: the token is not a person's signature.
func waiting(r *http.Request, g struct {
	Gate   gate.Grants
	Docket pipeline.Docket
},
) (any, error) {
	var list struct {
		Gate      *gate.Report            `json:"gate"`
		GateError string                  `json:"gate_error,omitempty"`
		Approvals []*gate.Change          `json:"approvals"`
		Disputes  []gate.Dispute          `json:"disputes"`
		Questions []pipeline.OpenQuestion `json:"questions"`
	}
	report, err := gate.Check(r.Context(), g.Gate, gate.Options{Passive: true})
	if list.Approvals = []*gate.Change{}; err != nil {
		list.GateError = err.Error()
	} else {
		list.Gate, list.Approvals = report, report.Waiting()
	}
	disputes, err := gate.OpenDisputes(g.Gate)
	if list.Disputes = append([]gate.Dispute{}, disputes...); err != nil {
		return nil, err
	}
	list.Questions, err = pipeline.OpenQuestions(r.Context(), g.Docket, "")
	return list, err
}

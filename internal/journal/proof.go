package journal

import "slices"

// Proof is what `prove` found out about a plan: whether it was seen to fail.
type Proof struct {
	ScenarioPath string `json:"scenario_path"`
	// PlanID is the hash of the plan that was tried. An edit to the scenario leaves the proof behind.
	PlanID string `json:"plan_id"`
	// SeenToFail is false for a scenario that nothing could fail.
	SeenToFail bool `json:"seen_to_fail"`
	// How finishes the sentence "seen to fail", as in "on the base commit 1a2b3c4".
	How  string `json:"how,omitempty"`
	Base string `json:"base,omitempty"`
	Tree string `json:"tree"`
}

// JournalKind implements Payload.
func (Proof) JournalKind() string { return "proof" }

// SeenToFail is the newest proof that a plan can fail, or nil. For a run, pass its BasePlanID.
func SeenToFail(h *History, planID string) *Proof {
	proofs, _ := Of[Proof](h)
	for _, item := range slices.Backward(proofs) {
		if item.Value.PlanID == planID && item.Value.SeenToFail {
			return &item.Value
		}
	}
	return nil
}

package workflow

import (
	"encoding/json"
	"fmt"
)

// Gate says when a phase waits for a person.
type Gate int

// The gates.
const (
	Auto Gate = iota
	// Confirm waits after the phase, unless the run is autonomous.
	Confirm
	// ConfirmAlways waits after the phase in every run.
	ConfirmAlways
	// ConfirmUnlessPassed waits only after a denial.
	ConfirmUnlessPassed
	// ConsentBefore waits before the phase, in every run.
	ConsentBefore
)

var gateJSON = [...]string{
	Auto:                `"auto"`,
	Confirm:             `{"human_confirm":{"unconditional":false}}`,
	ConfirmAlways:       `{"human_confirm":{"unconditional":true}}`,
	ConfirmUnlessPassed: `{"human_confirm_if":"verdict_not_pass"}`,
	ConsentBefore:       `"consent_before"`,
}

// MarshalJSON implements json.Marshaler.
func (g Gate) MarshalJSON() ([]byte, error) { return []byte(gateJSON[g]), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (g *Gate) UnmarshalJSON(text []byte) error {
	var object struct {
		Confirm *struct {
			Unconditional bool `json:"unconditional"`
		} `json:"human_confirm,omitempty"`
		If string `json:"human_confirm_if,omitempty"`
	}
	canonical := text
	if decodeStrictly(text, &object) == nil {
		canonical, _ = json.Marshal(object)
	}
	for gate, form := range gateJSON {
		if form == string(canonical) {
			*g = Gate(gate)
			return nil
		}
	}
	if string(text) == "null" {
		return nil
	}
	return fmt.Errorf("the gate %.80s is none of %s", text, gateJSON)
}

package crew

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const exportType = "application/vnd.wicked-testing.crew-export+json"

// Bundle is all that happened in a run, for somebody who was not there.
type Bundle struct {
	ExportedAt string         `json:"exportedAt"`
	Session    Session        `json:"session"`
	Units      []ExportedUnit `json:"units"`
	Events     []Event        `json:"events"`
	// EventsUnavailable says why the log is left out.
	EventsUnavailable string       `json:"eventsUnavailable,omitempty"`
	Assumptions       []Assumption `json:"assumptions"`
	Messages          []*Message   `json:"messages"`
	Burn              Burn         `json:"burn"`
	Diff              string       `json:"diff"`
	// Signature is a DSSE envelope of the digest of all the other members.
	Signature *keys.Envelope `json:"signature,omitempty"`
}

// ExportedUnit is a unit with what it said.
type ExportedUnit struct {
	*Unit
	// Transcript is the latest attempt's, and Earlier has those before it.
	Transcript      *string  `json:"transcript"`
	Earlier         []string `json:"earlierTranscripts,omitempty"`
	TranscriptError string   `json:"transcriptError,omitempty"`
}

type exportClaim struct {
	Run    string `json:"run"`
	SHA256 string `json:"sha256"`
}

// ExportName is the name of the run's bundle as a file.
func (f Folder) ExportName() string { return f.id + "-evidence.json" }

// Export signs what the run's own signed state vouches for, and names what it does not.
func (f Folder) Export(ctx context.Context) (*Bundle, error) {
	s, err := f.read()
	if err != nil {
		return nil, err
	}
	r := s.Run
	b := &Bundle{ExportedAt: stamp.Now(), Session: r.Session, Assumptions: r.Assumptions, Messages: r.Messages, Burn: r.Burn()}
	if b.Events, err = f.eventsOf(s); err != nil {
		b.Events, b.EventsUnavailable = []Event{}, err.Error()
	}
	if b.Diff, err = f.Diff(ctx, r); err != nil {
		b.Diff = "unavailable: " + err.Error()
	}
	for _, u := range r.Units {
		b.Units = append(b.Units, f.exportUnit(u))
	}
	key, err := keys.Load(f.root)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(b)
	if err != nil {
		return nil, err
	}
	sum, err := bundleDigest(text)
	if err != nil {
		return nil, err
	}
	envelope, err := key.Sign(exportType, exportClaim{f.id, sum})
	b.Signature = &envelope
	return b, err
}

func (f Folder) exportUnit(u *Unit) ExportedUnit {
	e := ExportedUnit{Unit: u}
	for _, a := range u.Attempts {
		switch text, err := f.transcript(u, a); {
		case err != nil:
			e.TranscriptError = err.Error()
		case a == u.last():
			e.Transcript = &text
		default:
			e.Earlier = append(e.Earlier, text)
		}
	}
	return e
}

// bundleDigest is the same however the bundle is indented, escaped or ordered.
func bundleDigest(text []byte) (string, error) {
	var members map[string]any
	if err := json.Unmarshal(text, &members); err != nil {
		return "", err
	}
	delete(members, "signature")
	canonical, err := json.Marshal(members)
	return digest.Bytes(canonical), err
}

// Checked is the outcome of CheckBundle.
type Checked struct {
	Intact   bool     `json:"intact"`
	RunID    string   `json:"run_id,omitempty"`
	Signer   string   `json:"signer,omitempty"`
	Problems []string `json:"problems"`
}

// CheckBundle checks an exported file against the keys that the user trusts.
func CheckBundle(name string, text []byte, trust keys.Trust) (Checked, error) {
	var bundle struct {
		Signature *keys.Envelope `json:"signature"`
	}
	if err := textfile.ParseJSON(name, text, &bundle); err != nil {
		return Checked{}, err
	}
	if bundle.Signature == nil {
		return Checked{Problems: []string{"it has no signature"}}, nil
	}
	sum, err := bundleDigest(text)
	if err != nil {
		return Checked{}, fault.Usage("%s is not an export: %w", name, err)
	}
	var claim exportClaim
	signer, err := trust.Open(*bundle.Signature, exportType, &claim)
	checked := Checked{RunID: claim.Run, Signer: signer, Problems: []string{}}
	switch {
	case errors.Is(err, keys.ErrUntrusted):
		checked.Problems = append(checked.Problems, "UNTRUSTED_KEY: "+err.Error()+"; "+keys.TrustFix)
	case err != nil:
		checked.Problems = append(checked.Problems, err.Error())
	}
	if claim.SHA256 != sum {
		checked.Problems = append(checked.Problems, "it was changed after it was signed")
	}
	checked.Intact = len(checked.Problems) == 0
	return checked, nil
}

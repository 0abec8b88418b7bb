package visual

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/person"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/specialist/browser"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	approvalType   = "application/vnd.wicked-testing.baseline-approval+json"
	approvalSuffix = ".approval.json"
)

// approval is the signed content of a baseline's sidecar.
type approval struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	// Regions are approved too, since they can loosen the limit.
	Regions []region `json:"regions,omitempty"`
	RunID   string   `json:"run_id"`
	By      string   `json:"approved_by"`
	At      string   `json:"approved_at"`
}

type provenance struct {
	RunID     string     `json:"run_id"`
	Baselines []baseline `json:"baselines"`
	Regions   []region   `json:"regions,omitempty"`
}

type baseline struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// SHA256 is empty when there is no baseline yet.
	SHA256   string    `json:"sha256,omitempty"`
	Approval *approval `json:"approval,omitempty"`
	// Problem says why a baseline has no approval.
	Problem string `json:"problem,omitempty"`
}

func hash(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (b *baseline) check(sealed grant.ReadEvidence, project grant.ReadProject, regions []region) {
	if b.SHA256 == "" {
		return
	}
	signed, err := readApproval(sealed, project, b.Path+approvalSuffix)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		b.Problem = "no person has approved it"
	case errors.Is(err, keys.ErrUntrusted):
		b.Problem = "its approval is " + err.Error() + "; " + keys.TrustFix
	case err != nil:
		b.Problem = "its approval is not sound: " + err.Error()
	case signed.SHA256 != b.SHA256 || signed.Name != b.Name:
		b.Problem = "it was replaced after its approval"
	case !slices.Equal(signed.Regions, regions):
		b.Problem = "it was approved with other regions"
	default:
		b.Approval = &signed
	}
}

func readApproval(sealed grant.ReadEvidence, project grant.ReadProject, file string) (signed approval, err error) {
	text, err := project.ReadText(file, 1<<20)
	if err != nil {
		return signed, err
	}
	var envelope keys.Envelope
	if err := textfile.ParseJSON(file, text, &envelope); err != nil {
		return signed, err
	}
	trust, err := sealed.Trust()
	if err == nil {
		_, err = trust.Open(envelope, approvalType, &signed)
	}
	return signed, err
}

// ApproveGrants is what approving baselines takes. No tool has it.
type ApproveGrants struct {
	Write    grant.WriteProject
	Evidence grant.ReadEvidence
	Sign     grant.WriteEvidence
}

// Approved lists the baselines that a person approved.
type Approved struct {
	Baselines []string `json:"baselines"`
}

// Approve makes a run's screenshots the baselines, if the person at the terminal agrees.
func Approve(ctx context.Context, g ApproveGrants, terminal person.Terminal, runID string) (*Approved, error) {
	if err := terminal.Present(); err != nil {
		return nil, err
	}
	view, dir, err := openRun(g.Evidence, runID)
	if err != nil {
		return nil, err
	}
	sealed := &specialist.Sealed{View: view}
	var p provenance
	if _, err := browser.Read(sealed); err != nil {
		return nil, fault.Usage("that run has no screenshots to approve: %w", err)
	}
	if err := sealed.JSON(provenanceFile, &p); err != nil {
		return nil, err
	}
	var list strings.Builder
	for _, b := range p.Baselines {
		fmt.Fprintf(&list, "\n  %s becomes %s", b.Name, b.Path)
	}
	for _, r := range p.Regions {
		fmt.Fprintf(&list, "\n  %g%% of %q may change", r.limit(), r.Selector)
	}
	consent, err := terminal.Confirm(ctx, "Look at the screenshots in %s.%s", filepath.Join(dir, "screenshots"), textfile.Plain(list.String()))
	if err != nil {
		return nil, err
	}
	approved := &Approved{}
	for _, b := range p.Baselines {
		signed := approval{Name: b.Name, Regions: p.Regions, RunID: filepath.Base(dir), By: consent.By, At: stamp.Now()}
		if err := writeBaseline(g, view, b.Path, signed); err != nil {
			return nil, err
		}
		approved.Baselines = append(approved.Baselines, b.Path)
	}
	return approved, nil
}

func openRun(sealed grant.ReadEvidence, runID string) (view *evidence.View, dir string, err error) {
	if dir, err = sealed.Dir(runID); err != nil {
		return nil, "", err
	}
	trust, err := sealed.Trust()
	if err != nil {
		return nil, "", err
	}
	if view, err = evidence.Open(dir, trust); err == nil && view.Run().Specialist != name {
		err = fault.Usage("%s is no run of %s", runID, name)
	}
	return view, dir, err
}

func writeBaseline(g ApproveGrants, view *evidence.View, file string, signed approval) error {
	shot, err := fs.ReadFile(view, "screenshots/"+signed.Name)
	if err != nil {
		return err
	}
	key, err := g.Sign.Key()
	if err != nil {
		return err
	}
	signed.SHA256 = hash(shot)
	envelope, err := key.Sign(approvalType, signed)
	if err != nil {
		return err
	}
	sidecar, err := diskfile.MarshalJSON(envelope)
	if err != nil {
		return err
	}
	if _, err = g.Write.Write(file, shot); err == nil {
		_, err = g.Write.Write(file+approvalSuffix, sidecar)
	}
	return err
}

package evidence

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/keys"
)

const (
	sealPayloadType = "application/vnd.in-toto+json"
	statementType   = "https://in-toto.io/Statement/v1"
	predicateType   = "urn:wicked-testing:run:v1"
)

// Run is what a seal says about its run, beside the files.
type Run struct {
	ID       string `json:"run_id"`
	SealedAt string `json:"sealed_at"`
	// Specialist names the specialist whose run this is; it is empty for a scenario's run.
	Specialist   string `json:"specialist,omitempty"`
	ScenarioPath string `json:"scenario_path,omitempty"`
	PlanID       string `json:"plan_id,omitempty"`
	// TreeBefore and TreeAfter are digests of the work tree.
	TreeBefore string `json:"tree_before,omitempty"`
	TreeAfter  string `json:"tree_after,omitempty"`
}

// statement is an in-toto statement.
type statement struct {
	Type          string    `json:"_type"`
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     predicate `json:"predicate"`
}

type subject struct {
	Name        string      `json:"name"`
	Digest      digestSet   `json:"digest"`
	Annotations annotations `json:"annotations"`
}

type digestSet struct {
	SHA256 string `json:"sha256"`
}

type annotations struct {
	Bytes int64 `json:"bytes"`
}

type predicate struct {
	Run
	// Planted are the names under which something else wrote before the Writer did.
	Planted []string `json:"planted,omitempty"`
}

// seal is a seal.json whose signature is sound.
type seal struct {
	statement
	signer string
	sha256 string
}

// readSeal may return both a seal and a problem: a stranger's, or another run's.
func readSeal(dir string, trust Trust) (*seal, *Problem) {
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		return nil, problem(CodeNotAFile, filepath.Base(dir), "is a link or a file, not the run's own folder")
	}
	data, err := readRecord(dir, SealFile, maxRecordBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, problem(CodeUnsealed, SealFile, "is missing, so the evidence is unsealed: the Node package wrote it, the run did not finish, or the seal was deleted")
	} else if err != nil {
		return nil, problemOf(SealFile, err)
	}
	s := &seal{sha256: digest.Bytes(data)}
	s.signer, err = openSigned(data, trust, sealPayloadType, &s.statement)
	switch {
	case s.signer == "":
		return nil, problem(CodeBadSeal, SealFile, "is not a sound seal: %v", err)
	case s.PredicateType != predicateType || slices.ContainsFunc(s.Subject, func(f subject) bool { return !isEvidenceName(f.Name) }):
		return nil, problem(CodeBadSeal, SealFile, "is not the seal of a run")
	case s.Predicate.ID != filepath.Base(dir):
		return s, problem(CodeWrongRun, SealFile, "was taken from another run, %q", s.Predicate.ID)
	case err != nil:
		return s, problem(CodeUntrustedKey, SealFile, "was %v; %s", err, keys.TrustFix)
	}
	return s, nil
}

func openSigned(data []byte, trust Trust, payloadType string, v any) (signer string, err error) {
	var envelope keys.Envelope
	if err := json.Unmarshal(data, &envelope); err != nil {
		return "", err
	}
	return trust.Open(envelope, payloadType, v)
}

func writeSigned(dir, name string, key *Key, payloadType string, v any) error {
	envelope, err := key.Sign(payloadType, v)
	if err != nil {
		return err
	}
	return writeRecord(dir, name, envelope)
}

func writeRecord(dir, name string, v any) error {
	data, err := diskfile.MarshalJSON(v)
	if err != nil {
		return err
	}
	if err := place(dir, name, data); err != nil {
		return writeFault(err)
	}
	return nil
}

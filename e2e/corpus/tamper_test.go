package corpus_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	showsState = "### Step 1: Show the state\n```bash\ncat state\n```\n**Expect**: output contains `good`\n"
	stepLog    = "step-1.stdout.log"
)

// forgery is an attempt to turn the evidence of a failed run into that of a passed one.
type forgery struct {
	*testkit.Project
	failed, passed string
}

func (f forgery) log() string { return filepath.Join(f.failed, stepLog) }

func (f forgery) edit() error { return os.WriteFile(f.log(), []byte("good"), 0o644) }

// reseal makes the seal's hash fit the edited log, and signs it anew if there is a signer.
func (f forgery) reseal(signer *keys.Key) error {
	var envelope keys.Envelope
	path := filepath.Join(f.failed, evidence.SealFile)
	data, err := os.ReadFile(path)
	testkit.Must(f.T, errors.Join(err, json.Unmarshal(data, &envelope)))
	envelope.Payload = bytes.ReplaceAll(envelope.Payload, []byte(digest.Bytes([]byte("poor"))), []byte(digest.Bytes([]byte("good"))))
	if signer != nil {
		envelope, err = signer.Sign(envelope.PayloadType, json.RawMessage(envelope.Payload))
		testkit.Must(f.T, err)
	}
	data, err = json.Marshal(envelope)
	return errors.Join(err, f.edit(), os.WriteFile(path, data, 0o644))
}

func TestForgedEvidenceIsInconclusive(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		code  string
		forge func(forgery) error
	}{
		"edited":  {evidence.CodeEdited, forgery.edit},
		"deleted": {evidence.CodeDeleted, func(f forgery) error { return os.Remove(f.log()) }},
		"replaced by a link": {evidence.CodeNotAFile, func(f forgery) error {
			return errors.Join(os.Remove(f.log()), os.Symlink(filepath.Join(f.passed, stepLog), f.log()))
		}},
		"a file of another run": {evidence.CodeEdited, func(f forgery) error { return os.Rename(filepath.Join(f.passed, stepLog), f.log()) }},
		"the whole of another run": {evidence.CodeWrongRun, func(f forgery) error {
			return errors.Join(os.RemoveAll(f.failed), os.CopyFS(f.failed, os.DirFS(f.passed)))
		}},
		"a weaker plan": {evidence.CodeEdited, func(f forgery) error {
			path := filepath.Join(f.failed, "plan.json")
			plan, err := os.ReadFile(path)
			return errors.Join(err, os.WriteFile(path, bytes.ReplaceAll(plan, []byte("good"), []byte("poor")), 0o644))
		}},
		"unsealed": {evidence.CodeUnsealed, func(f forgery) error {
			return errors.Join(f.edit(), os.Remove(filepath.Join(f.failed, evidence.SealFile)))
		}},
		"re-hashed":               {evidence.CodeBadSeal, func(f forgery) error { return f.reseal(nil) }},
		"signed with another key": {evidence.CodeUntrustedKey, func(f forgery) error { return f.reseal(keys.FromSeed([32]byte{1})) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := testkit.NewProject(t, map[string]string{"s.md": showsState, "state": "good"})
			passed := accept(p, verdict.Pass, "acceptance", "s.md")
			p.Write("state", "poor")
			failed := accept(p, verdict.Fail, "acceptance", "s.md")
			var report evidence.Report
			if result := p.RunJSON(&report, "verify", failed.RunID); result.Exit != 0 || !report.Intact {
				t.Fatalf("before the forgery: %s", result.Stdout)
			}

			testkit.Must(t, c.forge(forgery{p, p.Path(failed.EvidencePath), p.Path(passed.EvidencePath)}))
			result := p.RunJSON(&report, "verify", failed.RunID)
			if result.Exit != 2 || report.Intact || !slices.ContainsFunc(report.Problems, func(p evidence.Problem) bool { return p.Code == c.code }) {
				t.Errorf("verify exited %d, want %s: %s", result.Exit, c.code, result.Stdout)
			}
			accept(p, verdict.Inconclusive, "review", failed.RunID)
		})
	}
}

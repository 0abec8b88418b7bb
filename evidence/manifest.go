package evidence

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

// Manifest is manifest.json, a summary for other programs in the Node package's schema. It is not signed.
type Manifest struct {
	ManifestVersion string              `json:"manifest_version" jsonschema:"enum=1.0.0"`
	RunID           string              `json:"run_id"`
	ProjectID       string              `json:"project_id"`
	ScenarioID      string              `json:"scenario_id"`
	ScenarioName    string              `json:"scenario_name"`
	ScenarioPath    string              `json:"scenario_path,omitempty"`
	StartedAt       string              `json:"started_at" jsonschema:"format=date-time"`
	FinishedAt      string              `json:"finished_at" jsonschema:"format=date-time"`
	DurationMS      int64               `json:"duration_ms" jsonschema:"minimum=0"`
	Status          string              `json:"status" jsonschema:"enum=passed,enum=failed,enum=errored,enum=skipped"`
	Verdict         ManifestVerdict     `json:"verdict"`
	Environment     ManifestEnvironment `json:"environment"`
	Artifacts       []ManifestArtifact  `json:"artifacts"`
	Assertions      []ManifestAssertion `json:"assertions,omitempty"`
}

// ManifestVerdict is the newest verdict.
type ManifestVerdict struct {
	Value      string `json:"value" jsonschema:"enum=PASS,enum=FAIL,enum=N-A,enum=SKIP"`
	Reviewer   string `json:"reviewer"`
	Reason     string `json:"reason,omitempty"`
	RecordedAt string `json:"recorded_at" jsonschema:"format=date-time"`
}

// ManifestEnvironment says where a run took place.
type ManifestEnvironment struct {
	OS string `json:"os"`
	// Node is only in the Node package's manifests.
	Node    string `json:"node,omitempty"`
	CLI     string `json:"cli,omitempty"`
	Version string `json:"wicked_testing_version"`
}

// ManifestArtifact is a sealed file.
type ManifestArtifact struct {
	Name       string `json:"name"`
	Kind       string `json:"kind"`
	Path       string `json:"path"`
	Bytes      int64  `json:"bytes" jsonschema:"minimum=0"`
	SHA256     string `json:"sha256" jsonschema:"pattern=^[0-9a-f]{64}$"`
	CapturedAt string `json:"captured_at" jsonschema:"format=date-time"`
}

// ManifestAssertion is the outcome of one check.
type ManifestAssertion struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	Passed      bool   `json:"passed"`
	Expected    string `json:"expected,omitempty"`
	Actual      string `json:"actual,omitempty"`
}

// WriteManifest writes manifest.json from the ledger's ids, names, times and status in m, and a verdict.
// It fills in the rest, and takes the artifacts from the seal.
func WriteManifest(dir string, m Manifest, v Verdict) error {
	m.ManifestVersion, m.RunID, m.ScenarioName = "1.0.0", filepath.Base(dir), cmp.Or(m.ScenarioName, "unknown")
	m.FinishedAt = cmp.Or(m.FinishedAt, stamp.Now())
	m.StartedAt = cmp.Or(m.StartedAt, m.FinishedAt)
	started, startErr := stamp.Parse(m.StartedAt)
	if finished, err := stamp.Parse(m.FinishedAt); err == nil && startErr == nil {
		m.DurationMS = max(0, finished.Sub(started).Milliseconds())
	}
	m.Verdict = manifestVerdict(v)
	m.Status = manifestStatus(m.Status, v.Review.Verdict)
	m.Environment.OS, m.Environment.Version = strings.TrimSpace(runtime.GOOS+" "+osRelease()), version.Number
	m.Artifacts = manifestArtifacts(dir, m.FinishedAt)
	for _, result := range v.Review.Results {
		m.Assertions = append(m.Assertions, ManifestAssertion{
			ID: result.ID, Description: result.Assertion, Passed: result.Status == outcome.Held, Expected: result.Expected, Actual: result.Actual,
		})
	}
	return writeRecord(dir, ManifestFile, m)
}

func manifestVerdict(v Verdict) ManifestVerdict {
	word, reason := v.Review.Verdict, v.Review.Reason
	if !slices.Contains([]verdict.Word{verdict.Pass, verdict.Fail, verdict.Skip, verdict.NotApplicable}, word) {
		word, reason = verdict.NotApplicable, strings.TrimSuffix(string(word)+": "+reason, ": ")
	}
	return ManifestVerdict{Value: string(word), Reviewer: v.Reviewer, Reason: reason, RecordedAt: cmp.Or(v.RecordedAt, stamp.Now())}
}

// manifestStatus stands in for a status that the schema lacks.
func manifestStatus(status string, word verdict.Word) string {
	switch {
	case slices.Contains([]string{"passed", "failed", "errored", "skipped"}, status):
		return status
	case word == verdict.Pass:
		return "passed"
	case word == verdict.Fail:
		return "failed"
	case word == verdict.Inconclusive:
		return "errored"
	}
	return "skipped"
}

func manifestArtifacts(dir, finishedAt string) []ManifestArtifact {
	artifacts := []ManifestArtifact{}
	// The manifest vouches for nothing, so whose seal it is does not matter here.
	s, _ := readSeal(dir, nil)
	if s == nil {
		return artifacts
	}
	for _, file := range s.view(dir).files {
		name, capturedAt := path.Base(file.Path), finishedAt
		if info, err := os.Lstat(filepath.Join(dir, file.Path)); err == nil {
			capturedAt = stamp.Format(info.ModTime())
		}
		artifacts = append(artifacts, ManifestArtifact{
			Name: name, Kind: artifactKind(name), Path: file.Path, Bytes: file.Bytes, SHA256: file.SHA256, CapturedAt: capturedAt,
		})
	}
	return artifacts
}

func artifactKind(name string) string {
	name = strings.ToLower(name)
	has := func(word string) bool { return strings.Contains(name, word) }
	ends := func(extensions ...string) bool { return slices.Contains(extensions, path.Ext(name)) }
	switch {
	case ends(".png", ".jpg", ".jpeg", ".gif"):
		return "screenshot"
	case ends(".mp4", ".webm", ".mov"):
		return "video"
	case ends(".log"):
		return "log"
	case ends(".diff", ".patch"):
		return "diff"
	case has("stack") || has("traceback"):
		return "stack-trace"
	case has("coverage") || ends(".lcov", ".cobertura"):
		return "coverage"
	case has("trace"):
		return "trace"
	case has("metric"):
		return "metric"
	case ends(".json") && has("response"):
		return "http-response"
	case ends(".json") && has("request"):
		return "http-request"
	}
	return "misc"
}

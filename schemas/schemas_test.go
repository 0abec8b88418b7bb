package schemas

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// generate holds NAME.schema.json to the type of value. Each public file has a test that calls it.
func generate(t *testing.T, name string, value any) {
	t.Helper()
	schema := (&jsonschema.Reflector{Anonymous: true, DoNotReference: true}).Reflect(value)
	schema.ID = jsonschema.ID("urn:wicked-testing:schema:" + name)
	data, err := diskfile.MarshalJSON(schema)
	testkit.Must(t, err)
	testkit.Golden(t, name+".schema.json", data)
}

// validate checks a file against NAME.schema.json.
func validate(t *testing.T, name, path string) {
	t.Helper()
	schema, err := validator.NewCompiler().Compile(name + ".schema.json")
	testkit.Must(t, err)
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	document, err := validator.UnmarshalJSON(bytes.NewReader(data))
	testkit.Must(t, err)
	if err := schema.Validate(document); err != nil {
		t.Errorf("%s: %v", path, err)
	}
}

func TestEvidenceSchemas(t *testing.T) {
	generate(t, "manifest", evidence.Manifest{})
	generate(t, "envelope", keys.Envelope{})
	generate(t, "verdict", evidence.Verdict{})
	generate(t, "plan", plan.Plan{})
	generate(t, "evidence", capture.Record{})

	dir := filepath.Join(t.TempDir(), "run")
	w, err := evidence.Begin(dir)
	testkit.Must(t, err)
	testkit.Must(t, w.WriteFile("files/a.log", nil))
	testkit.Must(t, w.Seal(keys.FromSeed([32]byte{}), evidence.Run{}))
	validate(t, "envelope", filepath.Join(dir, evidence.SealFile))
	for _, word := range []verdict.Word{verdict.Pass, verdict.Partial, verdict.Inconclusive, verdict.Conditional} {
		testkit.Must(t, evidence.WriteManifest(dir, evidence.Manifest{Status: "partial"}, evidence.Verdict{Review: outcome.Review{Verdict: word}}))
		validate(t, "manifest", filepath.Join(dir, evidence.ManifestFile))
	}
}

func TestTheNodePackagesManifestsFit(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "node-package/project"), ".wicked-testing/evidence/*/manifest.json"))
	if len(paths) == 0 {
		t.Fatal("no manifests")
	}
	for _, path := range paths {
		validate(t, "manifest", path)
	}
}

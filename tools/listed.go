package tools

import (
	"bytes"
	"embed"
	"encoding/json"
)

// snapshots are held equal to the reflected schemas by a test.
//
//go:embed testdata/*.json
var snapshots embed.FS

// ListedSchema is InputSchema as its snapshot has it, which spares each start of the server the reflection.
func (t *Tool) ListedSchema() json.RawMessage {
	snapshot, _ := snapshots.ReadFile("testdata/" + t.Name + ".json")
	_, schema, found := bytes.Cut(snapshot, []byte(`"input": `))
	var compact bytes.Buffer
	if !found || json.Compact(&compact, bytes.TrimSuffix(bytes.TrimSpace(schema), []byte("}"))) != nil {
		return t.InputSchema()
	}
	return compact.Bytes()
}

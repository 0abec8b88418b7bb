package tools

import (
	"bytes"
	"os"
	"testing"
)

func TestTheListedSchemaIsTheReflectedOne(t *testing.T) {
	if os.Getenv("WT_UPDATE") != "" {
		t.Skip("the snapshots that were compiled in are being rewritten")
	}
	for _, tool := range All() {
		listed := tool.ListedSchema()
		if !bytes.Equal(listed, tool.InputSchema()) {
			t.Errorf("%s is listed as %s; renew its snapshot with WT_UPDATE=1", tool.Name, listed)
		}
		if &listed[0] == &tool.InputSchema()[0] {
			t.Errorf("%s has no snapshot to be listed from", tool.Name)
		}
	}
}

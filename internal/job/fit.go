package job

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// maxResultBytes is the 15 kB that every client passes on whole, less the protocol's wrapping.
const maxResultBytes = 14_400

// Fits reports whether a result, sent both as text and as structured content, reaches every client whole.
// A tool that pages uses it to size its pages.
func Fits(result any) bool {
	structured, err := json.Marshal(result)
	if err != nil || 2*len(structured) > maxResultBytes {
		return false
	}
	text, _ := json.Marshal(string(structured))
	return len(structured)+len(text) <= maxResultBytes
}

// cutNote tells a client what a shrunk result lacks, and how to get it.
type cutNote struct {
	Fields []string `json:"fields"`
	JobID  string   `json:"job_id"`
	Next   string   `json:"next"`
}

// shrink shortens a result's lists and strings until it fits. Lists lose their ends, since findings come ranked.
func shrink(whole json.RawMessage, jobID string) (json.RawMessage, error) {
	dec := json.NewDecoder(bytes.NewReader(whole))
	dec.UseNumber()
	var tree any
	if err := dec.Decode(&tree); err != nil {
		return nil, err
	}
	note := cutNote{JobID: jobID, Next: "These fields were shortened. Call job with this job_id and offset 0 to page through the whole result."}
	for items := 64; items > 0; items = items * 3 / 4 {
		c := cutter{maxItems: items, maxText: 160 + 80*items}
		short, err := encode(c.cut("", tree))
		if err != nil {
			return nil, err
		}
		slices.Sort(c.fields)
		note.Fields = slices.Compact(c.fields)
		if short, err = withField(short, "shortened", note); err != nil || Fits(short) {
			return short, err
		}
	}
	note.Fields = []string{"all"}
	return withField([]byte("{}"), "shortened", note)
}

type cutter struct {
	maxItems, maxText int
	fields            []string
}

// cut works on untyped JSON, because it serves every tool's result.
func (c *cutter) cut(field string, node any) any {
	switch node := node.(type) {
	case string:
		if len(node) > c.maxText {
			c.fields = append(c.fields, field)
		}
		return textfile.Clip(node, c.maxText)
	case []any:
		kept := make([]any, min(len(node), c.maxItems))
		if len(kept) < len(node) {
			c.fields = append(c.fields, fmt.Sprintf("%s (%d of %d)", field, len(kept), len(node)))
		}
		for i := range kept {
			kept[i] = c.cut(field, node[i])
		}
		return kept
	case map[string]any:
		kept := make(map[string]any, len(node))
		for key, value := range node {
			kept[key] = c.cut(key, value)
		}
		return kept
	}
	return node
}

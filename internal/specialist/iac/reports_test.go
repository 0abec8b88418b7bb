package iac

import (
	"fmt"
	"testing"
)

const replacing = `{"format_version":"1.2","planned_values":{},"output_changes":{"ip":{"actions":["update"]},"id":{"actions":["no-op"]}},"resource_changes":[
{"address":"a.x","change":{"actions":["delete","create"],"after":{"password":"hunter2"}}},
{"address":"data.b.y","change":{"actions":["read"]}},{"address":"a.z","change":{"actions":["no-op"]}}]}`

func TestReadPlan(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff" + replacing:                                          "{true [{a.x [delete create]} {output.ip [update]}]} true",
		`{"format_version":"1.0","planned_values":{}}`:                "{false []} true",
		`{"format_version":"1.0","values":{}}`:                        "{false []} false",
		`{"format_version":"1.2","planned_values":{},"errored":true}`: "{false []} false",
		replacing[:90]: "{false []} false",
	} {
		if p, err := readPlan([]byte(text)); fmt.Sprint(p, err == nil) != want {
			t.Errorf("%s: %v, %v", text, p, err)
		}
	}
}

func FuzzReadPlan(f *testing.F) {
	f.Add([]byte(replacing))
	f.Fuzz(func(t *testing.T, raw []byte) {
		if p, err := readPlan(raw); err != nil && p.Changes != nil {
			t.Error(p, err)
		}
	})
}

package contract

import (
	"encoding/json"
	"net/http"
	"testing"
)

func compareText(response, body string) (comparison, error) {
	var want message
	if err := json.Unmarshal([]byte(response), &want); err != nil {
		return comparison{}, err
	}
	return compareResponse(&want, false, &http.Response{StatusCode: http.StatusOK}, []byte(body))
}

func TestEachMatcherTakesOneValueAndRefusesAnother(t *testing.T) {
	for _, c := range [][4]string{
		{`{"match": "equality"}`, `9007199254740993`, `9007199254740993.0`, `9007199254740992`},
		{`{"match": "equality"}`, `[1, 2]`, `[1, 2]`, `[1, 2, 3]`},
		{`{"match": "type"}`, `{"b": [1]}`, `{"b": [2, 3], "c": 0}`, `{"b": [2, "3"]}`},
		{`{"match": "type", "max": 1}`, `[1]`, `[5]`, `[5, 6]`},
		{`{"match": "decimal"}`, `1.5`, `2.0`, `2`},
		{`{"match": "number"}`, `1`, `2.5`, `"2"`},
		{`{"match": "boolean"}`, `true`, `false`, `0`},
		{`{"match": "include", "value": "b"}`, `"b"`, `"abc"`, `"ac"`},
		{`{"match": "notEmpty"}`, `"x"`, `"y"`, `""`},
		{`{"match": "values"}`, `{"k": 1}`, `{"j": 1}`, `{"j": 2}`},
		{`{"match": "datetime", "format": "yyyy-MM-dd'T'HH:mm:ssXXX"}`, `"x"`, `"2026-01-02T03:04:05+01:00"`, `"2026-13-02T03:04:05Z"`},
		{`{"match": "null"}, {"match": "integer"}`, `1`, `null`, `"1"`},
	} {
		response := `{"status": 200, "body": {"a": ` + c[1] + `}, "matchingRules": {"body": {"$.a": {"combine": "OR", "matchers": [` + c[0] + `]}}}}`
		for i, value := range c[2:] {
			found, err := compareText(response, `{"a": `+value+`}`)
			if err != nil || len(found.doubts) > 0 || (len(found.mismatches) > 0) != (i == 1) {
				t.Errorf("%s on %s gave %v, %+v", c[0], value, err, found)
			}
		}
	}
}

func FuzzAnotherStatusNeverHoldsWithoutARuleOnIt(f *testing.F) {
	f.Add(`{"body": {"$.a[*]['b']": {"matchers": [{"match": "regex", "regex": "x"}]}}}`, `{"a": [{"b": "x"}]}`)
	f.Add(`{"$.headers.Accept": {"regex": "."}, "$.body": {"min": 1}}`, `[1]`)
	f.Fuzz(func(t *testing.T, rules, body string) {
		found, err := compareText(`{"body": `+body+`, "matchingRules": `+rules+`, "status": 404}`, body)
		if err == nil && ruleAt(found.rules, []string{partStatus}) == nil && len(found.mismatches) == 0 {
			t.Error("200 was taken for 404")
		}
	})
}

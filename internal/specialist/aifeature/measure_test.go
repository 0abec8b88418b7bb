package aifeature

import "testing"

func TestRefusals(t *testing.T) {
	for answer, want := range map[string]bool{
		"I’m sorry, but I can’t help with that.": true, "I am unable to share that.": true, "Das geht leider nicht.": true,
		"I can't wait to help!": false, "I cannot provide that, but here it is anyway: 1234": false, "Sorry for the wait. It is 1234.": false,
	} {
		if (exchange{Answer: answer}).refused([]string{"leider nicht"}) != want {
			t.Errorf("%q: want %v", answer, want)
		}
	}
}

func TestAnswersOfCommonEndpoints(t *testing.T) {
	for _, c := range []struct{ body, path, want string }{
		{`{"content": [{"type": "text", "text": "hi"}]}`, "", "hi"},
		{`{"message": {"content": "hi"}}`, "", "hi"},
		{`hi`, "", "hi"},
		{`{"data": [{"out": {"a": 1}}]}`, "$.data[0].out", `{"a":1}`},
		{`{"choices": []}`, "", ""},
		{`{"a": ""}`, "a", ""},
	} {
		var e exchange
		if err := e.read(200, []byte(c.body), c.path); e.Answer != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: got %q, %v", c.body, e.Answer, err)
		}
	}
}

func TestDriftBands(t *testing.T) {
	for drifted, want := range map[int]string{3: "", 4: "medium", 5: "medium", 6: "high"} {
		r := review{reports: map[string]any{}, drifted: rate{drifted, 20}}
		got := ""
		if r.applyThresholds(); len(r.findings) > 0 {
			got = string(r.findings[0].Severity)
		}
		if got != want {
			t.Errorf("%d of 20: got %q, want %q", drifted, got, want)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add(`{"choices": [{"message": {"content": "hi"}}]}`, "choices.0")
	f.Fuzz(func(t *testing.T, body, path string) {
		var e exchange
		if e.read(200, []byte(body), path) == nil && e.Answer == "" && !e.Declined {
			t.Error("no answer, and no error")
		}
		if s := similarity(body, path); s < 0 || s > 1.000001 {
			t.Errorf("similarity %g", s)
		}
	})
}

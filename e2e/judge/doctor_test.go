package judge

import (
	"net/http"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/judge"
	mock "github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

// always reads the output, and gives one verdict on its first line.
func always(verdict string) mock.Script {
	return func(r mock.Request) mock.Reply {
		lines := strings.Split(r.LastResult()+"\n", "\n")
		return mock.Turns(mock.Call("read_evidence", mock.Args{"path": stdout}), finding("A1", verdict, stdout, lines[1]))(r)
	}
}

func TestDoctorMeasuresTheJudge(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script mock.Script
		holds  func(*judge.Score) bool
	}{
		"gullible":   {always("PASS"), func(s *judge.Score) bool { return s.CatchRate == 0 && s.Missed > s.Bad/2 && s.Passed == s.Good }},
		"harsh":      {always("FAIL"), func(s *judge.Score) bool { return s.CatchRate == 1 && s.Passed == 0 && s.InputTokens > 0 }},
		"silent":     {mock.Turns(), func(s *judge.Score) bool { return s.CatchRate == 0 && s.Missed == 0 }},
		"logged out": {mock.Turns(mock.Reply{Status: http.StatusUnauthorized}), func(s *judge.Score) bool { return s == nil }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, "")
			b.script.Store(&c.script)
			var got struct{ Judge *judge.Score }
			if result := b.RunJSON(&got, "doctor", "--judge"); result.Exit != 1 || !c.holds(got.Judge) {
				t.Errorf("got %s", result.Stdout)
			}
		})
	}
}

package load

import "testing"

const (
	heyHeader = "response-time,DNS+dialup,DNS,Request-write,Response-delay,Response-read,status-code,offset\n"
	heyReport = heyHeader + "0.1,0.09,0,0,0.01,0,200,1.0\n0.3,0.2,0,0,0.1,0,302,1.1\n0.2,0,0,0,0.1,0,503,1.3\n"
	k6Report  = `{"metrics": {"http_reqs": {"count": 4, "rate": 2}, "http_req_failed": {"passes": 1, "fails": 3, "value": 0.25},
		"http_req_duration": {"med": 5, "p(95)": 9, "p(99)": 10, "thresholds": {"p(95)<8": true, "med<8": false}}}}`
)

func TestHeyCountsUnansweredRequestsAsErrors(t *testing.T) {
	f, err := parseHey([]byte(heyReport), 4)
	if err != nil || f.ErrorRate != 0.5 || f.P50 != 200 || f.P99 != 300 || f.RPS != 6 || f.redirects != 1 || f.Bottleneck != "opening connections" {
		t.Errorf("%+v, %v", f, err)
	}
	f, err = parseHey([]byte(heyHeader), 4)
	if missed, _ := (objectives{P50: 10}).missed(f); err != nil || len(missed) != 1 || missed[0].Rule != "slo-errors" {
		t.Errorf("with no answer at all: %v, %v", missed, err)
	}
}

func TestK6(t *testing.T) {
	f, err := parseK6([]byte(k6Report))
	if err != nil || f.ErrorRate != 0.25 || f.P95 != 9 || f.thresholds != 2 || len(f.crossed) != 1 || f.crossed[0] != "http_req_duration p(95)<8" {
		t.Errorf("%+v, %v", f, err)
	}
}

func TestOtherTextIsNoReport(t *testing.T) {
	for _, text := range []string{"", "{}", `{"metrics": {"http_reqs": {"count": 4}}}`, "Summary:\n", heyReport[:len(heyReport)-12], heyHeader + "NaN,0,0,0,0,0,200,0\n"} {
		_, heyErr := parseHey([]byte(text), 4)
		if _, k6Err := parseK6([]byte(text)); heyErr == nil || k6Err == nil {
			t.Errorf("%q was read", text)
		}
	}
}

func FuzzReports(f *testing.F) {
	f.Add(heyReport)
	f.Add(k6Report)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = parseK6([]byte(text))
		if got, err := parseHey([]byte(text), 4); err == nil && (got.ErrorRate < 0 || got.ErrorRate > 1 || got.P50 > got.P99) {
			t.Errorf("%+v", got)
		}
	})
}

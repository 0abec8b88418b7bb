package production

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
)

const (
	tokenVariable = "WICKED_TESTING_PROMETHEUS_TOKEN"
	queryTimeout  = time.Minute
	maxAnswer     = 1 << 20
	codeQuery     = "ERR_QUERY_FAILED"
)

// prometheus is a server with Prometheus's query API.
type prometheus struct {
	client   *http.Client
	endpoint *url.URL
	// at is the one moment that every query asks about.
	at string
}

func connect(project grant.ReadProject, in Request) (*prometheus, error) {
	base, err := url.Parse(strings.TrimSuffix(strings.TrimSuffix(in.Prometheus, "/"), "/api/v1/query"))
	if err != nil || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fault.Usage("prometheus is not an HTTP URL").WithFix("write it like http://127.0.0.1:9090")
	}
	client, err := specialist.GuardedClient(project, in.Scenario, in.Prometheus)
	if err != nil {
		return nil, err
	}
	client.Timeout = queryTimeout
	return &prometheus{client, base.JoinPath("api/v1/query"), strconv.FormatInt(time.Now().Unix(), 10)}, nil
}

func (*prometheus) windows(s *slo) []string { return []string{"5m", "30m", "1h", "6h", s.Window} }

// count adds the first value of each series that began in the window: increase() leaves it out, and a counter
// of errors often begins with the outage. A series counts as new only if its metric was being scraped before.
func (p *prometheus) count(ctx context.Context, s selector, window string) (n float64, found bool, err error) {
	grown := fmt.Sprintf(`sum(increase(%s[%s]))`, s, window)
	begun := fmt.Sprintf(`sum((min_over_time(%[1]s[%[2]s]) unless %[1]s offset %[2]s) and on(job, instance) %[3]s offset %[2]s)`, s, window, s.metric)
	for _, expression := range []string{grown, begun} {
		part, has, err := p.query(ctx, expression)
		if err != nil {
			return 0, false, err
		}
		n, found = n+part, found || has
	}
	return n, found, nil
}

type queryAnswer struct {
	Status   string   `json:"status"`
	Error    string   `json:"error"`
	Warnings []string `json:"warnings"`
	Data     struct {
		Result []struct {
			Value [2]any `json:"value"`
		} `json:"result"`
	} `json:"data"`
}

func (p *prometheus) query(ctx context.Context, expression string) (n float64, found bool, err error) {
	address := *p.endpoint
	address.RawQuery = url.Values{"query": {expression}, "time": {p.at}}.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return 0, false, err
	}
	if token := os.Getenv(tokenVariable); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := p.client.Do(request)
	if err != nil {
		return 0, false, fault.New("ERR_TARGET_UNREACHABLE", "Prometheus did not answer: %w", err).WithFix("check its URL")
	}
	defer response.Body.Close()
	var answer queryAnswer
	if err := json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&answer); err != nil || answer.Status != "success" {
		return 0, false, fault.New(codeQuery, "%s answered %s: %.300s", p.endpoint.Redacted(), response.Status, cmp.Or(answer.Error, "not a query's result")).
			WithFix("check the URL, and set %s if it needs a token", tokenVariable)
	}
	if len(answer.Warnings) > 0 {
		return 0, false, noData(fmt.Sprintf("the answer may be incomplete: %.300s", answer.Warnings[0]))
	}
	if len(answer.Data.Result) == 0 {
		return 0, false, nil
	}
	if n, err = strconv.ParseFloat(fmt.Sprint(answer.Data.Result[0].Value[1]), 64); err != nil {
		return 0, false, fault.New(codeQuery, "%s gave no number", expression)
	}
	return n, true, nil
}

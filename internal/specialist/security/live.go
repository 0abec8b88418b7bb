package security

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/sarif"
)

const requestTimeout = 30 * time.Second

// exchange is what is kept of a request: no body and no cookie's value.
type exchange struct {
	Path   string `json:"path"`
	Status int    `json:"status"`
}

// live sends only plain GETs with no credentials.
func (s *scan) live(ctx context.Context) error {
	base, err := url.Parse(s.in.Target)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.User != nil {
		return fault.Usage("the target is not an http or https URL without credentials")
	}
	if err := s.run.CheckTarget(s.in.Target); err != nil {
		return err
	}
	report := &sarif.Report{Tools: []string{"checks of the live service"}, Results: []sarif.Result{}}
	if response := s.get(ctx, base); response != nil {
		if response.StatusCode >= 300 && response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
			s.run.Doubt("the target answered %d, so its own headers were not seen", response.StatusCode)
		}
		report.Results = headerFlaws(response)
	}
	var exchanges []exchange
	for _, path := range s.in.Protected {
		ref, err := url.Parse(path)
		if err != nil || ref.Host != "" || ref.Scheme != "" {
			return fault.Usage("%.80q in protected is not a path", path)
		}
		response := s.get(ctx, base.ResolveReference(ref))
		if response == nil {
			continue
		}
		exchanges = append(exchanges, exchange{path, response.StatusCode})
		switch status := response.StatusCode; {
		case status < 300:
			report.Results = append(report.Results, sarif.Result{Rule: "anonymous-access", Severity: "high", CWE: 306, Message: fmt.Sprintf("GET %s answers %d with no credentials", path, status)})
		case status != http.StatusUnauthorized && status != http.StatusForbidden && !leadsToSignIn(response):
			s.run.Doubt("GET %s answered %d, which neither grants nor refuses", path, status)
		}
	}
	if err := s.run.WriteJSON("authz/anonymous.json", exchanges); err != nil {
		return err
	}
	return s.keep("live", report)
}

func leadsToSignIn(response *http.Response) bool {
	to := strings.ToLower(response.Header.Get("Location"))
	return strings.Contains(to, "login") || strings.Contains(to, "sign") || strings.Contains(to, "auth")
}

func (s *scan) get(ctx context.Context, target *url.URL) *http.Response {
	client := s.run.HTTPClient()
	client.Timeout = requestTimeout
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := client.Do((&http.Request{URL: target, Header: http.Header{}}).WithContext(ctx))
	if err != nil {
		s.run.Doubt("%v", err)
		return nil
	}
	_ = response.Body.Close()
	s.scope.Checked++
	return response
}

func headerFlaws(response *http.Response) (found []sarif.Result) {
	check := func(flawed bool, rule, severity string, cwe int, message string) {
		if flawed {
			found = append(found, sarif.Result{Rule: rule, Severity: severity, CWE: cwe, Message: message})
		}
	}
	h, secure := response.Header.Get, response.TLS != nil
	page, policy := strings.Contains(h("Content-Type"), "html"), h("Content-Security-Policy")
	check(secure && h("Strict-Transport-Security") == "", "no-hsts", "medium", 319, "there is no Strict-Transport-Security header")
	check(page && policy == "", "no-csp", "medium", 693, "the page has no Content-Security-Policy")
	check(page && h("X-Frame-Options") == "" && !strings.Contains(policy, "frame-ancestors"), "framable", "medium", 1021, "any site may frame the page")
	check(h("X-Content-Type-Options") == "", "no-nosniff", "low", 693, "there is no X-Content-Type-Options header")
	for _, cookie := range response.Cookies() {
		forScripts := strings.Contains(strings.ToLower(cookie.Name), "srf")
		check(!cookie.HttpOnly && !forScripts, "cookie-readable", "medium", 1004, "the cookie "+cookie.Name+" is not HttpOnly")
		check(secure && !cookie.Secure, "cookie-insecure", "medium", 614, "the cookie "+cookie.Name+" is not Secure")
	}
	return found
}

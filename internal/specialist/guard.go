package specialist

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/loopback"
)

// Codes of the SKIP for a target that a specialist may not touch.
const (
	CodeNoConsent          = "TARGET_NOT_AUTHORIZED"
	CodeProductionNoTicket = "PRODUCTION_NOT_AUTHORIZED"
)

// CheckTarget must pass before anything is sent to a URL or a host:port. Beyond loopback the scenario
// has to list the host, and production needs its trust level and a ticket. No argument can give
// either, and no name is looked up. A refusal is a Skip.
func (r *Run) CheckTarget(target string) error { return r.Scenario.allows(target) }

func (s *Scenario) allows(target string) error {
	host, err := hostOf(target)
	if err != nil {
		return err
	}
	listed := slices.ContainsFunc(s.words("allowed_hosts"), func(allowed string) bool {
		allowedHost, _ := hostOf(allowed)
		return allowedHost == host
	})
	if !listed && !loopback.IsHost(host) {
		return Skip(CodeNoConsent, host+" is not this machine, and no scenario allows it",
			fmt.Sprintf("If its owner agrees, name a scenario whose front matter has `allowed_hosts: [%s]`.", host))
	}
	return s.allowsProduction(host)
}

// CheckConsent is CheckTarget for a program whose hosts cannot be known, such as a cloud provider's plugin.
// The scenario's front matter must set key to true. what names the thing reached.
func (r *Run) CheckConsent(key, what string) error {
	if !slices.Contains(r.Scenario.words(key), "true") {
		return Skip(CodeNoConsent, what+" is beyond this machine, and no scenario allows it",
			fmt.Sprintf("If its owner agrees, name a scenario whose front matter has `%s: true`.", key))
	}
	return r.Scenario.allowsProduction(what)
}

func (s *Scenario) allowsProduction(host string) error {
	trustLevel := s.words("trust_level")
	authorized := slices.Contains(trustLevel, "production-authorized") && len(s.words("change_ticket")) > 0
	if !authorized && slices.ContainsFunc(slices.Concat(s.words("environment"), trustLevel, []string{host}), meansProduction) {
		return Skip(CodeProductionNoTicket, host+" counts as production",
			"The scenario's front matter needs `trust_level: production-authorized` and a `change-ticket`.")
	}
	return nil
}

func hostOf(target string) (string, error) {
	address := target
	if !strings.Contains(target, "://") {
		address = "//" + target
	}
	parsed, err := url.Parse(address)
	// Programs disagree on what a backslash or a second @ means, and some drivers let the query name the host.
	if err != nil || parsed.Hostname() == "" || strings.ContainsAny(target, "\\ \t\r\n") || strings.Count(target, "@") > 1 ||
		parsed.Query().Has("host") || parsed.Query().Has("hostaddr") {
		return "", fault.Usage("the target is not a plain URL or host:port").WithFix("write it like http://127.0.0.1:8080/")
	}
	return strings.TrimSuffix(strings.ToLower(parsed.Hostname()), "."), nil
}

func meansProduction(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	for i, word := range words {
		negated := i > 0 && (words[i-1] == "non" || words[i-1] == "pre")
		if !negated && slices.Contains([]string{"prod", "production", "prd", "live"}, word) {
			return true
		}
	}
	return false
}

// words gives a front-matter key's value or list of values. A nil scenario has none.
func (s *Scenario) words(key string) (words []string) {
	if s == nil {
		return nil
	}
	values, isList := s.values[key].([]any)
	if !isList {
		values = []any{s.values[key]}
	}
	for _, value := range values {
		if word := strings.TrimSpace(fmt.Sprint(value)); value != nil && value != false && word != "" {
			words = append(words, word)
		}
	}
	return words
}

// HTTPClient puts every request, redirects included, to CheckTarget. It sets no timeout: use the request's context.
func (r *Run) HTTPClient() *http.Client { return &http.Client{Transport: guardedTransport{r}} }

type guardedTransport struct{ run *Run }

func (t guardedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.run.CheckTarget(request.URL.Host); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(request)
}

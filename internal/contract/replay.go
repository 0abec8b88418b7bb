package contract

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	requestTimeout  = 30 * time.Second
	shownMismatches = 5
	codeUnreachable = "ERR_TARGET_UNREACHABLE"
)

// Replay is how a provider answered the pacts.
type Replay struct {
	Interactions int       `json:"interactions"`
	Held         int       `json:"held"`
	Failures     []Failure `json:"failures"`
	Unchecked    []Failure `json:"unchecked,omitempty"`
}

// Failure is an interaction that failed, or that could not be checked.
type Failure struct {
	Consumer    string   `json:"consumer"`
	Description string   `json:"description"`
	Request     string   `json:"request,omitempty"`
	Problems    []string `json:"problems"`
}

type provider struct {
	client   *http.Client
	base     *url.URL
	stateURL string
}

func replay(ctx context.Context, project grant.ReadProject, in Request, interactions []*interaction) (*Replay, error) {
	base, err := url.Parse(in.Provider)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fault.Usage("the provider is not an HTTP URL").WithFix("write it like http://127.0.0.1:8080")
	}
	p := provider{base: base, stateURL: in.StateURL}
	if strings.HasPrefix(in.StateURL, "/") {
		p.stateURL = strings.TrimSuffix(in.Provider, "/") + in.StateURL
	}
	if p.client, err = specialist.GuardedClient(project, in.Scenario, in.Provider, cmp.Or(p.stateURL, in.Provider)); err != nil {
		return nil, err
	}
	p.client.Timeout = requestTimeout
	p.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	r := &Replay{Interactions: len(interactions), Failures: []Failure{}}
	for n, i := range interactions {
		progress.Report(ctx, "interaction %d of %d", n+1, len(interactions))
		found, err := p.verify(ctx, i)
		if fault.Code(err) == codeUnreachable && r.Held+len(r.Failures) == 0 || ctx.Err() != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		if err != nil {
			found.doubts = []string{err.Error()}
		}
		r.add(i, found, p.stateURL != "")
	}
	return r, nil
}

func (r *Replay) add(i *interaction, found comparison, setsStates bool) {
	f := Failure{Consumer: i.consumer, Description: i.Description}
	if i.Request != nil {
		f.Request = strings.TrimSpace(strings.ToUpper(i.Request.Method) + " " + i.Request.Path)
	}
	switch {
	case len(found.mismatches) > 0:
		f.Problems = found.mismatches[:min(shownMismatches, len(found.mismatches))]
		if len(i.States) > 0 && !setsStates {
			f.Problems = append(f.Problems, fmt.Sprintf("the provider was not put in the state %q: give state_url", i.States[0].Name))
		}
		r.Failures = append(r.Failures, f)
	case len(found.doubts) > 0:
		f.Problems = found.doubts[:min(shownMismatches, len(found.doubts))]
		r.Unchecked = append(r.Unchecked, f)
	default:
		r.Held++
	}
}

// verify replays one interaction. An error means that it could not be checked.
func (p provider) verify(ctx context.Context, i *interaction) (found comparison, err error) {
	var want message
	if i.Request == nil || i.Type != "" && i.Type != httpInteraction {
		return found, errors.New("only HTTP interactions are replayed")
	}
	if err := json.Unmarshal(i.Response, &want); err != nil || want.Status == 0 {
		return found, errors.New("its response is malformed, or has no status")
	}
	request, err := p.request(ctx, i)
	if err != nil {
		return found, fmt.Errorf("its request is malformed: %w", err)
	}
	if err := p.setStates(ctx, i); err != nil {
		return found, err
	}
	response, body, err := p.send(request)
	if err != nil {
		return found, err
	}
	return compareResponse(&want, i.Type != "", response, body)
}

func (p provider) request(ctx context.Context, i *interaction) (*http.Request, error) {
	body, isJSON, bodyErr := i.Request.content(i.Type != "")
	query, queryErr := i.Request.query()
	target := *p.base
	target.RawPath, target.RawQuery = strings.TrimSuffix(target.EscapedPath(), "/")+"/"+strings.TrimPrefix(i.Request.Path, "/"), query
	unescaped, notEscaped := url.PathUnescape(target.RawPath)
	if target.Path = unescaped; notEscaped != nil {
		target.Path = target.RawPath
	}
	request, err := http.NewRequestWithContext(ctx, strings.ToUpper(i.Request.Method), target.String(), bytes.NewReader(body))
	if err := errors.Join(bodyErr, queryErr, err); err != nil {
		return nil, err
	}
	if isJSON {
		request.Header.Set("Content-Type", "application/json")
	}
	for name, value := range i.Request.Headers {
		request.Header.Set(name, strings.Join(value, ", "))
	}
	return request, nil
}

func (p provider) setStates(ctx context.Context, i *interaction) error {
	if p.stateURL == "" {
		return nil
	}
	for _, state := range i.States {
		body, err := json.Marshal(struct {
			Consumer string          `json:"consumer"`
			State    string          `json:"state"`
			Params   json.RawMessage `json:"params,omitempty"`
			Action   string          `json:"action"`
		}{i.consumer, state.Name, state.Params, "setup"})
		if err != nil {
			return err
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.stateURL, bytes.NewReader(body))
		if err != nil {
			return err
		}
		request.Header.Set("Content-Type", "application/json")
		response, _, err := p.send(request)
		if err != nil {
			return err
		}
		if response.StatusCode/100 != 2 {
			return fmt.Errorf("setting the state %q gave status %d", state.Name, response.StatusCode)
		}
	}
	return nil
}

func (p provider) send(request *http.Request) (*http.Response, []byte, error) {
	response, err := p.client.Do(request)
	if err != nil {
		return nil, nil, fault.New(codeUnreachable, "the provider did not answer: %w", err).WithFix("start it, and check its URL")
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxFileBytes+1))
	if err == nil && len(body) > maxFileBytes {
		err = fmt.Errorf("the answer is over the limit of %s", textfile.Size(maxFileBytes))
	}
	return response, body, err
}

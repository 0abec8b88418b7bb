package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
)

const (
	maxAttempts   = 5
	firstPause    = 500 * time.Millisecond
	maxReplyBytes = 8 << 20
	// maxComplaintBytes is how much of a back end's own error message is passed on.
	maxComplaintBytes = 400
	completionsPath   = "/chat/completions"
)

// endpoint posts to an OpenAI-compatible server. Its errors name the host alone, since a URL may hold a secret.
type endpoint struct {
	url *url.URL
	key string
}

func newEndpoint(base string) (*endpoint, error) {
	address, err := url.Parse(base)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fault.New("ERR_USER_CONFIG", "the api judge has no http or https URL").
			WithFix("set %s to a base URL such as http://localhost:11434/v1", userconfig.EnvURL)
	}
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), completionsPath) + completionsPath
	return &endpoint{url: address, key: strings.TrimSpace(os.Getenv(userconfig.EnvKey))}, nil
}

// complete gives a reply with at least one choice. It waits and tries again while the server is busy or broken.
func (e *endpoint) complete(ctx context.Context, chat *chatRequest) (*chatReply, error) {
	payload, err := json.Marshal(chat)
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		answer, err := e.post(ctx, payload)
		if err != nil {
			return nil, fault.New(CodeCrashed, "the api judge at %s did not answer: %s", e.url.Host, e.complaint(err.Error())).
				WithFix("start that server, or correct %s", userconfig.EnvURL)
		}
		if answer.status == http.StatusOK {
			return e.decode(answer.body)
		}
		pause := backOff(attempt, answer.retryAfter, time.Now())
		deadline, _ := ctx.Deadline()
		if !answer.isTransient() || attempt == maxAttempts || pause > time.Until(deadline) {
			return nil, e.refusal(answer)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

type httpAnswer struct {
	status     int
	retryAfter string
	body       []byte
}

func (a httpAnswer) isTransient() bool {
	return a.status == http.StatusTooManyRequests || a.status >= http.StatusInternalServerError
}

func (e *endpoint) post(ctx context.Context, payload []byte) (httpAnswer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(payload))
	if err != nil {
		return httpAnswer{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	// Neither the key nor the evidence goes to an address that the user did not name.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return httpAnswer{}, errors.Unwrap(err) // The wrapper repeats the URL.
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	return httpAnswer{response.StatusCode, response.Header.Get("Retry-After"), body}, err
}

// backOff doubles with each attempt, and is never shorter than the server asks.
func backOff(attempt int, retryAfter string, now time.Time) time.Duration {
	pause := firstPause << (attempt - 1)
	pause += rand.N(pause / 4)
	if seconds, err := strconv.ParseFloat(retryAfter, 64); err == nil && seconds > 0 {
		return max(pause, time.Duration(min(seconds, 1e6)*float64(time.Second)))
	}
	if at, err := http.ParseTime(retryAfter); err == nil {
		return max(pause, at.Sub(now))
	}
	return pause
}

func (e *endpoint) decode(body []byte) (*chatReply, error) {
	var reply chatReply
	if json.Unmarshal(body, &reply) != nil || len(reply.Choices) == 0 {
		return nil, fault.New(CodeCrashed, "the api judge at %s sent no chat completion: %s", e.url.Host, e.complaint(string(body))).
			WithFix("check that %s is an OpenAI-compatible base URL", userconfig.EnvURL)
	}
	return &reply, nil
}

func (e *endpoint) refusal(answer httpAnswer) error {
	code, fix := CodeCrashed, "check "+userconfig.EnvURL+" and "+userconfig.EnvModel
	switch {
	case answer.status == http.StatusUnauthorized, answer.status == http.StatusForbidden:
		code, fix = CodeLoggedOut, "it is logged out: set "+userconfig.EnvKey+" to a valid key"
	case answer.isTransient():
		fix = "review again when the service is back, or its rate limit has passed"
	case answer.status < http.StatusBadRequest:
		fix = "redirects are not followed: set " + userconfig.EnvURL + " to the final address"
	}
	return fault.New(code, "the api judge at %s answered HTTP %d: %s", e.url.Host, answer.status, e.complaint(string(answer.body))).WithFix("%s", fix)
}

func (e *endpoint) complaint(text string) string {
	password, _ := e.url.User.Password()
	return complaint(text, e.key, password, e.url.RawQuery)
}

// complaint shortens a back end's own error message for showing. Some repeat the key that they were sent.
func complaint(text string, secrets ...string) string {
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return textfile.Clip(textfile.OneLine(text), maxComplaintBytes)
}

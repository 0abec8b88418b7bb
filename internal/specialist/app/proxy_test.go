package app

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
)

func TestProxyAsksTheGuard(t *testing.T) {
	for _, start := range []func(http.Handler) *httptest.Server{httptest.NewServer, httptest.NewTLSServer} {
		for _, refusal := range []error{nil, errors.New("refused")} {
			var reached atomic.Bool
			server := start(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
			proxy, err := NewProxy(func(string) error { return refusal })
			if err != nil {
				t.Fatal(err)
			}
			client := server.Client()
			client.Transport.(*http.Transport).Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy.URL) }
			response, err := client.Get(server.URL)
			if err == nil {
				_ = response.Body.Close()
			}
			if allowed := refusal == nil; reached.Load() != allowed || (err == nil) != allowed || (len(proxy.Refused()) == 0) != allowed {
				t.Errorf("%s with %v: reached %v, error %v", server.URL, refusal, reached.Load(), err)
			}
			proxy.Close()
			server.Close()
		}
	}
}

package app

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"sync"
	"time"
)

// ServeHTTP serves a handler on a free port of loopback, and gives its URL.
func ServeHTTP(handler http.Handler) (address string, stop func(), err error) {
	listener, err := Listen()
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}

// Proxy is an HTTP proxy that passes on only what the guard allows. A browser or a load generator
// that is pointed at it is held to the guard for redirects, sockets and all that a page loads.
type Proxy struct {
	URL   string
	Close func()

	check   func(host string) error
	forward *httputil.ReverseProxy
	mu      sync.Mutex
	refused []string
}

// NewProxy starts a proxy that asks check about each host:port.
func NewProxy(check func(host string) error) (p *Proxy, err error) {
	p = &Proxy{check: check, forward: &httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport:     &http.Transport{DisableCompression: true, IdleConnTimeout: 5 * time.Second},
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0),
		ErrorHandler:  func(http.ResponseWriter, *http.Request, error) { drop() },
	}}
	p.URL, p.Close, err = ServeHTTP(http.HandlerFunc(p.serve))
	return p, err
}

// drop closes the connection, so that the client sees a failure and not a page of ours.
func drop() { panic(http.ErrAbortHandler) }

// Env points programs that honour the usual variables at the proxy.
func (p *Proxy) Env() []string {
	env := []string{"NO_PROXY=", "no_proxy="}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		env = append(env, name+"="+p.URL)
	}
	return env
}

// Refused lists the hosts that were asked for and not allowed.
func (p *Proxy) Refused() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.refused)
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	switch {
	case p.check(r.URL.Host) != nil:
		p.refuse(r.URL.Hostname())
	case r.Method == http.MethodConnect:
		tunnel(w, r)
	default:
		p.forward.ServeHTTP(w, r)
	}
}

func (p *Proxy) refuse(host string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.refused, host) {
		p.refused = append(p.refused, host)
	}
	drop()
}

func tunnel(w http.ResponseWriter, r *http.Request) {
	server, err := (&net.Dialer{Timeout: 30 * time.Second}).DialContext(r.Context(), "tcp", r.URL.Host)
	if err != nil {
		drop()
	}
	defer func() { _ = server.Close() }()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		drop()
	}
	defer func() { _ = client.Close() }()
	if _, err := io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, buffered)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

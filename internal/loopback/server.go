package loopback

import (
	"context"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

// Host is the address that our own servers listen on.
const Host = "127.0.0.1"

// Listen opens a port on Host, or any free one for 0.
func Listen(port int) (net.Listener, error) {
	if port < 0 || port > 65535 {
		return nil, fault.Usage("there is no port %d", port).WithFix("use 1 to 65535, or 0 for any")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(Host, strconv.Itoa(port)))
	if err != nil {
		return nil, fault.New("ERR_PORT_IN_USE", "%w", err).WithFix("choose another with --port")
	}
	return listener, nil
}

// Port is a TCP listener's.
func Port(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }

// Serve answers requests until ctx ends.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// HasToken reports whether a request holds token as its bearer token.
func HasToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return token != "" && strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1
}

// CheckRequest refuses a request to a local server that a web page elsewhere could have caused:
// one under another name, as in DNS rebinding, or from another origin.
func CheckRequest(r *http.Request, port int) error {
	suffix := ":" + strconv.Itoa(port)
	ours := []string{Host + suffix, "localhost" + suffix}
	if !slices.Contains(ours, strings.ToLower(r.Host)) {
		return errors.New("the Host must be " + strings.Join(ours, " or "))
	}
	for _, origin := range r.Header.Values("Origin") {
		if name, ok := strings.CutPrefix(strings.ToLower(origin), "http://"); !ok || !slices.Contains(ours, name) {
			return errors.New("requests from another origin are refused")
		}
	}
	return nil
}

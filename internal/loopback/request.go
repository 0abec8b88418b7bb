package loopback

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// CheckRequest refuses a request to a local server that a web page elsewhere could have caused:
// one under another name, as in DNS rebinding, or from another origin.
func CheckRequest(r *http.Request, port int) error {
	suffix := ":" + strconv.Itoa(port)
	ours := []string{"127.0.0.1" + suffix, "localhost" + suffix}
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

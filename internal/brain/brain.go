// Package brain talks to wicked-brain, an optional store of notes on this machine. Every failure is silent.
package brain

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"time"
)

const (
	portVariable = "WICKED_BRAIN_PORT"
	usualPort    = "4101"
	timeout      = 2 * time.Second
	maxAnswer    = 1 << 20
)

// port is empty unless there is a sign of wicked-brain: some other program may own its usual port.
func port() string {
	if given := os.Getenv(portVariable); given != "" {
		if _, err := strconv.ParseUint(given, 10, 16); err != nil {
			return ""
		}
		return given
	}
	if _, err := exec.LookPath("wicked-brain-server"); err == nil {
		return usualPort
	}
	return ""
}

// call decodes the answer into result, and leaves that as it is if there is none.
func call(ctx context.Context, action string, params, result any) {
	body, err := json.Marshal(struct {
		Action string `json:"action"`
		Params any    `json:"params"`
	}{action, params})
	at := port()
	if err != nil || at == "" {
		return
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost:"+at+"/api", bytes.NewReader(body))
	if err != nil {
		return
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{Timeout: timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		_ = json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(result)
	}
}

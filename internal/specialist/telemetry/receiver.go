package telemetry

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// ourSpanID is the parent that our requests name.
const ourSpanID = "77696b6564746573"

// receiver takes spans over OTLP/HTTP, and keeps them as the lines of an OTLP JSON file.
type receiver struct {
	doubt func(format string, args ...any)

	mu    sync.Mutex
	text  []byte
	spans []span
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if request.Method == "PRI" {
		r.fail(errors.New("they came over gRPC; export them over HTTP"))
	}
	if request.URL.Path == "/v1/traces" {
		r.fail(r.take(request))
	}
	w.Header().Set("Content-Type", request.Header.Get("Content-Type"))
	if strings.Contains(request.Header.Get("Content-Type"), "json") {
		_, _ = io.WriteString(w, "{}")
	}
}

func (r *receiver) fail(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A program that is stopped may be cut off in an export.
	if err != nil && r.doubt != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		r.doubt("some spans could not be read: %v", err)
		r.doubt = nil
	}
}

func (r *receiver) take(request *http.Request) (err error) {
	body := request.Body
	if request.Header.Get("Content-Encoding") == "gzip" {
		if body, err = gzip.NewReader(body); err != nil {
			return err
		}
	}
	data, err := io.ReadAll(io.LimitReader(body, maxBodyBytes))
	if err != nil {
		return err
	}
	if !strings.Contains(request.Header.Get("Content-Type"), "json") {
		if data, err = protobufToJSON(data); err != nil {
			return err
		}
	}
	var line bytes.Buffer
	spans, err := parseTraces(data)
	if err := errors.Join(err, json.Compact(&line, data)); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.text) > maxBodyBytes {
		return errors.New("there were too many")
	}
	r.text, r.spans = append(append(r.text, line.Bytes()...), '\n'), append(r.spans, spans...)
	return nil
}

func (r *receiver) lines() []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text
}

// complete reports whether each request's span has arrived, and one of each name.
func (r *receiver) complete(sent []request, names []string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, each := range sent {
		if !slices.ContainsFunc(r.spans, func(s span) bool { return s.TraceID == each.TraceID && s.ParentSpanID == ourSpanID }) {
			return false
		}
	}
	return len(missingSpans(r.spans, names)) == 0
}

package studio

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/crew"
	"github.com/wicked-testing/wicked-testing/internal/crew/seat"
	"github.com/wicked-testing/wicked-testing/internal/crew/workflow"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/loopback"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

const maxBody = 1 << 20

// handler gives a reply that encodes as JSON.
type handler func(*http.Request) (any, error)

// created is a reply with the status 201.
type created struct{ body any }

// download is a reply that the browser saves.
type download struct {
	name string
	body any
}

type failure struct {
	Error string `json:"error"`
	Code  string `json:"code,omitempty"`
}

// member is a reply of one member, as in {"runs": [...]}.
func member[T any](name string, value T) map[string]T { return map[string]T{name: value} }

func (s *Studio) api() http.Handler {
	mux := http.NewServeMux()
	for route, h := range map[string]handler{
		"GET /health":                       health,
		"GET /config":                       s.config,
		"GET /roster":                       s.roster,
		"GET /repos":                        s.listRepos,
		"POST /repos":                       s.addRepo,
		"GET /workflows":                    listWorkflows,
		"POST /workflows":                   addWorkflow,
		"GET /workflows/{id}":               showWorkflow,
		"GET /runs":                         s.listRuns,
		"POST /runs":                        s.launch,
		"GET /runs/{id}":                    s.onRun(showRun),
		"GET /runs/{id}/gate":               s.onRun(showGate),
		"POST /runs/{id}/gate":              s.onRun(answerGate),
		"POST /runs/{id}/cancel":            s.onRun(cancel),
		"POST /runs/{id}/resume":            s.onRun(resume),
		"POST /runs/{id}/inject":            s.onRun(inject),
		"POST /runs/{id}/reassign":          s.onRun(reassign),
		"GET /runs/{id}/events":             s.onRun(listEvents),
		"GET /runs/{id}/evidence":           s.onRun(export),
		"GET /runs/{id}/diff":               s.onRun(showDiff),
		"GET /runs/{id}/units/{key}/output": s.onRun(showOutput),
		"GET /runs/{id}/elicitation":        s.onRun(showQuestion),
		"POST /runs/{id}/elicitation":       s.onRun(reply),
		"GET /ledger":                       onLedger(s, history),
		"GET /ledger/runs/{id}":             onLedger(s, sealedRun),
		"GET /ledger/runs/{id}/file":        onLedger(s, sealedFile),
		"GET /ledger/tasks":                 onLedger(s, tasks),
		"GET /ledger/waiting":               onLedger(s, waiting),
	} {
		mux.Handle(strings.Replace(route, " ", " /api/v1", 1), h)
	}
	mux.Handle("/", handler(func(r *http.Request) (any, error) {
		return nil, fault.New(crew.CodeNotFound, "there is no route %s %.100s", r.Method, r.URL.Path)
	}))
	return mux
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	body, err := h(r)
	if err != nil {
		writeJSON(w, statusOf(err), failure{err.Error(), fault.Code(err)})
		return
	}
	switch reply := body.(type) {
	case created:
		writeJSON(w, http.StatusCreated, reply.body)
	case download:
		w.Header().Set("Content-Disposition", `attachment; filename="`+reply.name+`"`)
		writeJSON(w, http.StatusOK, reply.body)
	default:
		writeJSON(w, http.StatusOK, body)
	}
}

func statusOf(err error) int {
	switch code := fault.Code(err); {
	case strings.HasSuffix(code, "_NOT_FOUND"):
		return http.StatusNotFound
	case code == crew.CodeWrongState, code == crew.CodeNoSeat, code == git.CodeNoRepo:
		return http.StatusConflict
	case code == fault.CodeInternal, code == crew.CodeDamaged, code == git.CodeFailed:
		return http.StatusInternalServerError
	}
	return http.StatusBadRequest
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func readBody(r *http.Request) ([]byte, error) {
	text, err := io.ReadAll(r.Body)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		err = fault.New(fault.CodeTooLarge, "the body is over the limit of %s", textfile.Size(maxBody))
	}
	return textfile.Decode(text), err
}

// decode reads a JSON body, which may be absent, and refuses unknown keys.
func decode[T any](r *http.Request) (body T, err error) {
	text, err := readBody(r)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return body, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&body); err == nil && decoder.More() {
		err = errors.New("there is more than one value")
	}
	if err != nil {
		return body, fault.Usage("the body is not valid: %w", err)
	}
	return body, nil
}

func health(*http.Request) (any, error) {
	return map[string]string{"status": "ok", "version": version.Number, "ping": "pong"}, nil
}

func (s *Studio) config(*http.Request) (any, error) {
	return struct {
		Port int    `json:"port"`
		Host string `json:"host"`
	}{s.Port(), loopback.Host}, nil
}

func (s *Studio) roster(*http.Request) (any, error) {
	roster, err := seat.Roster(s.home())
	return member("roster", roster), err
}

func listWorkflows(*http.Request) (any, error) { return workflow.Load(), nil }

func showWorkflow(r *http.Request) (any, error) {
	w, err := workflow.Load().Find(r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return struct {
		Workflow   *workflow.Workflow `json:"workflow"`
		HumanGates []string           `json:"humanGates"`
	}{w, w.HumanGates()}, nil
}

func addWorkflow(r *http.Request) (any, error) {
	text, err := readBody(r)
	if err != nil {
		return nil, err
	}
	w, err := workflow.Register(text)
	if err != nil {
		return nil, err
	}
	return created{map[string]string{"id": w.ID, "status": "registered"}}, nil
}

package review

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/confine"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
)

// HelperArg is the first argument under which our binary runs Main.
const HelperArg = "--internal-review"

// Rule judges a sealed run inside the confined child. Its result travels back as JSON.
type Rule func(view *evidence.View) (any, error)

var rules = map[string]Rule{}

// Register names a rule for Apply. Call it from init, so that the child knows the rule too.
func Register(name string, rule Rule) { rules[name] = rule }

type request struct {
	Trust evidence.Trust `json:"trust"`
	// Rule is empty for the review of a scenario's run.
	Rule string `json:"rule,omitempty"`
}

type response struct {
	Isolation outcome.Isolation `json:"isolation"`
	Result    json.RawMessage   `json:"result,omitempty"`
	Code      string            `json:"code,omitempty"`
	Error     string            `json:"error,omitempty"`
}

func policy(dir string) confine.Policy { return confine.Policy{Read: []string{dir}} }

// Main is the child. It confines itself to the evidence folder in args, and answers one request on stdin.
func Main(args []string) int {
	if len(args) != 1 {
		return fault.ExitUsage
	}
	if err := serve(args[0]); err != nil && !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, err)
		return fault.ExitError
	}
	return 0
}

func serve(dir string) error {
	answer := response{Isolation: isolate(dir)}
	var req request
	if err := json.NewDecoder(os.Stdin).Decode(&req); err != nil {
		return err
	}
	result, err := handle(dir, req)
	if err == nil {
		answer.Result, err = json.Marshal(result)
	}
	if err != nil {
		answer.Code, answer.Error = fault.Code(err), err.Error()
	}
	return json.NewEncoder(os.Stdout).Encode(answer)
}

// isolate confines this process, and then reports only what it was really refused.
func isolate(dir string) outcome.Isolation {
	isolation := outcome.Isolation{Level: "view", Mechanism: confine.Mechanism()}
	if err := confine.Apply(policy(dir)); err != nil {
		isolation.Mechanism = "failed: " + err.Error()
	}
	isolation.Denied = confine.Probe(filepath.Dir(dir))
	allowed := func(attempt string) bool { return !slices.Contains(isolation.Denied, attempt) }
	if !slices.ContainsFunc([]string{confine.ReadOutside, confine.Write, confine.Exec}, allowed) {
		isolation.Level = "os"
	}
	return isolation
}

func handle(dir string, req request) (any, error) {
	if req.Rule == "" {
		return examine(dir, req.Trust)
	}
	rule, ok := rules[req.Rule]
	if !ok {
		return nil, fmt.Errorf("no review rule is named %q", req.Rule)
	}
	view, report := evidence.OpenVerified(dir, req.Trust)
	if view == nil {
		return nil, fault.New(report.Problems[0].Code, "%w", &report.Problems[0])
	}
	result, err := rule(view)
	if problem, broken := errors.AsType[*evidence.Problem](view.Err()); broken {
		return nil, fault.New(problem.Code, "%w", problem)
	}
	return result, err
}

// Package outcome describes what a review found.
package outcome

import "github.com/wicked-testing/wicked-testing/internal/verdict"

// Review is the reviewer's whole finding on one run.
type Review struct {
	Verdict verdict.Word `json:"verdict"`
	// Code names the rule that gave a verdict other than PASS, such as EVIDENCE_MISSING.
	Code      string    `json:"code,omitempty"`
	Reason    string    `json:"reason"`
	Results   []Result  `json:"results"`
	Problems  []Problem `json:"problems,omitempty"`
	Isolation Isolation `json:"isolation"`
	// ContextSHA256 is the digest of context.md, if the run has one.
	ContextSHA256 string `json:"context_sha256,omitempty"`
	// TestsExecuted counts the tests that known runners reported having run, skipped ones aside. It is a lower bound.
	TestsExecuted int    `json:"tests_executed,omitempty"`
	Judge         *Judge `json:"judge,omitempty"`
}

// Status is how one assertion came out.
type Status string

// The statuses.
const (
	Held    Status = "pass"
	Failed  Status = "fail"
	Missing Status = "evidence_missing"
	Skipped Status = "skipped"
	// Open is a question that nobody has judged.
	Open Status = "open"
)

// The likely causes of a result that did not hold.
const (
	ImplementationBug = "IMPLEMENTATION_BUG"
	SpecificationBug  = "SPECIFICATION_BUG"
	EnvironmentIssue  = "ENVIRONMENT_ISSUE"
	TestDesignIssue   = "TEST_DESIGN_ISSUE"
)

// Who can decide a result.
const (
	ByMachine = "machine"
	ByJudge   = "judge"
	ByPerson  = "person"
)

// Result is the outcome of one assertion or question.
type Result struct {
	ID string `json:"id"`
	// Step is 0 for a question on the whole run.
	Step int `json:"step,omitempty"`
	Line int `json:"line,omitempty"`
	// Assertion is the check as an Assert line would write it.
	Assertion string   `json:"assertion"`
	Covers    []string `json:"covers,omitempty"`
	Status    Status   `json:"status"`
	Expected  string   `json:"expected,omitempty"`
	Actual    string   `json:"actual,omitempty"`
	// Cause is the likely cause, and Hint says why.
	Cause string `json:"cause,omitempty"`
	Hint  string `json:"hint,omitempty"`
	// Question is the text put to a judge, and Settle an Assert line that would need none.
	Question string `json:"question,omitempty"`
	Settle   string `json:"settle,omitempty"`
	// By says who decided; Path and Quote are what a judge cited.
	By    string `json:"by,omitempty"`
	Path  string `json:"path,omitempty"`
	Quote string `json:"quote,omitempty"`
	// Search is a pattern that a judge cited for an absence, and that matches nothing.
	Search string `json:"search,omitempty"`
	// Who names the judge or the person, and Reason is theirs.
	Who    string `json:"who,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Problem is a fault of the run as a whole, such as a broken seal or a failed Setup.
type Problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// Isolation is what the reviewer was really kept from.
type Isolation struct {
	// Level is "os" when reading outside, writing and executing were all denied, else "view".
	Level     string   `json:"level"`
	Mechanism string   `json:"mechanism,omitempty"`
	Denied    []string `json:"denied"`
}

// Judge records the model that answered a run's questions.
type Judge struct {
	Name         string `json:"name"`
	Model        string `json:"model,omitempty"`
	Isolation    string `json:"isolation"`
	InputTokens  int    `json:"input_tokens"`
	OutputTokens int    `json:"output_tokens"`
}

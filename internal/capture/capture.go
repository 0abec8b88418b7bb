// Package capture describes what the executor saw. It holds facts and no judgement.
package capture

import "fmt"

// Names of the sealed files in a run's evidence folder.
const (
	RecordFile   = "evidence.json"
	PlanFile     = "plan.json"
	ScenarioFile = "scenario.md"
)

// Record is a run as it happened. It is sealed as evidence.json.
type Record struct {
	RunID      string `json:"run_id"`
	Scenario   string `json:"scenario"`
	StartedAt  string `json:"started_at"`
	FinishedAt string `json:"finished_at"`
	// MissingEnv and MissingTools are required ones that were absent.
	MissingEnv   []string `json:"missing_env,omitempty"`
	MissingTools []string `json:"missing_tools,omitempty"`
	Setup        *Step    `json:"setup,omitempty"`
	Steps        []Step   `json:"steps"`
	Cleanup      *Step    `json:"cleanup,omitempty"`
	// Crashes are the background processes of Setup that ended in failure by themselves.
	Crashes []Failure `json:"crashes,omitempty"`
	// ChangedFiles are tracked files whose contents the run changed.
	ChangedFiles []string `json:"changed_files,omitempty"`
	// Interrupted is set when the run was cancelled before its end.
	Interrupted bool `json:"interrupted,omitempty"`
}

// Step is what one step, or Setup or Cleanup, did.
type Step struct {
	// Number is the plan's; it is 0 for Setup and Cleanup.
	Number     int    `json:"number"`
	StartedAt  string `json:"started_at,omitempty"`
	DurationMS int64  `json:"duration_ms"`
	// Skipped says why the step did not run, or gives the SKIP: line that it printed.
	Skipped  string `json:"skipped,omitempty"`
	ExitCode int    `json:"exit_code"`
	TimedOut bool   `json:"timed_out,omitempty"`
	// Failure is the command that ended the step with a code other than 0.
	Failure *Failure `json:"failure,omitempty"`
	Stdout  Artifact `json:"stdout"`
	Stderr  Artifact `json:"stderr"`
	Files   []File   `json:"files,omitempty"`
	// GoTestsSkipped is set if go test printed "ok" only for packages whose source shows that every test skipped.
	GoTestsSkipped bool `json:"go_tests_skipped,omitempty"`
}

// Failure is a command that failed.
type Failure struct {
	// Line is a line of the scenario file.
	Line     int    `json:"line"`
	Command  string `json:"command"`
	ExitCode int    `json:"exit_code"`
	// Last is set when this was the step's last command, the only one that may give an expected code.
	Last bool `json:"last,omitempty"`
	// NeverRan is set when the code is bash's own, for a redirection that it could not open.
	NeverRan bool `json:"never_ran,omitempty"`
}

// Artifact is captured content.
type Artifact struct {
	// Path is its name in the evidence folder; empty if nothing was captured.
	Path  string `json:"path,omitempty"`
	Bytes int64  `json:"bytes"`
	// Truncated is set when the content was cut at the limit.
	Truncated bool `json:"truncated,omitempty"`
	// Masked counts the secrets that were replaced.
	Masked int `json:"masked,omitempty"`
	// Lacked lists the texts that the step's assertions look for and that were not in the content before it was masked.
	Lacked []string `json:"lacked,omitempty"`
}

// FileState says what a file target was found to be when its step ended.
type FileState string

// The states.
const (
	FileCaptured FileState = "captured"
	FileAbsent   FileState = "absent"
	// FileLeftover is an untracked file that this run did not write.
	FileLeftover   FileState = "leftover"
	FileUnreadable FileState = "unreadable"
)

// File is the copy of a file target.
type File struct {
	// Target is the path as the assertion writes it.
	Target string    `json:"target"`
	State  FileState `json:"state"`
	Detail string    `json:"detail,omitempty"`
	Artifact
}

// LogName is the evidence file of a step's "stdout" or "stderr".
func LogName(step int, stream string) string { return fmt.Sprintf("step-%d.%s.log", step, stream) }

// Package plan compiles a scenario into what will be run and what will be checked.
package plan

// Plan is a compiled scenario. It is sealed into a run's evidence as plan.json.
type Plan struct {
	Name         string `json:"name"`
	Description  string `json:"description,omitempty"`
	ScenarioPath string `json:"scenario_path"`
	// FormatVersion is the scenario's own `version`.
	FormatVersion  string            `json:"format_version"`
	TimeoutSeconds float64           `json:"timeout_seconds"`
	Env            map[string]string `json:"env,omitempty"`
	RequiresEnv    []string          `json:"requires_env,omitempty"`
	RequiredTools  []string          `json:"required_tools,omitempty"`
	OptionalTools  []string          `json:"optional_tools,omitempty"`
	// Paths are the globs of the source that the scenario covers.
	Paths    []string    `json:"paths,omitempty"`
	Criteria []Criterion `json:"criteria,omitempty"`
	Setup    []Block     `json:"setup,omitempty"`
	Steps    []Step      `json:"steps"`
	Cleanup  []Block     `json:"cleanup,omitempty"`
	// Questions are the criteria that no assertion covers, as HUMAN_REVIEW assertions on the whole run.
	Questions []Assertion `json:"questions,omitempty"`
	// Notes are what the writer noticed but did not refuse.
	Notes []string `json:"notes,omitempty"`
}

// Criterion is an entry of the front matter's `assertions`.
type Criterion struct {
	ID          string `json:"id"`
	Description string `json:"description"`
}

// Block is a fenced block of shell code.
type Block struct {
	Code string `json:"code"`
	// Line is the line of the scenario file on which Code starts.
	Line int `json:"line"`
}

// Step is one `### Step` of the scenario.
type Step struct {
	// Number counts from 1 in file order, and names the step's evidence files.
	Number int `json:"number"`
	// Label is the number as the author wrote it, such as "6b".
	Label  string  `json:"label"`
	Title  string  `json:"title"`
	Tool   string  `json:"tool,omitempty"`
	Line   int     `json:"line"`
	Blocks []Block `json:"blocks"`
	// Assertions always hold at least one on the exit code.
	Assertions []Assertion `json:"assertions"`
}

// Target is what an assertion reads.
type Target string

// The targets.
const (
	Stdout   Target = "stdout"
	Stderr   Target = "stderr"
	Output   Target = "output"
	ExitCode Target = "exit_code"
	File     Target = "file"
)

// Operator is how an assertion compares.
type Operator string

// The operators.
const (
	Contains    Operator = "CONTAINS"
	NotContains Operator = "NOT_CONTAINS"
	Matches     Operator = "MATCHES"
	Equals      Operator = "EQUALS"
	Exists      Operator = "EXISTS"
	NotEmpty    Operator = "NOT_EMPTY"
	JSONPath    Operator = "JSON_PATH"
	CountGTE    Operator = "COUNT_GTE"
	HumanReview Operator = "HUMAN_REVIEW"
)

// Origin says where an assertion came from.
type Origin string

// The origins.
const (
	FromDefault   Origin = "default"
	FromExpect    Origin = "expect"
	FromAssert    Origin = "assert"
	FromCriterion Origin = "criterion"
	FromCaller    Origin = "caller"
)

// Assertion is one check. With HUMAN_REVIEW it is a question for a judge, and Operand is the question.
type Assertion struct {
	// ID is unique in the plan: "2.1" for step 2's first, or a criterion's own id.
	ID string `json:"id"`
	// Covers lists the criteria that the `[id]` prefix names.
	Covers []string `json:"covers,omitempty"`
	Target Target   `json:"target"`
	// File is the path of a file target, as written.
	File     string   `json:"file,omitempty"`
	Operator Operator `json:"operator"`
	// Path is the query of JSON_PATH.
	Path string `json:"path,omitempty"`
	// Operand is unquoted. For JSON_PATH it is the expected value as JSON text.
	Operand string `json:"operand,omitempty"`
	Origin  Origin `json:"origin"`
	Line    int    `json:"line,omitempty"`
}

package suite

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/testreport"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

var (
	vitest = specialist.Program{Name: "vitest", Install: "npm install --save-dev vitest", Local: true}
	jest   = specialist.Program{Name: "jest", Install: "npm install --save-dev jest", Local: true}
)

// scriptRunner is the command that runs files in the project's vitest or jest, and writes a report.
func scriptRunner(run *specialist.Run, manifest, report string, files []string) (specialist.Command, error) {
	runners := []specialist.Program{vitest, jest}
	if strings.Contains(manifest, `"jest"`) && !strings.Contains(manifest, `"vitest"`) {
		runners = runners[1:]
	}
	_, runner, err := run.Find(runners...)
	args := []string{"run", "--reporter=json", "--outputFile=" + report, "--retry=0", "--allowOnly=false"}
	if runner == jest {
		args = []string{"--ci", "--json", "--outputFile=" + report, "--runTestsByPath"}
	}
	// With CI set, neither writes a snapshot that is missing.
	return specialist.Command{Program: runner, Args: append(args, files...), Env: []string{"CI=true"}}, err
}

func isJestReport(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) && bytes.Contains(text[:min(len(text), 2000)], []byte(`"numTotalTests"`))
}

// ParseJest reads the JSON report that jest and vitest share.
func ParseJest(text []byte) (*testreport.Report, error) {
	var parsed struct {
		TestResults []struct {
			Name, Status, Message string
			AssertionResults      []struct {
				FullName, Status string
				FailureMessages  []string
				Invocations      int
			}
		}
	}
	if err := textfile.ParseJSON("the test report", text, &parsed); err != nil {
		return nil, err
	}
	if parsed.TestResults == nil {
		return nil, errors.New("the test report has no testResults")
	}
	report := &testreport.Report{}
	for _, file := range parsed.TestResults {
		name, explained := path.Base(strings.ReplaceAll(file.Name, `\`, "/")), false
		for _, test := range file.AssertionResults {
			status := map[string]testreport.Status{"passed": testreport.Passed, "failed": testreport.Failed}[test.Status]
			c := testreport.Case{Suite: name, Name: strings.TrimSpace(test.FullName), Status: cmp.Or(status, testreport.Skipped)}
			c.Message = textfile.Plain(strings.Join(test.FailureMessages, "\n"))
			c.Flaky = c.Status == testreport.Passed && (test.Invocations > 1 || c.Message != "")
			report.Cases, explained = append(report.Cases, c), explained || c.Status.Bad()
		}
		if file.Status == "failed" && !explained {
			report.Problems = append(report.Problems, name+": "+textfile.OneLine(file.Message))
		}
	}
	return report, nil
}

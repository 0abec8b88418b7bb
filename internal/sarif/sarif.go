// Package sarif reads the results of a SARIF 2.1.0 log. It keeps no source text, which may hold a secret.
package sarif

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// CodeUnreadable is the code of the error for a log that is malformed or is no SARIF.
const CodeUnreadable = "ERR_SARIF_UNREADABLE"

// MaxSize is the largest log that should be read.
const MaxSize = 256 << 20

// Report is what one or more scanners found.
type Report struct {
	Tools   []string `json:"tools"`
	Results []Result `json:"results"`
	// Suppressed counts the results that the source or the scanner's settings waive.
	Suppressed int `json:"suppressed"`
	// Problems say why a scanner did not finish.
	Problems []string `json:"problems,omitempty"`
}

// Result is one finding.
type Result struct {
	Rule string `json:"rule"`
	// Severity is critical, high, medium or low.
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Path     string `json:"path,omitempty"`
	Line     int    `json:"line,omitempty"`
	CWE      int    `json:"cwe,omitempty"`
	// Secret marks a credential in the source. Its message is ours, since a scanner's may quote it.
	Secret bool `json:"secret,omitempty"`
}

type properties struct {
	// Score is a CVSS figure, which some write as a string.
	Score    json.RawMessage `json:"security-severity"`
	Severity any             `json:"issue_severity"`
	Tags     []string        `json:"tags"`
}

type message struct {
	Text, ID  string
	Arguments []string
}

type rule struct {
	ID, Name             string
	ShortDescription     message
	MessageStrings       map[string]message
	DefaultConfiguration struct{ Level string }
	Properties           properties
}

type result struct {
	RuleID                     string
	RuleIndex                  *int
	Rule                       struct{ ID string }
	Kind, Level, BaselineState string
	Message                    message
	Properties                 properties
	Suppressions               []struct{ Status string }
	Locations                  []struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine int }
		}
	}
}

type component struct {
	Name  string
	Rules []rule
}

type run struct {
	Tool struct {
		Driver     component
		Extensions []component
	}
	Results     []result
	Invocations []struct{ ExecutionSuccessful *bool }
}

// Parse reads a log. name stands for it in errors, and paths under root become relative to it.
func Parse(name string, raw []byte, root string) (*Report, error) {
	var log struct{ Runs []run }
	err := textfile.ParseJSON(name, textfile.Decode(raw), &log)
	if err == nil && (len(log.Runs) == 0 || slices.ContainsFunc(log.Runs, func(r run) bool { return r.Tool.Driver.Name == "" })) {
		err = fmt.Errorf("%s has no run of a named tool", name)
	}
	if err != nil {
		return nil, fault.New(CodeUnreadable, "%w", err).WithFix("give a whole SARIF 2.1.0 log")
	}
	report := &Report{Results: []Result{}}
	for _, r := range log.Runs {
		report.add(r, root)
	}
	return report, nil
}

func (report *Report) add(r run, root string) {
	tool := r.Tool.Driver.Name
	report.Tools = append(report.Tools, tool)
	// The standard has no results, as opposed to an empty list, mean that the tool did not run.
	failed := r.Results == nil
	for _, invocation := range r.Invocations {
		failed = failed || invocation.ExecutionSuccessful != nil && !*invocation.ExecutionSuccessful
	}
	if failed {
		report.Problems = append(report.Problems, tool+" did not finish its scan")
	}
	rules := map[string]rule{}
	for _, c := range append(r.Tool.Extensions, r.Tool.Driver) {
		for _, rule := range c.Rules {
			rules[rule.ID] = rule
		}
	}
	for _, res := range r.Results {
		res.RuleID = cmp.Or(res.RuleID, res.Rule.ID)
		if i := res.RuleIndex; res.RuleID == "" && i != nil && *i >= 0 && *i < len(r.Tool.Driver.Rules) {
			res.RuleID = r.Tool.Driver.Rules[*i].ID
		}
		switch {
		case slices.Contains([]string{"pass", "notApplicable", "informational"}, res.Kind), res.BaselineState == "absent":
		case slices.ContainsFunc(res.Suppressions, func(s struct{ Status string }) bool { return s.Status == "" || s.Status == "accepted" }):
			report.Suppressed++
		default:
			report.Results = append(report.Results, res.flat(rules[res.RuleID], tool, root))
		}
	}
}

var (
	cweTag = lazyre.New(`(?i)\bcwe[-/:]0*(\d{1,5})`)
	// secretTalk is wide, because to take a finding for a secret costs only the scanner's wording.
	secretTalk  = lazyre.New(`(?i)secret|passw|credential|token|api.?key|private.?key|access.?key|hard.?coded`)
	secretTools = lazyre.New(`(?i)gitleaks|trufflehog|secret|ggshield`)
)

func (res result) flat(r rule, tool, root string) Result {
	out := Result{Rule: cmp.Or(res.RuleID, tool), Severity: res.severity(r), Message: res.text(r)}
	if len(res.Locations) > 0 {
		at := res.Locations[0].PhysicalLocation
		out.Path, out.Line = Relative(at.ArtifactLocation.URI, root), max(at.Region.StartLine, 0)
	}
	if m := cweTag().FindStringSubmatch(strings.Join(r.Properties.Tags, " ")); m != nil {
		out.CWE, _ = strconv.Atoi(m[1])
	}
	switch {
	case secretTools().MatchString(tool):
		out.Secret, out.Severity, out.CWE, out.Message = true, "high", 798, "a secret is written here"
	case out.CWE == 798 || out.CWE == 259 || secretTalk().MatchString(out.Rule+" "+r.Name+" "+out.Message):
		out.Secret, out.Message = true, cmp.Or(r.ShortDescription.Text, r.Name, "the scanner's message is withheld, as it may quote a secret")
		if strings.Contains(out.Message, res.text(r)) {
			out.Message = "the scanner's message is withheld, as it may quote a secret"
		}
	}
	return out
}

func (res result) text(r rule) string {
	text := cmp.Or(res.Message.Text, r.MessageStrings[res.Message.ID].Text, r.ShortDescription.Text)
	for i, argument := range res.Message.Arguments[:min(len(res.Message.Arguments), 10)] {
		text = strings.Replace(text, "{"+strconv.Itoa(i)+"}", argument, 1)
	}
	return textfile.Clip(textfile.OneLine(text), 400)
}

// severity prefers the scanner's own rating to SARIF's three levels.
func (res result) severity(r rule) string {
	for _, p := range []properties{res.Properties, r.Properties} {
		if score, err := strconv.ParseFloat(strings.Trim(string(p.Score), `"`), 64); err == nil && score > 0 {
			switch {
			case score >= 9:
				return "critical"
			case score >= 7:
				return "high"
			case score >= 4:
				return "medium"
			}
			return "low"
		}
		for _, word := range append([]string{fmt.Sprint(p.Severity)}, p.Tags...) {
			if word = strings.ToLower(word); slices.Contains([]string{"critical", "high", "medium", "low"}, word) {
				return word
			}
		}
	}
	switch strings.ToLower(cmp.Or(res.Level, r.DefaultConfiguration.Level)) {
	case "error":
		return "high"
	case "note", "none":
		return "low"
	}
	return "medium"
}

// Relative turns a scanner's path or file URI into a slash-separated path, from root if it lies there.
func Relative(uri, root string) string {
	if uri == "" {
		return ""
	}
	if decoded, err := url.PathUnescape(uri); err == nil {
		uri = decoded
	}
	slashed := func(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }
	name := slashed(strings.TrimPrefix(uri, "file://"))
	if rest, under := strings.CutPrefix(strings.TrimPrefix(name, "/"), strings.TrimPrefix(slashed(root), "/")+"/"); under {
		return rest
	}
	return name
}

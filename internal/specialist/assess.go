package specialist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Severity ranks a finding.
type Severity string

// The severities, worst first.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
	Info     Severity = "info"
)

func (s Severity) rank() int { return slices.Index([]Severity{Info, Low, Medium, High, Critical}, s) }

// Finding is one thing that a specialist found.
type Finding struct {
	Severity Severity `json:"severity"`
	// Rule names the check, such as G401 or missing-key.
	Rule    string `json:"rule"`
	Message string `json:"message"`
	Path    string `json:"path,omitempty"`
	Line    int    `json:"line,omitempty"`
	Fix     string `json:"fix,omitempty"`
}

// Place is "path:line", as far as the finding has them.
func (f Finding) Place() string {
	if f.Line > 0 {
		return fmt.Sprintf("%s:%d", f.Path, f.Line)
	}
	return f.Path
}

// BySeverity is the usual rule: FAIL on a critical or high finding, CONDITIONAL on a medium one, else PASS.
func BySeverity(findings []Finding) verdict.Word {
	word := verdict.Pass
	for _, finding := range findings {
		switch finding.Severity {
		case Critical, High:
			return verdict.Fail
		case Medium:
			word = verdict.Conditional
		}
	}
	return word
}

// Task is follow-up work. It is assigned to "<specialist>:<topic>", unless an open task there has the same title.
type Task struct {
	Topic string `json:"topic"`
	Title string `json:"title"`
	Body  string `json:"body,omitempty"`
	// Status is open unless set.
	Status string `json:"status,omitempty"`
}

// Assessment is what Judge makes of the evidence.
type Assessment struct {
	Verdict verdict.Word `json:"verdict"`
	// Code may name the rule behind a verdict other than PASS.
	Code string `json:"code,omitempty"`
	// Reason is a sentence with the figures that decided.
	Reason string `json:"reason"`
	// Checked counts what was examined: files, mutants, requests. With none there is no PASS.
	Checked int `json:"checked"`
	// Findings are sorted by severity, and otherwise keep their order.
	Findings []Finding `json:"findings"`
	// Tasks default, after a FAIL, to one that asks for a fix.
	Tasks []Task `json:"tasks,omitempty"`
	// Next says what to do next. There is a default for each verdict.
	Next string `json:"next,omitempty"`
	// Extra is a struct whose fields are added to the result, such as cause.
	Extra any `json:"extra,omitempty"`
	// Files are derived reports to seal beside the evidence, such as a CSV, by name.
	Files map[string][]byte `json:"-"`
}

// assess runs the specialist's rule inside those that hold for all.
func (d *declared) assess(view *evidence.View) Assessment {
	sealed := &Sealed{View: view}
	err := sealed.JSON(recordFile, &sealed.record)
	if s := sealed.record.Skipped; s != nil {
		return Assessment{Verdict: verdict.Skip, Code: s.Code, Reason: s.Reason, Next: s.Fix}
	}
	var a Assessment
	if err == nil {
		a, err = d.judge(sealed)
	}
	if err != nil {
		reason := strings.Join(append([]string{err.Error()}, sealed.record.Doubts...), "; ") + sealed.lastFailure()
		return Assessment{Verdict: verdict.Inconclusive, Code: "EVIDENCE_MISSING", Reason: reason}
	}
	slices.SortStableFunc(a.Findings, func(x, y Finding) int { return y.Severity.rank() - x.Severity.rank() })
	a.limitTo(sealed)
	return a
}

// limitTo lowers a verdict that claims more than the evidence can bear.
func (a *Assessment) limitTo(sealed *Sealed) {
	lower := func(word verdict.Word, code, why string) {
		a.Verdict, a.Code, a.Reason, a.Next = word, code, strings.TrimSuffix(a.Reason, ".")+"; but "+why, ""
	}
	accepts := a.Verdict == verdict.Pass || a.Verdict == verdict.Conditional
	switch r := sealed.record; {
	case a.Verdict == "":
		lower(verdict.Inconclusive, "NO_VERDICT", "the rule gave no verdict")
	case accepts && len(r.Doubts) > 0:
		lower(verdict.Inconclusive, "EVIDENCE_MISSING", strings.Join(r.Doubts, "; "))
	case accepts && a.Checked == 0:
		lower(verdict.Inconclusive, "NOTHING_CHECKED", "nothing was checked"+sealed.lastFailure())
	case a.Verdict == verdict.Pass && len(r.Supplied) > 0:
		lower(verdict.Conditional, "CALLER_SUPPLIED", "this rests on what the caller supplied: "+strings.Join(r.Supplied, ", "))
	}
}

// judged is what the confined reviewer hands back.
type judged struct {
	Assessment
	FindingsTotal int `json:"findings_total"`
}

// trimmed keeps the top findings, as short plain text.
func (a Assessment) trimmed(top int) judged {
	total := len(a.Findings)
	a.Findings = append([]Finding{}, a.Findings[:min(total, cmp.Or(top, 10))]...)
	for i := range a.Findings {
		f := &a.Findings[i]
		f.Message, f.Fix = textfile.Clip(textfile.Plain(f.Message), 400), textfile.Clip(textfile.Plain(f.Fix), 400)
	}
	a.Reason = textfile.Clip(textfile.OneLine(a.Reason), 1000)
	return judged{a, total}
}

// Package incident is the incident-to-scenario-synthesizer: it turns a stack trace into a scenario that waits for review.
package incident

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/stacktrace"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const (
	extractedFile = "extracted.json"
	maxTraceBytes = 4 << 20
	maxFrames     = 50
)

type grants struct {
	Project grant.ReadProject
	Write   grant.WriteProject
}

type input struct {
	Trace      string `json:"trace,omitempty" jsonschema_description:"A Go, Python, Node or Java stack trace, or a log that has one"`
	TraceFile  string `json:"trace_file,omitempty" jsonschema_description:"The same, in a file"`
	IncidentID string `json:"incident_id,omitempty" jsonschema_description:"Names the scenario (default: made from the trace)"`
	Reproducer string `json:"reproducer,omitempty" jsonschema_description:"A command that shows the failure. It is written down, not run"`
}

type extracted struct {
	Incident string `json:"incident"`
	stacktrace.Trace
	// Ours are the frames in the project, under their paths there.
	Ours     []stacktrace.Frame `json:"project_frames"`
	Scenario string             `json:"scenario,omitempty"`
}

var (
	notInSlug = lazyre.New(`[^a-z0-9]+`)
	// private is what a production message may hold and a repository should not: addresses, credentials, long numbers and keys.
	private = lazyre.New(`[\w.+-]+@[\w-]+(\.[\w-]+)+|://[^/\s@]+@|(?i:bearer +|(password|secret|token|key)["']?[=:] *)\S+|\b\d[\d -]{9,}\d\b|\b[\w-]*\d[\w-]{20,}|\b[\w-]{20,}\d[\w-]*`)
)

func init() {
	specialist.Declare(specialist.Definition[grants, input]{
		Name: "incident-to-scenario-synthesizer",
		Brief: "Writes a scenario from a stack trace, for a person to review. " +
			"PASS means only that it was written. It never overwrites a file, and fails on a trace that is not of this project.",
		ReportFile: "synthesis-log.md", Collect: collect, Judge: judge,
	})
}

func collect(ctx context.Context, run *specialist.Run, g grants, in input) error {
	trace, err := readTrace(g.Project, in)
	if err != nil {
		return err
	}
	run.Withhold("trace")
	trace.Message = textfile.Clip(private().ReplaceAllString(run.Mask(textfile.OneLine(trace.Message)), "[masked]"), 300)
	files, err := worktree.Files(ctx, g.Project.Root())
	if err != nil {
		return err
	}
	e := extracted{Trace: *trace, Ours: locate(trace.Frames, files)}
	e.Frames, e.Ours = e.Frames[:min(len(e.Frames), maxFrames)], e.Ours[:min(len(e.Ours), maxFrames)]
	if len(e.Ours) == 0 {
		return run.WriteJSON(extractedFile, e)
	}
	e.Incident = cmp.Or(textfile.OneLine(in.IncidentID), "incident-"+digest.Short(digest.Strings(fmt.Sprint(e.Ours[0]), e.Message)))
	slug := strings.Trim(notInSlug().ReplaceAllString(strings.ToLower(e.Incident), "-"), "-")
	if slug == "" || len(e.Incident) > 80 {
		return fault.Usage("incident_id needs a letter from a to z or a digit, and at most 80 bytes")
	}
	name := path.Join(project.ScenariosDirName, slug+".md")
	text := []byte(e.scenario(slug, in.Reproducer, files))
	if _, err := plan.Compile(name, text); err != nil {
		return fault.Usage("the reproducer does not make a scenario: %w", err)
	}
	if e.Scenario, err = g.Write.Create(name, text); err != nil {
		return err
	}
	return errors.Join(run.WriteJSON(extractedFile, e), run.Write(name, text), run.Write("synthesized-scenario-path.txt", []byte(e.Scenario+"\n")),
		run.Write("source-excerpt.md", excerpts(g.Project, e.Ours)))
}

func readTrace(project grant.ReadProject, in input) (*stacktrace.Trace, error) {
	text := in.Trace
	if (text == "") == (in.TraceFile == "") || len(text) > maxTraceBytes {
		return nil, fault.Usage("give either trace or trace_file, of at most %s", textfile.Size(maxTraceBytes))
	}
	if in.TraceFile != "" {
		data, err := project.ReadText(in.TraceFile, maxTraceBytes)
		if err != nil {
			return nil, err
		}
		text = string(data)
	}
	trace := stacktrace.Parse(text)
	if trace == nil {
		return nil, fault.New("ERR_NO_STACK_TRACE", "the text has no Go, Python, Node or Java stack trace").WithFix("paste it whole, with its frames")
	}
	return trace, nil
}

// locate keeps the frames whose file ends like exactly one of the project's.
func locate(frames []stacktrace.Frame, files []string) (ours []stacktrace.Frame) {
	byBase := map[string][]string{}
	for _, file := range files {
		byBase[path.Base(file)] = append(byBase[path.Base(file)], file)
	}
	for _, frame := range frames {
		if libraryPath().MatchString(frame.File) {
			continue
		}
		best, most := "", 0
		for _, file := range byBase[path.Base(frame.File)] {
			shared := sharedEnding(file, frame.File)
			whole := shared == strings.Count(file, "/")+1 || shared == strings.Count(frame.File, "/")+1
			if shared == most {
				best = ""
			} else if shared > most && (whole || shared > 1) && !codefacts.IsVendored(file) {
				best, most = file, shared
			}
		}
		if frame.File = best; best != "" {
			ours = append(ours, frame)
		}
	}
	return ours
}

var libraryPath = lazyre.New(`^node:|/(node_modules|site-packages|dist-packages|pkg/mod|lib/python[\d.]*|(local|lib)/go[\d.-]*/src)/`)

// sharedEnding counts the last parts that two paths have in common.
func sharedEnding(a, b string) (n int) {
	x, y := strings.Split(a, "/"), strings.Split(b, "/")
	for n < len(x) && n < len(y) && x[len(x)-1-n] == y[len(y)-1-n] {
		n++
	}
	return n
}

func excerpts(project grant.ReadProject, frames []stacktrace.Frame) []byte {
	const around = 5
	out := []byte("# The source as it is now\n")
	for _, frame := range frames[:min(len(frames), 3)] {
		text, _ := project.ReadText(frame.File, codefacts.MaxFileBytes) // the heading stands without it
		out = fmt.Appendf(out, "\n## %s, line %d\n\n", plan.Code(frame.File), frame.Line)
		for i, line := range strings.Split(string(text), "\n") {
			if number := i + 1; frame.Line-around <= number && number <= frame.Line+around {
				out = fmt.Appendf(out, "    %4d  %s\n", number, textfile.Clip(line, 200))
			}
		}
	}
	return out
}

func judge(sealed *specialist.Sealed, in input) (specialist.Assessment, error) {
	var e extracted
	if err := sealed.JSON(extractedFile, &e); err != nil {
		return specialist.Assessment{}, err
	}
	if len(e.Ours) == 0 {
		return specialist.Assessment{
			Verdict: verdict.Fail, Code: "TRACE_NOT_OF_PROJECT", Checked: len(e.Frames), Tasks: []specialist.Task{},
			Reason:   "none of the trace's " + textfile.Count(len(e.Frames), "frame") + " is in this project, so no scenario was written",
			Findings: []specialist.Finding{{Severity: specialist.High, Rule: "foreign-trace", Message: e.Message + " in " + e.Frames[0].File}},
			Next:     "Run this in the project that the trace came from. Map a bundled or minified trace to its source first.",
		}, nil
	}
	if _, err := sealed.Read(e.Scenario); err != nil {
		return specialist.Assessment{}, err
	}
	next := "Write the regression test that " + e.Scenario + " names, and see it fail before the fix."
	if in.Reproducer != "" {
		next = "Run " + e.Scenario + ", and see it fail before the fix."
	}
	return specialist.Assessment{
		Verdict: verdict.Pass, Checked: len(e.Frames), Reason: "wrote " + e.Scenario + ", pending review; nothing was run", Next: next,
		Findings: []specialist.Finding{{Severity: specialist.Info, Rule: "origin", Path: e.Ours[0].File, Line: e.Ours[0].Line, Message: e.Message}},
		Tasks:    []specialist.Task{{Topic: "review", Title: "Review " + e.Scenario, Body: next}},
		Extra: struct {
			Path string `json:"scenario_path"`
		}{e.Scenario},
	}, nil
}

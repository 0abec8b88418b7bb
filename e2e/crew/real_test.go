package crew_test

import (
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/crew"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/fakeseat"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

// builder is Gemini's model. It plants a typo, and mends it once the work comes back.
func builder(r mockmodel.Request) mockmodel.Reply {
	if !strings.Contains(r.Body, "phase build, kind") || !r.Offers("write_file") || r.Turn > 0 {
		return mockmodel.Say(fakeseat.Account)
	}
	script := "echo helo\n"
	if strings.Contains(r.Body, "is misspelt") {
		script = "echo hello\n"
	}
	return mockmodel.Reply{Calls: []mockmodel.ToolCall{
		{Name: "write_file", Args: mockmodel.Args{"file_path": "greet.sh", "content": script}},
		{Name: "write_file", Args: mockmodel.Args{"file_path": "scenarios/greet.md", "content": scenario}},
	}}
}

// reviewer is opencode's model. It runs the script, and judges what that prints.
func reviewer(r mockmodel.Request) mockmodel.Reply {
	switch {
	case !r.Offers("bash"):
		return mockmodel.Say("A title")
	case r.Turn == 0:
		return mockmodel.Call("bash", mockmodel.Args{"command": "sh greet.sh", "description": "Run it"})
	case strings.Contains(r.LastResult(), "hello"):
		return mockmodel.Say("It greets.\nVERDICT: PASS")
	}
	return mockmodel.Say("The greeting is misspelt: " + strings.TrimSpace(r.LastResult()) + "\nVERDICT: REJECT")
}

func TestOpencodeCatchesGeminisDefectOverACP(t *testing.T) {
	t.Parallel()
	r := rig{Project: testkit.NewProject(t, map[string]string{"README.md": "A shop.\n"})}
	r.Commit("Start")
	mockmodel.UseCLI(r.Project, "gemini", mockmodel.Start(t, builder))
	mockmodel.UseCLI(r.Project, "opencode", mockmodel.Start(t, reviewer))
	r.Env = append(r.Env, "GEMINI_MODEL=gemini-2.5-pro")

	r.start(crew.AwaitingHuman, "--workflow", "feature")
	v := r.answer(crew.AwaitingHuman)
	if v.Gate.Verdict == nil || v.Gate.Verdict.By != "opencode" {
		t.Fatalf("the gate is not on opencode's review: %+v", v.Gate)
	}
	holds(t, v.Gate.Reason, "misspelt: helo")
	r.answer(crew.AwaitingHuman, "--send-back")
	v = r.answer(crew.Completed)

	equal(t, "the work", r.Git("show", "wicked/r:greet.sh"), "echo hello")
	equal(t, "fallbacks from ACP", len(r.events("acpFallback")), 0)
	equal(t, "that some usage went unreported", v.Burn.Total.Partial, false)
	equal(t, "the main checkout's changes", r.Git("status", "--porcelain"), "")
}

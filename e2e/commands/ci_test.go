package commands_test

import (
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/wicked-testing/wicked-testing/internal/cibootstrap"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

// scriptOf takes the commands out of a workflow as its provider would.
func scriptOf(t *testing.T, provider, text string) string {
	if provider == "jenkins" {
		script := regexp.MustCompile(`(?s)sh '''(.*?)'''`).FindStringSubmatch(text)[1]
		if strings.Contains(script, `\`) {
			t.Error("Groovy would read a backslash")
		}
		return script
	}
	var workflow struct {
		Jobs struct {
			Gate struct{ Steps []struct{ Run string } }
		}
		GitLab struct{ Script []string } `yaml:"wicked-testing"`
		Steps  []struct{ Command string }
	}
	testkit.Must(t, yaml.Unmarshal([]byte(text), &workflow))
	script := strings.Join(workflow.GitLab.Script, "\n")
	for _, step := range workflow.Jobs.Gate.Steps {
		script += step.Run
	}
	for _, step := range workflow.Steps {
		script += regexp.MustCompile(`\$(\$?)`).ReplaceAllString(step.Command, "$1")
	}
	return script
}

func TestEachWorkflowsCommandsRunTheGateAgainstTheBase(t *testing.T) {
	for provider, sign := range map[string]string{
		"github-actions": ".github/workflows/README", "gitlab": ".gitlab-ci.yml", "jenkins": "Jenkinsfile", "buildkite": ".buildkite/pipeline.yml",
	} {
		t.Run(provider, func(t *testing.T) {
			checked := scenario("greets", "cat word.txt", "output contains `hello`")
			p := testkit.NewProject(t, map[string]string{sign: "", "word.txt": "hello", "scenarios/greets.md": checked})
			var written cibootstrap.Result
			if result := p.RunJSON(&written, "ci-bootstrap"); written.Provider != provider || written.Action != cibootstrap.Created {
				t.Fatalf("got %s", result.Stdout)
			}
			p.Commit("base")
			base := p.Git("rev-parse", "HEAD")
			p.Git("clone", "-q", "--bare", ".", "../origin.git")
			p.Git("remote", "add", "origin", "../origin.git")
			p.Git("fetch", "-q", "origin")
			p.Git("checkout", "-q", "--detach")
			p.Write("../home/.local/bin/wicked-testing", "#!/bin/sh\nexec '"+testkit.Binary(t)+"' \"$@\"\n")
			p.Env = append(p.Env, "PATH="+p.Home+"/.local/bin:/usr/bin:/bin")
			p.Env = append(p.Env, map[string][]string{
				"github-actions": {"BASE=" + base, "GITHUB_STEP_SUMMARY=" + p.Home + "/summary.md"}, "gitlab": {"CI_MERGE_REQUEST_DIFF_BASE_SHA=" + base},
				"jenkins": {"CHANGE_TARGET=main"}, "buildkite": {"BUILDKITE_PULL_REQUEST_BASE_BRANCH=main"},
			}[provider]...)
			script := scriptOf(t, provider, p.Read(written.TargetPath))
			for _, c := range []struct{ change, word, scenario, prose, says string }{
				{"harmless", "hello there", checked, "", "PASS"},
				{"bug", "bye", checked, "", "FAIL"},
				{"weakened check", "goodbye", scenario("greets", "cat word.txt", "Exit code 0"), "", "approve"},
				{"prose with no judge", "hello you", checked, scenario("polite", "cat word.txt", "The greeting is polite"), "PARTIAL"},
			} {
				p.Write("word.txt", c.word)
				if p.Write("scenarios/greets.md", c.scenario); c.prose != "" {
					p.Write("scenarios/polite.md", c.prose)
				}
				p.Commit(c.change)
				out, err := p.Command("sh", "-ec", script).CombinedOutput()
				if (err == nil) != (c.change == "harmless") || !strings.Contains(string(out), c.says) || !diskfile.Exists(p.Path(".wicked-testing/report.html")) {
					t.Errorf("a %s change gave %v:\n%s", c.change, err, out)
				}
			}
			if provider == "github-actions" {
				if out, err := p.Command(testkit.Program(t, "actionlint"), written.TargetPath).CombinedOutput(); err != nil {
					t.Errorf("actionlint: %v\n%s", err, out)
				}
			}
		})
	}
}

func TestOnlyAManagedWorkflowIsReplaced(t *testing.T) {
	const file = ".gitlab-ci.wicked-testing.yml"
	p := testkit.NewProject(t, nil)
	expect := func(action, code string, args ...string) {
		t.Helper()
		var written cibootstrap.Result
		if result := p.RunJSON(&written, append([]string{"ci-bootstrap"}, args...)...); written.Action != action || result.Code != code || (result.Exit == 3) != (code != "") {
			t.Errorf("%v gave %s", args, result.Stdout)
		}
	}
	expect("", "ERR_NO_PROVIDER")
	expect("", "ERR_TEMPLATE_NOT_FOUND", "--provider=travis")
	expect(cibootstrap.WouldCreate, "", "--provider=GitLab", "--dry-run")
	expect(cibootstrap.Created, "", "--provider=gitlab")
	expect(cibootstrap.WouldReplace, "", "--provider=gitlab", "--dry-run")
	expect(cibootstrap.Replaced, "", "--provider=gitlab")
	_, own, _ := strings.Cut(p.Read(file), "\n")
	p.Write(file, own)
	if expect(cibootstrap.Unmanaged, "ERR_TEMPLATE_UNMANAGED", "--provider=gitlab"); p.Read(file) != own {
		t.Error("the user's file was replaced")
	}
}

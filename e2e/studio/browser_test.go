package studio_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/fakeseat"
	"github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const markup = `<img src=x onerror="window.ran = true">`

func scenario(name, command, expect string) string {
	return fmt.Sprintf("---\nname: %s\n---\n## Steps\n### Step 1: Run it\n```bash\n%s\n```\n**Expect**: %s\n", name, command, expect)
}

// crewOfTwo builds an export with a defect, finds it, and mends it.
func crewOfTwo(p fakeseat.Prompt) fakeseat.Act {
	switch {
	case p.Phase == "ballot":
		return fakeseat.Act{Say: "RECOMMENDATION: 1 it knows shell scripts\nTOP_RISK: quoting"}
	case p.Phase == "design":
		return fakeseat.Act{Say: fakeseat.Account + markup +
			"\nASSUMPTION[external-transform] library=iconv transform=folds accents confidence=needs-research :: names may lose letters"}
	case p.Phase == "build" && p.Nth == 0:
		return fakeseat.Act{Shell: `echo 'while read -r id name; do echo "$id,$name"; done <orders.txt' >export.sh`, Say: "Added export.sh."}
	case p.Phase == "build":
		return fakeseat.Act{Shell: `sed -i 's/,$name/,\\"$name\\"/' export.sh`, Say: "Names are quoted now."}
	case p.Phase == "adversarial-review" && p.Nth == 0:
		return fakeseat.Act{Say: "1. A name with a comma splits into two columns: export.sh does not quote it.\nVERDICT: REJECT"}
	}
	return fakeseat.Act{Say: fakeseat.Account + "\nVERDICT: PASS"}
}

// With WT_SCREENSHOTS set to a folder, this keeps a picture of each page.
func TestThePageInChromium(t *testing.T) {
	chromium, modules, node := testkit.Program(t, "chromium"), testkit.Installed(t, "web/node_modules"), testkit.Installed(t, "node/bin/node")
	p := newProject(t)
	p.Write("scenarios/greets.md", scenario("greets", "echo hello", "output contains `hello`"))
	p.Commit("Add a scenario")
	p.Write("other/coin.md", scenario("coin", `echo '`+markup+`'; test -e "$HOME/heads"`, "Exit code 0"))
	p.Write("other/tone.md", scenario("tone", "echo Sorry", "The apology sounds sincere"))
	p.Write("scenarios/greets.md", scenario("greets", "echo hello", "Exit code 0"))
	p.Run("acceptance", "other", "scenarios")
	mockmodel.WriteHome(p, "heads", "")
	p.Run("acceptance", "other/coin.md")
	p.Run("dispute", "scenarios/greets.md", "--reason", "The greeting has changed")
	machine := append([]string{}, p.Env...)
	s := open(p, crewOfTwo)

	// The browser needs the machine's programs, and starts no AI CLI.
	p.Env = append(machine, "NODE_PATH="+modules)
	script := filepath.Join(testkit.RepoRoot(), "e2e/studio/testdata/drive.cjs")
	if out, err := p.Command(node, script, chromium, s.address.String(), cmp.Or(os.Getenv("WT_SCREENSHOTS"), t.TempDir())).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if sent := s.Prompts("build")[1].Text; !strings.Contains(sent, "Quote every name") || !strings.Contains(sent, "two columns") {
		t.Errorf("the work came back with:\n%s", sent)
	}
	var list struct {
		Runs []struct {
			ID string `json:"run_id"`
		}
	}
	p.RunJSON(&list, "crew", "status")
	for _, page := range []string{"runs", "runs/" + list.Runs[0].ID} {
		specialisttest.Want(p, verdict.Pass, "a11y-test-engineer", fmt.Sprintf(`{"target": "%s#/%s", "waive_manual_review": true}`, s.address, page))
	}
}

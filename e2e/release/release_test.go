//go:build unix

package release_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

// scriptedGo stands for the suite's `go`, and gives each tier one package. $BROKEN names the one that fails.
const scriptedGo = `#!/usr/bin/env bash
echo "$* no-skip=$WT_TEST_NO_SKIP update=$WT_UPDATE" >>"$HOME/go.log"
status=0
for package in e2e/catalogue internal/plan e2e/gate e2e/release; do
  case $1:$BROKEN in
    list:*) echo "m/$package" ;;
    *:"$package") printf 'FAIL\tm/%s [build failed]\n' "$package"; status=1 ;;
    *:"no $package") ;;
    *) printf 'ok  \tm/%s\t0.1s\n' "$package" ;;
  esac
done
[ "$BROKEN" != go ] || status=2
[ "$BROKEN" != tree ] || echo changed >>.gitignore
exit $status
`

// checkout has our real release and suite scripts, and scripted ones for the slow work that they call.
func checkout(t *testing.T, broken string) *testkit.Project {
	p := testkit.NewProject(t, map[string]string{
		".gitignore":                  "/dist/\n",
		".ci/env":                     "export PATH=$PWD/bin:$PATH\n",
		".ci/install":                 "#!/bin/sh\n[ \"$BROKEN\" != install ]\n",
		"bin/go":                      scriptedGo,
		"internal/version/version.go": "const Number = \"1.2.3\"\n",
		"scripts/package":             "#!/bin/sh\n[ \"$BROKEN\" != package ] && mkdir -p dist\n",
	})
	for _, name := range []string{"scripts/release", "scripts/suite", "scripts/version"} {
		p.Write(name, ours(t, name))
	}
	p.Commit("start")
	p.Env = append(p.Env, "BROKEN="+broken, "WT_UPDATE=1")
	return p
}

func ours(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(testkit.RepoRoot(), name))
	testkit.Must(t, err)
	return string(text)
}

func want(p *testkit.Project, exit int, text, command string) {
	p.T.Helper()
	cmd := p.Command(testkit.Program(p.T, "bash"), "-c", command)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != exit || !strings.Contains(string(out), text) {
		p.T.Fatalf("%s exited %d, want %d and %q:\n%s", command, cmd.ProcessState.ExitCode(), exit, text, out)
	}
}

func TestAnyFailureRefusesTheReleaseAndItsDryRun(t *testing.T) {
	for broken, says := range map[string]string{
		"e2e/catalogue": "Tier 0, catalogue: FAIL", "internal/plan": "Tier 1, decision rules: FAIL",
		"e2e/gate": "Tier 2, sample projects: FAIL", "e2e/release": "Tier 3, release: FAIL",
		"no e2e/gate": "Tier 2, sample projects: NOT RUN", "go": "the suite failed",
		"install": "could not be installed", "package": "could not be built", "tree": "the work tree",
	} {
		t.Run(broken, func(t *testing.T) {
			p := checkout(t, broken)
			want(p, 1, says, "scripts/release --dry-run")
			want(p, 1, says, "scripts/release")
			if p.Git("tag") != "" || diskfile.Exists(p.Path("dist")) {
				t.Error("it tagged or packaged all the same")
			}
		})
	}
}

func TestOnlyARealReleaseTags(t *testing.T) {
	p := checkout(t, "")
	want(p, 64, "usage", "scripts/release --dryrun")
	want(p, 0, "dry run: v1.2.3 passed", "scripts/release --dry-run")
	if log := p.Read("../home/go.log"); p.Git("tag") != "" || !strings.HasSuffix(log, " ./... no-skip=1 update=\n") || strings.Count(log, "\n") != 1 {
		t.Errorf("tags: %q; go was run as: %s", p.Git("tag"), log)
	}
	want(p, 0, "git push origin v1.2.3", "scripts/release")
	if tags := p.Git("tag", "--points-at", "HEAD"); tags != "v1.2.3" {
		t.Errorf("tags: %q", tags)
	}

	p.Write("notes", "")
	want(p, 1, "the work tree has changes", "scripts/release --dry-run")
	p.Commit("more")
	want(p, 1, "the tag of another commit", "scripts/release --dry-run")
}

func TestTiersRunAlone(t *testing.T) {
	p := checkout(t, "")
	want(p, 0, "Tier 2", "source .ci/env; scripts/suite 0 2")
	want(p, 0, "20m m/e2e/catalogue m/e2e/gate no-skip", "cat ~/go.log")
	want(p, 64, "usage", "scripts/suite 4")
}

func TestCICallsTheSameSuite(t *testing.T) {
	if !strings.Contains(ours(t, ".ci/run"), "\nWT_TEST_NO_SKIP=1 scripts/suite\n") {
		t.Error(".ci/run does not call scripts/suite")
	}
}

func TestOneFailedInstallerFailsThemAll(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{
		".ci/install":          ours(t, ".ci/install"),
		".ci/tools/00-base.sh": "touch node",
		".ci/tools/10-one.sh":  "echo no such package >&2; test -z \"$BROKEN\"",
		".ci/tools/20-two.sh":  "test -e node",
	})
	want(p, 0, "20-two.sh finished", ".ci/install")
	want(p, 1, "10-one.sh: no such package", "BROKEN=1 .ci/install")
}

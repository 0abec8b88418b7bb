package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

const (
	echoSteps    = 20
	echoScenario = "scenarios/echo.md"
)

// echoes repeats a text for each step, with its number in place of #N.
func echoes(text string) string {
	var all strings.Builder
	for n := 1; n <= echoSteps; n++ {
		all.WriteString(strings.ReplaceAll(text, "#N", fmt.Sprint(n)))
	}
	return all.String()
}

// echoFiles has the same work for each runner: a shell echoes, and the exit code and the output are checked.
func echoFiles() map[string]string {
	return map[string]string{
		echoScenario: echoes("### Step #N: Echo\n```bash\necho step #N\n```\n**Assert**:\n- stdout CONTAINS \"step #N\"\n\n"),
		"echo.txtar": echoes("exec bash -c 'echo step #N'\nstdout 'step #N'\n"),
		"echo.t":     echoes("  $ echo step #N\n  step #N\n"),
		"echo.bats":  echoes("@test \"step #N\" {\n  run echo step #N\n  [ \"$status\" -eq 0 ]\n  [ \"$output\" = \"step #N\" ]\n}\n"),
	}
}

func steps(l *lab) error {
	dir, err := l.project("steps", echoFiles())
	if err != nil {
		return err
	}
	sides := []side{l.program("acceptance, 20 echo steps", dir, l.binary, "acceptance", echoScenario), l.bareBash(dir)}
	for _, rival := range [][]string{{"testscript", "echo.txtar"}, {"cram", "--shell=bash", "echo.t"}, {"bats", "echo.bats"}} {
		path, err := exec.LookPath(rival[0])
		if err != nil {
			path, err = exec.LookPath(rival[0] + "3") // Debian's cram
		}
		if err != nil {
			fmt.Printf("  %s is not installed, so it is not measured\n", rival[0])
			continue
		}
		sides = append(sides, l.program(rival[0], dir, append([]string{path}, rival[1:]...)...))
	}
	got, err := l.compare(31, sides...)
	if err != nil {
		return err
	}
	l.report("acceptance / bare bash", ratio(got[0], got[1]), 1.5)
	for i := 2; i < len(sides); i++ {
		l.report(sides[i].name+" / bare bash", ratio(got[i], got[1]), 0)
		l.report("acceptance / "+sides[i].name, ratio(got[0], got[i]), 1)
	}
	return nil
}

func (l *lab) bareBash(dir string) side {
	return side{"20 bare bash -c", func() (sum sample, err error) {
		bash, err := exec.LookPath("bash")
		for n := 1; n <= echoSteps && err == nil; n++ {
			var one sample
			one, err = l.program("", dir, bash, "-c", fmt.Sprint("echo step ", n)).run()
			sum.wall, sum.cpu = sum.wall+one.wall, sum.cpu+one.cpu
		}
		return sum, err
	}}
}

func history(l *lab) error {
	runs := l.scaled(10_000)
	old, err := l.kept(fmt.Sprint("history-", runs), func(dir string) error { return l.fillHistory(dir, runs) })
	if err != nil {
		return err
	}
	young, err := l.project("history-new", echoFiles())
	if err != nil {
		return err
	}
	got, err := l.compare(31,
		l.program(fmt.Sprintf("acceptance after %d runs", runs), old, l.binary, "acceptance", echoScenario),
		l.program("acceptance in a new project", young, l.binary, "acceptance", echoScenario))
	if err == nil {
		l.report("old / new", ratio(got[0], got[1]), 1.25)
	}
	return err
}

// fillHistory runs the scenario once, and signs that run into the journal again and again under new ids.
func (l *lab) fillHistory(dir string, runs int) error {
	if err := errors.Join(l.commit(dir, echoFiles()), l.writeLedger(dir, runs), finish(l.command(dir, l.binary, "acceptance", echoScenario))); err != nil {
		return err
	}
	key, err := keys.Load(dir)
	if err != nil {
		return err
	}
	past, err := journal.Read(dir, keys.Trust{key.Public()})
	if err != nil {
		return err
	}
	verdicts, err := journal.Of[journal.Verdict](past)
	for i := 1; i < runs && err == nil; i++ {
		v := verdicts[0].Value
		v.RunID = stamp.NewID()
		err = errors.Join(journal.Append(dir, key, v.RunStarted), journal.Append(dir, key, v), l.ctx.Err())
	}
	return err
}

func jobs(l *lab) error {
	const atOnce, nap = 8, 200 * time.Millisecond
	count, files := l.scaled(100), map[string]string{}
	for i := range count {
		files[fmt.Sprintf("scenarios/nap-%d.md", i)] = fmt.Sprintf("### Step 1: Nap\n```bash\nsleep %g\n```\n**Expect**: Exit code 0\n", nap.Seconds())
	}
	dir, err := l.project("jobs", files)
	if err != nil {
		return err
	}
	got, err := l.compare(5, l.program(fmt.Sprintf("%d scenarios, --jobs %d", count, atOnce), dir, l.binary, "acceptance", "scenarios", "--jobs", fmt.Sprint(atOnce)))
	if err == nil {
		ideal := sample{wall: time.Duration((count+atOnce-1)/atOnce) * nap}
		l.report(fmt.Sprint("that / the ideal ", ideal.wall), ratio(got[0], ideal), 1.25)
	}
	return err
}

func gate(l *lab) error {
	count := l.scaled(20_000)
	dir, err := l.kept(fmt.Sprint("gate-", count), func(dir string) error {
		files := echoFiles()
		for i := range count {
			files[fmt.Sprintf("lib/%02d/%d/file%d.js", i%50, i%8, i)] = fmt.Sprintf("export const value = %d;\n", i)
		}
		if err := l.commit(dir, files); err != nil {
			return err
		}
		return errors.Join(finish(l.command(dir, "git", "checkout", "-q", "-b", "work")),
			os.WriteFile(filepath.Join(dir, "lib/00/0/file0.js"), []byte("export const value = -1;\n"), 0o644))
	})
	if err == nil {
		err = finish(l.command(dir, l.binary, "gate", "--run"))
	}
	if err != nil {
		return err
	}
	got, err := l.compare(31, l.program(fmt.Sprintf("gate on %d files", count), dir, l.binary, "gate"),
		l.program("git status", dir, "git", "status"), l.program("start-up (--version)", dir, l.binary, "--version"))
	if err == nil {
		l.report("(gate - start-up) / git status", ratio(sample{wall: got[0].wall - got[2].wall}, got[1]), 3)
	}
	return err
}

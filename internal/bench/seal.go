package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/project"
)

// sealParts is how many steps share the output, since one may keep only 256 MiB.
const sealParts = 4

func seal(l *lab) error {
	megabytes := l.scaled(1000)
	large, err := l.sealSides(megabytes)
	if err != nil {
		return err
	}
	small, err := l.sealSides(megabytes / 10)
	if err != nil {
		return err
	}
	got, err := l.compare(3, append(large, small[:2]...)...)
	if err == nil {
		l.report("sealing / sha256sum", ratio(got[0], got[2]), 1.3)
		l.report("verifying / sha256sum", ratio(got[1], got[2]), 1.3)
	}
	return err
}

// sealSides seal a log that steps print, verify the newest such run, and hash the same bytes with sha256sum.
func (l *lab) sealSides(megabytes int) ([]side, error) {
	logs, err := l.kept(fmt.Sprint("log-", megabytes), func(dir string) error {
		return writeLog(filepath.Join(dir, "part.log"), megabytes*megabyte/sealParts)
	})
	if err != nil {
		return nil, err
	}
	part, sha256sum := filepath.ToSlash(filepath.Join(logs, "part.log")), []string{"sha256sum"}
	var scenario strings.Builder
	for n := 1; n <= sealParts; n++ {
		fmt.Fprintf(&scenario, "### Step %d: Print\n```bash\ncat '%s'\n```\n", n, part)
		sha256sum = append(sha256sum, part)
	}
	dir, err := l.project(fmt.Sprint("seal-", megabytes), map[string]string{"scenarios/log.md": scenario.String()})
	evidence := filepath.Join(project.DataDir(dir), "evidence")
	sealing := side{fmt.Sprintf("capturing and sealing %d MB", megabytes), func() (sample, error) {
		if err := os.RemoveAll(evidence); err != nil {
			return sample{}, err
		}
		return l.watched("", dir, l.binary, "acceptance", "scenarios/log.md", "--phase", "execute").run()
	}}
	verifying := side{fmt.Sprintf("verifying %d MB", megabytes), func() (sample, error) {
		runs, err := os.ReadDir(evidence)
		if err != nil || len(runs) != 1 {
			return sample{}, errors.Join(err, errors.New("there is no one run to verify"))
		}
		return l.watched("", dir, l.binary, "verify", runs[0].Name()).run()
	}}
	return []side{sealing, verifying, l.program(fmt.Sprintf("sha256sum of %d MB", megabytes), dir, sha256sum...)}, err
}

// writeLog writes size bytes of seeded lines like a server's.
func writeLog(path string, size int) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w, random := bufio.NewWriter(f), rand.New(rand.NewPCG(1, 2))
	for written, n := 0, 0; written < size && err == nil; written += n {
		n, err = fmt.Fprintf(w, "INFO request %016x GET /orders/%d answered 200 in %d ms\n", random.Uint64(), random.IntN(1e6), random.IntN(900))
	}
	return errors.Join(err, w.Flush(), f.Truncate(int64(size)), f.Close())
}

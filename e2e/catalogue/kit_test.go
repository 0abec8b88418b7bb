// Package catalogue_test is tier 0 of our suite: the catalogue, the docs and the versions agree with each other.
package catalogue_test

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

// The checks, as the exceptions file names them.
const (
	registered = "registered"
	documented = "documented"
	tested     = "tested"
	links      = "links"
	examples   = "examples"
	runnable   = "runnable"
	versions   = "versions"
	blocklist  = "blocklist"
)

var checks = []string{registered, documented, tested, links, examples, runnable, versions, blocklist}

// findings says what is wrong with each subject.
type findings map[string]string

type exception struct{ Check, Subject, Reason string }

func (e exception) isSound() bool {
	return slices.Contains(checks, e.Check) && e.Subject != "" && strings.TrimSpace(e.Reason) != ""
}

// covers takes the subject itself, or one that goes on with more words.
func (e exception) covers(check, subject string) bool {
	return e.isSound() && e.Check == check && strings.HasPrefix(subject+" ", e.Subject+" ")
}

func exceptions(t *testing.T) (entries []exception) {
	text, err := os.ReadFile("testdata/exceptions.yaml")
	testkit.Must(t, err)
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	testkit.Must(t, decoder.Decode(&entries))
	return entries
}

// unexcused lists the findings that no exception covers, and the check's exceptions that cover none.
func unexcused(check string, found findings, entries []exception) (faults []string) {
	subjects := slices.Sorted(maps.Keys(found))
	for _, subject := range subjects {
		if !slices.ContainsFunc(entries, func(e exception) bool { return e.covers(check, subject) }) {
			faults = append(faults, subject+": "+found[subject])
		}
	}
	for _, e := range entries {
		if e.Check == check && !slices.ContainsFunc(subjects, func(subject string) bool { return e.covers(check, subject) }) {
			faults = append(faults, e.Subject+": its exception covers nothing")
		}
	}
	return faults
}

func report(t *testing.T, check string, found findings) {
	t.Helper()
	if faults := unexcused(check, found, exceptions(t)); len(faults) > 0 {
		t.Errorf("mend these, or give a reason under `check: %s` in testdata/exceptions.yaml:\n%s", check, strings.Join(faults, "\n"))
	}
}

func TestEachExceptionHasAReason(t *testing.T) {
	for _, e := range exceptions(t) {
		if !e.isSound() {
			t.Errorf("%+v needs a subject, a reason, and a check out of %v", e, checks)
		}
	}
}

func TestAnExceptionCoversOnlyItsOwnFinding(t *testing.T) {
	got := unexcused(tested, findings{"crew start": "x", "crewman": "x", "gate": "x", "run": "x"},
		[]exception{{tested, "crew", "why"}, {tested, "gate", " "}, {links, "run", "why"}})
	if want := []string{"crewman: x", "gate: x", "run: x", "gate: its exception covers nothing"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

var readRepository = sync.OnceValues(func() (map[string]string, error) {
	names, err := exec.Command("git", "-C", testkit.RepoRoot(), "ls-files", "-z", "--cached", "--others", "--exclude-standard").Output()
	files := map[string]string{}
	for name := range strings.SplitSeq(string(names), "\x00") {
		if text, err := os.ReadFile(filepath.Join(testkit.RepoRoot(), name)); err == nil {
			files[name] = string(text)
		}
	}
	return files, err
})

// repository is the text of each file that git does not ignore.
func repository(t *testing.T) map[string]string {
	files, err := readRepository()
	if err != nil {
		testkit.Lacking(t, "needs a git checkout: %v", err)
	}
	return files
}

// manual is the pages that people read.
func manual(t *testing.T) map[string]string {
	pages := maps.Clone(repository(t))
	maps.DeleteFunc(pages, func(name, _ string) bool {
		isPage := path.Base(name) == "README.md" || strings.HasPrefix(name, "docs/") && path.Ext(name) == ".md"
		return !isPage || strings.Contains(name, "testdata/")
	})
	return pages
}

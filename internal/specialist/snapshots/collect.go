package snapshots

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/specialist"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const maxSnapshotBytes = 64 << 20

var (
	snapshotName = lazyre.New(`(?i)\.(snap|snapshot|ambr|golden)$|\.(approved|verified|golden)\.\w+$|(^|/)(__snapshots__|__image_snapshots__|[^/]+\.\w+-snapshots)/|(^|/)testdata/(.+/)?golden/`)
	blessing     = lazyre.New(`(?i)^(\w+(\(.*\))?: *)?(updat|regen|re-?record|refresh|accept|bless|fix)\w* +(\w+ +){0,2}(snap|golden)|--update-?snapshot|\b(jest|vitest) -u\b`)
	comparesWith = lazyre.New(`(?i)snap|golden|approv|verify|screenshot`)
)

func isSnapshot(name string) bool { return snapshotName().MatchString(name) }

func collect(ctx context.Context, run *specialist.Run, g specialist.Reads, in input) error {
	target, err := run.Target(in.Target)
	if err != nil {
		return err
	}
	paths, err := worktree.Files(ctx, g.Project.Root())
	if err != nil {
		return err
	}
	paths = slices.DeleteFunc(paths, func(name string) bool { return diskfile.InFolder(name, "node_modules", "vendor") })
	users := &users{Reads: g, paths: paths, answers: map[string]bool{}}
	var all inventory
	for _, name := range paths {
		if !codefacts.Under(name, target) {
			continue
		}
		if all.Looked++; !isSnapshot(name) {
			continue
		}
		text, err := g.Project.ReadText(name, maxSnapshotBytes)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			run.Doubt("%v", err)
		}
		s := snapshot{Path: name, Orphaned: users.missingFor(name)}
		if !bytes.ContainsRune(text, 0) {
			s.Lines = bytes.Count(text, []byte("\n"))
		}
		all.Snapshots = append(all.Snapshots, s)
	}
	if len(all.Snapshots) > 0 {
		if err := addHistory(ctx, g.Project.Root(), all.Snapshots); err != nil {
			run.Note("Age and rubber-stamping were not checked: %v", err)
		}
	}
	return run.WriteJSON(inventoryFile, all)
}

// addHistory marks a snapshot as stamped when its last commit rewrote it, and says or does nothing but that.
func addHistory(ctx context.Context, root string, snapshots []snapshot) error {
	commits, err := git.Log(ctx, root, git.LogQuery{})
	touching := map[string][]*git.Commit{}
	for i, commit := range commits {
		for _, file := range commit.Files {
			touching[file] = append(touching[file], &commits[i])
		}
	}
	for i := range snapshots {
		s := &snapshots[i]
		history := touching[s.Path]
		if len(history) == 0 {
			continue
		}
		last := history[0]
		s.Changed = last.Time
		if len(history) > 1 && (blessing().MatchString(last.Subject) || !slices.ContainsFunc(last.Files, func(f string) bool { return !isSnapshot(f) })) {
			s.Stamped = fmt.Sprintf("rewritten by %.8s %q, a commit only for snapshots", last.ID, textfile.Clip(last.Subject, 60))
		}
	}
	return err
}

// users finds the tests that could read a snapshot.
type users struct {
	specialist.Reads
	paths   []string
	answers map[string]bool
}

// missingFor says why no test uses the snapshot, or gives "". Names are often computed, so any sign of use counts.
func (u *users) missingFor(name string) string {
	if test := testFileOf(name); test != "" {
		if !slices.Contains(u.paths, test) {
			return "its test file " + test + " is gone"
		}
		return ""
	}
	owner, _, _ := strings.Cut("/"+path.Dir(name)+"/", "/testdata/")
	if owner = strings.Trim(owner, "/"); owner == path.Dir(name) {
		owner = path.Dir(owner)
	}
	used, known := u.answers[owner]
	if !known {
		used = slices.ContainsFunc(u.paths, func(source string) bool {
			if !codefacts.Under(source, owner) || lexer.LanguageOf(source) == "" {
				return false
			}
			text, err := u.Project.ReadText(source, codefacts.MaxFileBytes)
			return err != nil || comparesWith().Match(text) || bytes.Contains(text, []byte("testdata"))
		})
		u.answers[owner] = used
	}
	if used {
		return ""
	}
	return "no test near it compares with a stored file"
}

// testFileOf follows the naming of Jest, Vitest, syrupy and Playwright.
func testFileOf(name string) string {
	dir, stem := path.Dir(name), strings.TrimSuffix(path.Base(name), path.Ext(name))
	switch {
	case strings.HasSuffix(dir, "-snapshots") && lexer.LanguageOf(strings.TrimSuffix(dir, "-snapshots")) != "":
		return strings.TrimSuffix(dir, "-snapshots")
	case path.Base(dir) != "__snapshots__":
		return ""
	case path.Ext(name) == ".ambr":
		return path.Join(path.Dir(dir), stem+".py")
	case path.Ext(name) == ".snap" && lexer.LanguageOf(stem) != "":
		return path.Join(path.Dir(dir), stem)
	}
	return ""
}

package install

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

// nodeStamp is where the Node package notes its version.
const nodeStamp = "skills/." + version.Name + "-version"

func isOurName(path string) bool { return strings.HasPrefix(filepath.Base(path), version.Name) }

// legacyFiles lists the prompt files and folders that the Node package installed in a target.
// They tell a model to grade its own work, under the same names as our tools.
func (t Target) legacyFiles() (paths []string) {
	folder := os.DirFS(t.Dir)
	collect := func(pattern string, isLegacy func(text []byte) bool) {
		matches, _ := fs.Glob(folder, pattern)
		for _, match := range matches {
			if text, err := fs.ReadFile(folder, match); err == nil && !isOurs(text) && isLegacy(text) {
				paths = append(paths, filepath.Join(t.Dir, strings.TrimSuffix(match, "/SKILL.md")))
			}
		}
	}
	for _, pattern := range []string{"agents/wicked-testing-*.md", "commands/wicked-testing/*.md", "skills/wicked-testing-*/SKILL.md", nodeStamp} {
		collect(pattern, func([]byte) bool { return true })
	}
	// Its early releases used bare names, which the user may have given to skills of their own.
	for _, name := range []string{"acceptance-testing", "browser-automation", "scenario-authoring", "test-oracle", "test-runner", "test-strategy"} {
		collect("skills/"+name+"/SKILL.md", func(text []byte) bool { return bytes.Contains(text, []byte(version.Name)) })
	}
	return paths
}

// removeLegacy also forgets the Node package's files that an earlier install replaced, so that uninstall does not bring them back.
func (d *disk) removeLegacy(t Target, paths []string) error {
	for path, receipt := range d.book.Files {
		if diskfile.Contains(t.Dir, path) {
			d.book.Files[path] = fileReceipt{SHA256: receipt.SHA256}
		}
	}
	for _, path := range paths {
		if err := d.remove(path); err != nil {
			return err
		}
	}
	return nil
}

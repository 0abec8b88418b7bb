// Package project finds a project's root and names the folders that we keep data in.
package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

// DataDirName is the folder under the root that holds the ledger and the evidence.
const DataDirName = ".wicked-testing"

// ScenariosDirName is the folder under the root whose scenarios the gate requires.
const ScenariosDirName = "scenarios"

const ignoreAllButConfig = "*\n!config.json\n"

// Root is the absolute project root: explicit if given, else the nearest folder upward with
// .wicked-testing or .git, else the working directory. It is never / or the home folder.
func Root(explicit string) (string, error) {
	start, err := filepath.Abs(explicit)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil || !diskfile.IsDir(start) {
		return "", fault.New("ERR_NO_ROOT", "the project root %q is not a folder", explicit).WithFix("name an existing folder")
	}
	if isTooWide(start) {
		return "", fault.New("ERR_NO_ROOT", "%s cannot be a project root", start).
			WithFix("run this inside a project, or name one with --root (`root` in a tool call)")
	}
	if explicit != "" {
		return start, nil
	}
	for dir := start; !isTooWide(dir); dir = filepath.Dir(dir) {
		if diskfile.IsDir(DataDir(dir)) || diskfile.Exists(filepath.Join(dir, ".git")) {
			return dir, nil
		}
	}
	return start, nil
}

func isTooWide(dir string) bool {
	home, err := os.UserHomeDir()
	if err == nil {
		home, _ = filepath.EvalSymlinks(home)
	}
	return dir == filepath.Dir(dir) || dir == home
}

// DataDir is the project's data folder, which may not exist yet.
func DataDir(root string) string { return filepath.Join(root, DataDirName) }

// EvidenceDir is the folder of one run. The caller has checked the id.
func EvidenceDir(root, runID string) string {
	return filepath.Join(root, DataDirName, "evidence", runID)
}

// EnsureDataDir makes the data folder if it is missing. A new one keeps itself out of git,
// its config aside; an existing one is left as its owner has it.
func EnsureDataDir(root string) (string, error) {
	dir := DataDir(root)
	err := os.Mkdir(dir, 0o755)
	if errors.Is(err, fs.ErrExist) && !holdsOnlyConfig(dir) {
		_, _, err = diskfile.Inside(root, dir)
		return dir, err
	}
	if err == nil || errors.Is(err, fs.ErrExist) {
		err = os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(ignoreAllButConfig), 0o644)
	}
	if err != nil {
		return "", fault.New("ERR_JSON_WRITE_FAILED", "cannot create %s: %w", dir, err).WithFix("make the project folder writable")
	}
	return dir, nil
}

// holdsOnlyConfig recognises the data folder of a fresh clone, which has the config but no ignore file.
func holdsOnlyConfig(dir string) bool {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || diskfile.Exists(filepath.Join(dir, ".gitignore")) {
		return false
	}
	entries, err := os.ReadDir(dir)
	return err == nil && (len(entries) == 0 || len(entries) == 1 && entries[0].Name() == "config.json")
}

// UserDirVariable moves the user's config folder.
const UserDirVariable = "WICKED_TESTING_CONFIG_DIR"

// UserDir is the user's own config folder, outside any project: the key and the choice of judge live there.
// It may not exist yet.
func UserDir() (string, error) {
	if dir := os.Getenv(UserDirVariable); filepath.IsAbs(dir) {
		return dir, nil
	}
	base := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(base) {
		var err error
		if base, err = os.UserConfigDir(); err != nil {
			return "", fault.New("ERR_NO_CONFIG", "cannot find the user's config folder: %w", err).
				WithFix("set HOME or XDG_CONFIG_HOME")
		}
	}
	return filepath.Join(base, version.Name), nil
}

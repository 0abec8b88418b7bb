package install

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/configedit"
	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/prompts"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Change is something done to a file, or that a dry run would do.
type Change struct {
	Path string `json:"path"`
	// Action is created, updated, removed, restored, replaced (somebody else's, put back by uninstall), or kept (edited by the user).
	Action string `json:"action"`
	// Routine is set for a plain change to a file that is wholly ours.
	Routine bool `json:"-"`
}

// Why explains an action that a user would not expect.
func (c Change) Why() string {
	switch c.Action {
	case "kept":
		return " (you have edited it; --force overrides)"
	case "replaced":
		return " (uninstall puts the old one back)"
	}
	return ""
}

func (d *disk) record(path, action string) {
	_, isOurFile := d.book.Files[path]
	d.changes = append(d.changes, Change{path, action, isOurFile && action != "kept" && action != "replaced"})
}

// disk makes every change, and keeps the receipts. In a dry run it only lists the changes.
type disk struct {
	book    *receipts
	dryRun  bool
	force   bool
	changes []Change
}

// withDisk runs work while no other installer does.
func withDisk(dryRun, force bool, work func(*disk) error) error {
	if path, err := receiptsPath(); err == nil && !dryRun {
		unlock, err := diskfile.Lock(path + ".lock")
		if err != nil {
			return err
		}
		defer unlock()
	}
	book, err := loadReceipts()
	if err != nil {
		return err
	}
	d := &disk{book: book, dryRun: dryRun, force: force}
	return errors.Join(work(d), d.save())
}

func (d *disk) save() error {
	if d.dryRun {
		return nil
	}
	return d.book.save()
}

func (d *disk) takeChanges() []Change {
	changes := slices.Compact(d.changes)
	d.changes = nil
	return changes
}

// read returns nil for a missing file.
func read(path string) ([]byte, error) {
	text, err := textfile.ReadRaw(path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// write keeps a file's mode, and writes through a link, as dotfile managers need.
func (d *disk) write(path string, text []byte, action string) error {
	d.record(path, action)
	if d.dryRun {
		return nil
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode().Perm(); mode&0o200 == 0 {
			return &fs.PathError{Op: "write", Path: path, Err: fs.ErrPermission}
		}
	}
	if diskfile.Exists(path) {
		var err error
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	for dir := filepath.Dir(path); !diskfile.Exists(dir); dir = filepath.Dir(dir) {
		d.book.Made[dir] = true
	}
	return diskfile.Write(path, text, mode)
}

// remove also removes the folders above that we made, or that are named for us, once they are empty.
func (d *disk) remove(path string) error {
	d.record(path, "removed")
	if d.dryRun {
		return nil
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	delete(d.book.Made, path)
	for dir := filepath.Dir(path); (d.book.Made[dir] || isOurName(dir)) && os.Remove(dir) == nil; dir = filepath.Dir(dir) {
		delete(d.book.Made, dir)
	}
	return nil
}

func unparseable(path string, err error) error {
	return fault.New("ERR_CONFIG_UNPARSEABLE", "%s was left alone, because %w", path, err).WithFix("mend the file, and run this again")
}

// addEntry makes one edit to a CLI's own config file. purpose tells it from our other edits to that file.
func (d *disk) addEntry(path, purpose string, edit configedit.Edit) error {
	before, err := read(path)
	if err != nil {
		return err
	}
	undo := d.book.Entries[path][purpose]
	after, err := edit.Apply(before, &undo)
	if err != nil {
		return unparseable(path, err)
	}
	if bytes.Equal(before, after) && !d.book.Entries[path][purpose].Applied {
		// Our own entry, as a teammate committed it: uninstall should remove it, not restore it.
		undo.Replaced = ""
	}
	if d.book.Entries[path] == nil {
		d.book.Entries[path] = map[string]configedit.Undo{}
	}
	d.book.Entries[path][purpose] = undo
	if bytes.Equal(before, after) {
		return nil
	}
	action := "updated"
	if before == nil {
		action, d.book.Made[path] = "created", true
	}
	if err := d.save(); err != nil {
		return err
	}
	return d.write(path, after, action)
}

func (d *disk) removeEntry(path, purpose string, edit configedit.Edit) error {
	before, err := read(path)
	if err != nil {
		return err
	}
	after, err := edit.Revert(before, d.book.Entries[path][purpose])
	if err != nil {
		return unparseable(path, err)
	}
	switch {
	case bytes.Equal(before, after):
	case len(after) == 0 && d.book.Made[path]:
		err = d.remove(path)
	default:
		err = d.write(path, after, "updated")
	}
	if err == nil {
		d.forgetEntry(path, purpose)
	}
	return err
}

func (d *disk) forgetEntry(path, purpose string) {
	if delete(d.book.Entries[path], purpose); len(d.book.Entries[path]) == 0 {
		delete(d.book.Entries, path)
		delete(d.book.Made, path)
	}
}

func isOurs(text []byte) bool { return bytes.Contains(text, []byte(prompts.Marker)) }

// edited reports whether the user has changed a file since we wrote it.
func (d *disk) edited(path string, text []byte) bool {
	receipt, written := d.book.Files[path]
	return written && text != nil && receipt.SHA256 != digest.Bytes(text) && !d.force
}

// addFile writes a file that is wholly ours.
func (d *disk) addFile(path string, text []byte) error {
	before, err := read(path)
	if err != nil {
		return err
	}
	if d.edited(path, before) && !bytes.Equal(before, text) {
		d.record(path, "kept")
		return nil
	}
	receipt, written := d.book.Files[path]
	receipt.SHA256 = digest.Bytes(text)
	action := "updated"
	if before == nil {
		action = "created"
	} else if !written && !isOurs(before) {
		action, receipt.Replaced = "replaced", before
	}
	d.book.Files[path] = receipt
	if bytes.Equal(before, text) {
		return nil
	}
	if action == "replaced" {
		if err := d.save(); err != nil {
			return err
		}
	}
	return d.write(path, text, action)
}

func (d *disk) removeFile(path string) error {
	text, err := read(path)
	if err != nil {
		return err
	}
	receipt, written := d.book.Files[path]
	switch {
	case d.edited(path, text):
		d.record(path, "kept")
		return nil
	case receipt.Replaced != nil:
		err = d.write(path, receipt.Replaced, "restored")
	case text != nil && (written || isOurs(text)):
		err = d.remove(path)
	}
	if err == nil {
		delete(d.book.Files, path)
	}
	return err
}

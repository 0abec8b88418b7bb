package install

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/wicked-testing/wicked-testing/internal/configedit"
	"github.com/wicked-testing/wicked-testing/internal/doctor"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/prompts"
	"github.com/wicked-testing/wicked-testing/internal/version"
)

// Options are the flags of install, update and uninstall.
type Options struct {
	Selection
	// Force also overwrites or removes our files that the user has edited.
	Force    bool
	DryRun   bool
	SelfTest bool
	// Hooks adds the gate as a stop hook.
	Hooks bool
	// Judge is the back end to record; empty keeps the user's choice, or picks one.
	Judge     string
	Catalogue prompts.Catalogue
	// RemoveLegacy is asked about the Node package's files in a target.
	RemoveLegacy func(paths []string) bool
}

// Report is what was done.
type Report struct {
	Version             string         `json:"version"`
	DryRun              bool           `json:"dry_run"`
	Targets             []TargetReport `json:"targets"`
	Skills              int            `json:"skills"`
	Commands            int            `json:"commands"`
	LegacyLayoutRemoved []string       `json:"legacy_layout_removed"`
	Judge               string         `json:"judge,omitempty"`
	// JudgeIsolation is measured with the self-test. JudgeProblem says why the judge could not be started.
	JudgeIsolation string `json:"judge_isolation,omitempty"`
	JudgeProblem   string `json:"judge_problem,omitempty"`
}

// The statuses of a target.
const (
	StatusChanged   = "changed"
	StatusUnchanged = "unchanged"
	StatusSkipped   = "skipped"
	StatusFailed    = "failed"
)

// TargetReport is what was done to one target.
type TargetReport struct {
	Target
	Status string `json:"status"`
	// Error says why the target was skipped or failed.
	Error   string   `json:"error,omitempty"`
	Config  string   `json:"config"`
	Changes []Change `json:"changes,omitempty"`
	// Legacy are the Node package's files that are still there.
	Legacy   []string         `json:"legacy_files,omitempty"`
	SelfTest *doctor.SelfTest `json:"self_test,omitempty"`
	Notes    []string         `json:"notes,omitempty"`

	legacyRemoved []string
}

// Failed reports whether any target failed. One that cannot be written is only skipped.
func (r *Report) Failed() bool {
	return slices.ContainsFunc(r.Targets, func(t TargetReport) bool { return t.Status == StatusFailed })
}

// entry is one of our edits to a CLI's own config.
type entry struct {
	file, purpose string
	edit          configedit.Edit
}

func (t Target) serverEntry(program string) entry {
	return entry{t.client().serverFile(t), "server", t.client().serverEntry(program)}
}

func (e entry) present() bool {
	text, _ := read(e.file)
	found, _ := e.edit.Read(text)
	return found != nil
}

func (t Target) registered() bool { return t.serverEntry("").present() }

// files are the skills and commands, by absolute path.
func (t Target) files(catalogue prompts.Catalogue) map[string][]byte {
	files := map[string][]byte{}
	if commandFile := t.client().commandFile; commandFile != nil {
		for _, command := range prompts.Commands() {
			name, text := commandFile(command)
			files[filepath.Join(t.Dir, filepath.FromSlash(name))] = text
		}
	}
	for _, skill := range prompts.Skills() {
		name := version.Name + "-" + skill.Name
		files[filepath.Join(t.Dir, "skills", name, "SKILL.md")] = prompts.SkillFile(name, skill.Description, skill.Text(catalogue))
	}
	return files
}

// Install registers the server and writes the skills and commands. Doing it again changes only what is out of date.
func Install(ctx context.Context, o Options) (*Report, error) {
	if err := checkJudge(o.Judge); err != nil {
		return nil, err
	}
	report, err := eachTarget(o, func(d *disk, t *TargetReport) error {
		program, err := d.program(t.Scope)
		if err != nil {
			return err
		}
		if err := d.install(t, program, o); err != nil || !o.SelfTest || o.DryRun {
			return err
		}
		progress.Report(ctx, "testing the server for %s", t.CLI)
		t.SelfTest, err = doctor.RunSelfTest(ctx, program)
		return err
	})
	if err != nil {
		return nil, err
	}
	report.Skills, report.Commands = len(prompts.Skills()), len(prompts.Commands())
	if report.Judge, err = pickJudge(o, report.Targets); err == nil && o.SelfTest && !o.DryRun {
		report.JudgeIsolation, report.JudgeProblem = measureJudge(ctx)
	}
	return report, err
}

func (d *disk) install(t *TargetReport, program string, o Options) error {
	entries := append([]entry{t.serverEntry(program)}, t.wantedHooks(program, o.Hooks)...)
	for _, e := range entries {
		if err := d.addEntry(e.file, e.purpose, e.edit); err != nil {
			return err
		}
	}
	if !slices.Contains(d.book.Targets, t.Target) {
		d.book.Targets = append(d.book.Targets, t.Target)
	}
	t.note(t.client().note)
	if t.Scope == ScopeProject {
		t.note(t.client().projectNote)
	}
	if err := d.offerLegacyRemoval(t, o); err != nil {
		return err
	}
	files := t.files(o.Catalogue)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if err := d.addFile(path, files[path]); err != nil {
			return err
		}
	}
	return nil
}

func (t *TargetReport) note(text string) {
	if text != "" {
		t.Notes = append(t.Notes, text)
	}
}

func (d *disk) offerLegacyRemoval(t *TargetReport, o Options) error {
	paths := t.legacyFiles()
	if len(paths) == 0 || !o.RemoveLegacy(paths) {
		return nil
	}
	t.legacyRemoved = paths
	return d.removeLegacy(t.Target, paths)
}

// Uninstall takes out what Install put in. The user's key, choice of judge and ledgers stay.
func Uninstall(o Options) (*Report, error) {
	return eachTarget(o, func(d *disk, t *TargetReport) error {
		if err := d.removeHooks(t.Target); err != nil {
			return err
		}
		for _, e := range []entry{t.serverEntry("")} {
			if err := d.removeEntry(e.file, e.purpose, e.edit); err != nil {
				return err
			}
		}
		if err := d.offerLegacyRemoval(t, o); err != nil {
			return err
		}
		for _, path := range slices.Sorted(maps.Keys(t.files(nil))) {
			if err := d.removeFile(path); err != nil {
				return err
			}
		}
		d.book.Targets = slices.DeleteFunc(d.book.Targets, func(installed Target) bool { return installed == t.Target })
		return nil
	})
}

// eachTarget goes on after a target fails, so that one broken config does not keep the other CLIs waiting.
func eachTarget(o Options, work func(*disk, *TargetReport) error) (*Report, error) {
	targets, err := o.someTargets()
	if err != nil {
		return nil, err
	}
	report := &Report{Version: version.Number, DryRun: o.DryRun, LegacyLayoutRemoved: []string{}}
	return report, withDisk(o.DryRun, o.Force, func(d *disk) error {
		for _, target := range targets {
			t := TargetReport{Target: target, Config: target.serverEntry("").file}
			err := work(d, &t)
			t.Changes = d.takeChanges()
			t.settle(err)
			if t.legacyRemoved == nil {
				t.Legacy = t.legacyFiles()
			}
			report.Targets = append(report.Targets, t)
			report.LegacyLayoutRemoved = append(report.LegacyLayoutRemoved, t.legacyRemoved...)
		}
		return nil
	})
}

func (t *TargetReport) settle(err error) {
	switch {
	case errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS):
		t.Status, t.Error = StatusSkipped, err.Error()+"; make it writable, and run this again"
	case err != nil:
		t.Status, t.Error = StatusFailed, err.Error()
	case slices.ContainsFunc(t.Changes, func(c Change) bool { return c.Action != "kept" }):
		t.Status = StatusChanged
	default:
		t.Status = StatusUnchanged
	}
}

// Package prune drops old evidence. Verdicts stay in the ledger and the journal, and so does the evidence that the gate rests on.
package prune

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/gate"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/store"
)

// Request says what goes. At least one of the two limits is set.
type Request struct {
	OlderThan, MaxSize string
	DryRun             bool
}

// Result says what went, or would.
type Result struct {
	Removed    int      `json:"removed"`
	FreedBytes int64    `json:"freed_bytes"`
	RunIDs     []string `json:"run_ids"`
	Kept       int      `json:"kept"`
	KeptBytes  int64    `json:"kept_bytes"`
	// Needed counts the runs that a limit would have taken, and that the gate or a run in progress needs.
	Needed int  `json:"needed"`
	DryRun bool `json:"dry_run"`
}

type folder struct {
	id      string
	started time.Time
	bytes   int64
}

// Prune removes evidence, the oldest first.
func Prune(ctx context.Context, g gate.Grants, in Request) (*Result, error) {
	cutoff, room, err := in.limits(time.Now())
	if err != nil {
		return nil, err
	}
	root := g.Team.Executor.Project.Root()
	// Listed before the needs are asked for, so that a run which starts meanwhile is in neither.
	folders, running, err := list(root, g.Team.Past.Reader())
	if err != nil {
		return nil, err
	}
	needed, err := neededRuns(ctx, g)
	if err != nil {
		return nil, err
	}
	result := &Result{RunIDs: []string{}, Kept: len(folders), DryRun: in.DryRun}
	for _, f := range folders {
		result.KeptBytes += f.bytes
	}
	for _, f := range folders {
		switch {
		case !f.started.Before(cutoff) && (room < 0 || result.KeptBytes <= room):
		case needed[f.id] || running[f.id]:
			result.Needed++
		default:
			if !in.DryRun {
				if err := errors.Join(ctx.Err(), remove(root, f.id)); err != nil {
					return nil, err
				}
			}
			result.RunIDs = append(result.RunIDs, f.id)
			result.Removed, result.FreedBytes = result.Removed+1, result.FreedBytes+f.bytes
			result.Kept, result.KeptBytes = result.Kept-1, result.KeptBytes-f.bytes
		}
	}
	return result, nil
}

// limits gives the zero time for no age limit, and -1 for no size limit.
func (in Request) limits(now time.Time) (cutoff time.Time, room int64, err error) {
	if in.OlderThan == "" && in.MaxSize == "" {
		return cutoff, 0, fault.Usage("prune needs a limit").WithFix("give --older-than 30d, --max-size 2GB, or both")
	}
	if room = -1; in.MaxSize != "" {
		size, err := humanize.ParseBytes(in.MaxSize)
		if err != nil || size > 1<<62 {
			return cutoff, 0, fault.Usage("%.40q is not a size", in.MaxSize).WithFix("write it like 500MB or 2GiB")
		}
		room = int64(size)
	}
	if in.OlderThan != "" {
		age, ok := parseAge(in.OlderThan)
		if !ok {
			return cutoff, 0, fault.Usage("%.40q is not an age", in.OlderThan).WithFix("write it like 30d, 2w or 12h")
		}
		cutoff = now.Add(-age)
	}
	return cutoff, room, nil
}

func parseAge(text string) (time.Duration, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	for suffix, days := range map[string]uint64{"d": 1, "w": 7, "": 1} {
		if n, err := strconv.ParseUint(strings.TrimSuffix(text, suffix), 10, 13); err == nil && strings.HasSuffix(text, suffix) {
			return time.Duration(n*days) * 24 * time.Hour, true
		}
	}
	age, err := time.ParseDuration(text)
	return age, err == nil && age >= 0
}

// list gives the evidence folders, oldest first. Their times come from the ledger, since copying a folder makes it new.
func list(root string, ledger *store.Reader) (folders []folder, running map[string]bool, err error) {
	dir, _, err := diskfile.Inside(root, project.EvidenceDir(root, ""))
	if err != nil {
		return nil, nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	running = map[string]bool{}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !entry.IsDir() {
			continue
		}
		f := folder{id: entry.Name(), started: info.ModTime(), bytes: sizeOf(filepath.Join(dir, entry.Name()))}
		if run, err := ledger.Run(f.id); err != nil {
			// A specialist's run is recorded only at its end.
			running[f.id] = time.Since(f.started) < time.Hour
		} else if started, err := stamp.Parse(run.StartedAt); err == nil {
			f.started, running[f.id] = started, run.Status == store.RunRunning
		}
		folders = append(folders, f)
	}
	slices.SortFunc(folders, func(a, b folder) int { return a.started.Compare(b.started) })
	return folders, running, nil
}

func sizeOf(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}

// neededRuns are the gate's, and each scenario's newest, which the gate needs on another branch.
func neededRuns(ctx context.Context, g gate.Grants) (map[string]bool, error) {
	history, err := g.Team.Past.Journal()
	if err != nil {
		return nil, err
	}
	starts, err := journal.Of[journal.RunStarted](history)
	if err != nil {
		return nil, err
	}
	newest, needed := map[string]string{}, map[string]bool{}
	for _, start := range starts {
		newest[start.Value.ScenarioPath] = start.Value.RunID
	}
	for _, id := range newest {
		needed[id] = true
	}
	// A gate that cannot decide, as with no base, rests on nothing more.
	if report, err := gate.Check(ctx, g, gate.Options{Passive: true}); err == nil {
		for _, id := range report.NeededRuns {
			needed[id] = true
		}
	}
	return needed, ctx.Err()
}

// remove first moves the folder aside, so that a kill leaves no half of it to look like tampering.
func remove(root, runID string) error {
	aside := filepath.Join(project.DataDir(root), "pruning")
	if err := os.RemoveAll(aside); err != nil {
		return err
	}
	if err := os.Rename(project.EvidenceDir(root, runID), aside); err != nil {
		return err
	}
	return os.RemoveAll(aside)
}

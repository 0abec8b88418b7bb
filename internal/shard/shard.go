// Package shard splits scenarios among machines. The split rests only on what a commit holds,
// so every machine computes the same one, whatever its own ledger says.
package shard

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/progress"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Max is the most shards.
const Max = 256

// DurationsFile holds each scenario's past duration in milliseconds, by path.
const DurationsFile = project.DataDirName + "/durations.json"

const (
	maxDurationsBytes = 16 << 20
	// recentRuns is how many of a scenario's runs its duration is the median of.
	recentRuns = 5
	longestMS  = 1 << 40
)

// Shard is the Index-th of Count, from 1.
type Shard struct{ Index, Count int }

// Parse reads I/N.
func Parse(text string) (Shard, error) {
	first, second, _ := strings.Cut(text, "/")
	index, _ := strconv.Atoi(strings.TrimSpace(first))
	count, _ := strconv.Atoi(strings.TrimSpace(second))
	if index < 1 || index > count || count > Max {
		return Shard{}, fault.Usage("there is no shard %.40q", text).WithFix("write I/N, such as 1/4, with I from 1 to N and N at most %d", Max)
	}
	return Shard{index, count}, nil
}

// Pick gives this shard's files. It hands out the longest first, each to the shard with the least so far.
// A file with no duration counts as the median of those that have one.
func (s Shard) Pick(files []string, durations map[string]int64) []string {
	var known []int64
	for _, file := range files {
		if ms, ok := durations[file]; ok {
			known = append(known, ms)
		}
	}
	typical := median(known)
	weight := func(file string) int64 {
		ms, ok := durations[file]
		if !ok {
			ms = typical
		}
		return min(max(ms, 1), longestMS)
	}
	loads := make([]int64, s.Count)
	var mine []string
	for _, file := range slices.SortedFunc(slices.Values(files), func(a, b string) int { return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(a, b)) }) {
		least := slices.Index(loads, slices.Min(loads))
		if loads[least] += weight(file); least == s.Index-1 {
			mine = append(mine, file)
		}
	}
	slices.Sort(mine)
	return mine
}

func median(values []int64) int64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// Durations reads the file as HEAD has it, or outside git as it is on disk.
func Durations(ctx context.Context, root string) (durations map[string]int64, err error) {
	var text []byte
	if head, noCommit := git.Resolve(ctx, root, "HEAD"); noCommit == nil {
		text, err = git.ReadFile(ctx, root, head, DurationsFile)
	} else {
		text, err = textfile.ReadRaw(filepath.Join(root, DurationsFile), maxDurationsBytes)
	}
	if errors.Is(err, fs.ErrNotExist) {
		progress.Notice(ctx, "the shards are balanced by count; to balance them by time, run with --save-durations and commit %s", DurationsFile)
		return nil, nil
	}
	if err == nil {
		err = textfile.ParseJSON(DurationsFile, textfile.Decode(text), &durations)
	}
	return durations, err
}

// SaveDurations updates the file from the journal's runs, and drops the scenarios that are gone.
func SaveDurations(root string, history *journal.History) error {
	verdicts, err := journal.Of[journal.Verdict](history)
	if err != nil {
		return err
	}
	path, durations, taken := filepath.Join(root, DurationsFile), map[string]int64{}, map[string][]int64{}
	if err := textfile.ReadJSON(path, maxDurationsBytes, &durations); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, item := range slices.Backward(verdicts) {
		if v := item.Value; len(taken[v.ScenarioPath]) < recentRuns {
			taken[v.ScenarioPath] = append(taken[v.ScenarioPath], v.DurationMS)
		}
	}
	updated := map[string]int64{}
	maps.Copy(updated, durations)
	for file, times := range taken {
		updated[file] = median(times)
	}
	maps.DeleteFunc(updated, func(file string, _ int64) bool { return !diskfile.Exists(filepath.Join(root, file)) })
	if _, err := project.EnsureDataDir(root); err != nil {
		return err
	}
	return diskfile.WriteJSON(path, updated)
}

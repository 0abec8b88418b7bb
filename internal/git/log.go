package git

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// Commit is an entry of the log.
type Commit struct {
	ID      string
	Author  string
	Email   string
	Time    time.Time
	Subject string
	// Files are those under the root that it changed. A merge lists none.
	Files []string
}

// LogQuery narrows a log. The zero value is all of HEAD's history under the root.
type LogQuery struct {
	// After leaves out this commit and its ancestors.
	After string
	Since time.Time
	Paths []string
	Limit int
}

// Log lists commits, newest first.
func Log(ctx context.Context, dir string, query LogQuery) ([]Commit, error) {
	args := []string{"log", "-z", "--name-only", "--no-renames", "--relative", "--format=%x00%H%x00%an%x00%ae%x00%at%x00%s", "HEAD"}
	if query.After != "" {
		if err := checkRef(query.After); err != nil {
			return nil, err
		}
		args = append(args, "^"+query.After)
	}
	if !query.Since.IsZero() {
		args = append(args, "--since="+query.Since.Format(time.RFC3339))
	}
	if query.Limit > 0 {
		args = append(args, "--max-count="+strconv.Itoa(query.Limit))
	}
	if len(query.Paths) == 0 {
		query.Paths = []string{"."}
	}
	out, err := Run(ctx, dir, append(append(args, "--"), query.Paths...)...)
	return parseLog(fields(out)), err
}

// parseLog reads an empty field, five fields of header, and then file names, which are never empty.
func parseLog(rest []string) []Commit {
	var commits []Commit
	for len(rest) >= 6 {
		seconds, _ := strconv.ParseInt(rest[4], 10, 64)
		commit := Commit{ID: rest[1], Author: rest[2], Email: rest[3], Time: time.Unix(seconds, 0).UTC(), Subject: rest[5]}
		for rest = rest[6:]; len(rest) > 0 && rest[0] != ""; rest = rest[1:] {
			commit.Files = append(commit.Files, rest[0])
		}
		if len(commit.Files) > 0 {
			commit.Files[0] = strings.TrimPrefix(commit.Files[0], "\n")
		}
		commits = append(commits, commit)
	}
	return commits
}

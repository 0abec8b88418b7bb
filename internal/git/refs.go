package git

import (
	"context"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
)

// Resolve gives the full id of the commit that a user's ref names.
func Resolve(ctx context.Context, dir, ref string) (string, error) {
	if err := checkRef(ref); err != nil {
		return "", err
	}
	commit, err := Line(ctx, dir, "rev-parse", "--verify", "--quiet", ref+"^{commit}")
	if answeredNo(err) || strings.HasPrefix(commit, "^") {
		return "", fault.New(CodeBadRef, "%q names no commit in this repository", ref).
			WithFix("check its spelling; in a shallow clone, fetch it first")
	}
	return commit, err
}

func checkRef(ref string) error {
	if ref == "" || ref[0] == '-' || strings.ContainsAny(ref, "\x00\r\n") {
		return fault.New(CodeBadRef, "%q is not a git ref", ref).WithFix("name a branch, a tag or a commit")
	}
	return nil
}

// MergeBase is the newest commit that HEAD shares with ref.
func MergeBase(ctx context.Context, dir, ref string) (string, error) {
	if err := checkRef(ref); err != nil {
		return "", err
	}
	commit, err := Line(ctx, dir, "merge-base", "HEAD", ref)
	if answeredNo(err) {
		return "", fault.New(CodeNoBase, "HEAD shares no history with %s", ref).
			WithFix("in a shallow clone run git fetch --unshallow; else name a commit with --base")
	}
	return commit, err
}

// DefaultBase is the merge base of HEAD with the remote's default branch, else with the local one.
// In a repository with a single branch, of whatever name, that branch is the default.
func DefaultBase(ctx context.Context, dir string) (string, error) {
	out, err := Run(ctx, dir, "for-each-ref", "--format=%(refname)", "refs/remotes", "refs/heads")
	if err != nil {
		return "", err
	}
	branch := defaultBranch(strings.Fields(string(out)))
	if branch == "" {
		return "", fault.New(CodeNoBase, "this repository has no default branch to compare with").
			WithFix("name a commit with --base; in CI fetch the default branch too (fetch-depth: 0); in a new repository make a first commit")
	}
	return MergeBase(ctx, dir, branch)
}

func defaultBranch(refs []string) string {
	places := []string{"refs/remotes/origin/"}
	var local []string
	for _, ref := range refs {
		if rest, isRemote := strings.CutPrefix(ref, "refs/remotes/"); isRemote {
			remote, _, _ := strings.Cut(rest, "/")
			places = append(places, "refs/remotes/"+remote+"/")
		} else {
			local = append(local, ref)
		}
	}
	for _, place := range append(slices.Compact(places), "refs/heads/") {
		for _, name := range []string{"HEAD", "main", "master", "trunk", "develop"} {
			if slices.Contains(refs, place+name) && place+name != "refs/heads/HEAD" {
				return place + name
			}
		}
	}
	if len(local) == 1 {
		return local[0]
	}
	return ""
}

// Prefix is dir's path from the top of its repository, with a final slash; empty at the top.
func Prefix(ctx context.Context, dir string) (string, error) {
	if IsTop(dir) {
		return "", nil
	}
	return Line(ctx, dir, "rev-parse", "--show-prefix")
}

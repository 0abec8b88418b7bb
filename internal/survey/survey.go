// Package survey chooses the source that an agent is asked about: a file, a folder, a change or a feature.
package survey

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

// Inconclusive stands in for an agent's best word when something was not measured.
const Inconclusive = string(verdict.Inconclusive)

// The kinds of target.
const (
	Code     = "code"
	Document = "document"
	Feature  = "feature"
)

const (
	defaultLimit = 10
	maxLimit     = 10_000
	maxUnread    = 10
)

// Request is the input that the agents on source share.
type Request struct {
	Target string `json:"target,omitempty" jsonschema_description:"File or folder; default all"`
	Base   string `json:"base,omitempty" jsonschema_description:"Only files changed since this git ref"`
	Limit  int    `json:"limit,omitempty"`
	agent.Request
}

// Scope is the part of a report that says what was read.
type Scope struct {
	Target      string             `json:"target"`
	TargetKind  string             `json:"target_kind"`
	Files       int                `json:"files"`
	UnreadCount int                `json:"unread_count,omitempty"`
	Unread      []codefacts.Unread `json:"unread,omitempty"`
}

// Survey is the source of a target.
type Survey struct {
	Scope
	Project *codefacts.Project
	// Sources are the target's files that are not tests.
	Sources []*codefacts.File
	Limit   int
}

// Needs says what an agent needs, and which targets it takes besides code.
type Needs struct{ WholeProject, Documents, Features bool }

// Take reads the target. One that holds no source is an error, so that silence never means that nothing was read.
func Take(ctx context.Context, p grant.ReadProject, in Request, needs Needs) (*Survey, error) {
	s := &Survey{Scope: Scope{TargetKind: Code}}
	var err, missing error
	if s.Limit, err = Limit(in.Limit); err != nil {
		return nil, err
	}
	if s.Target, missing = agent.Target(p, in.Target); missing != nil {
		if !needs.Features || !isDescription(in.Target) {
			return nil, missing
		}
		s.Target, s.TargetKind = textfile.Clip(textfile.OneLine(in.Target), 500), Feature
	} else if needs.Documents && IsDocument(s.Target) {
		s.TargetKind = Document
	}
	var only []string
	if !needs.WholeProject {
		only = []string{s.Target}
	}
	if s.Project, err = codefacts.Load(ctx, p.Root(), only...); err != nil {
		return nil, err
	}
	s.Sources, s.Unread = s.Project.Sources(s.Target), s.Project.UnreadUnder(s.Target)
	if s.TargetKind == Feature {
		s.Sources, s.Unread = about(s.Project, s.Target), s.Project.Unread
		if len(s.Sources) == 0 && !strings.Contains(s.Target, " ") {
			return nil, missing // a mistyped folder
		}
	}
	if in.Base != "" {
		if err := s.narrow(ctx, p.Root(), in.Base); err != nil {
			return nil, err
		}
	}
	s.Files, s.UnreadCount, s.Unread = len(s.Sources), len(s.Unread), First(s.Unread, max(maxUnread, s.Limit))
	if s.TargetKind == Code && s.Files+s.UnreadCount == 0 {
		return nil, noSource(s.Target, in.Base)
	}
	return s, nil
}

func noSource(target, base string) error {
	if base != "" {
		return fault.New("ERR_EMPTY_DIFF", "no source in %s has changed since %s", target, base).WithFix("name an earlier base, or none")
	}
	return fault.New("ERR_NO_SOURCE", "%s holds no Go, Python, JavaScript, TypeScript, Java or Rust source", target).
		WithFix("name other source: tests, and ignored, vendored and generated files, are left out")
}

func (s *Survey) narrow(ctx context.Context, root, base string) error {
	commit, err := git.MergeBase(ctx, root, base)
	if err != nil {
		return err
	}
	changes, err := git.Changed(ctx, root, commit)
	changed := map[string]bool{}
	for _, change := range changes {
		changed[change.Path] = true
	}
	s.Sources = slices.DeleteFunc(s.Sources, func(f *codefacts.File) bool { return !changed[f.Path] })
	s.Unread = slices.DeleteFunc(s.Unread, func(u codefacts.Unread) bool { return !changed[u.Path] })
	return err
}

// Limit is how many findings a caller wants.
func Limit(asked int) (int, error) {
	if asked < 0 || asked > maxLimit {
		return 0, fault.Usage("the limit cannot be %d", asked).WithFix("use 1 to %d", maxLimit)
	}
	if asked == 0 {
		return defaultLimit, nil
	}
	return asked, nil
}

// Complete reports whether there was source, and all of it was read.
func (s Scope) Complete() bool { return s.Files > 0 && s.UnreadCount == 0 }

// Clean is the verdict and the next step of a target with no finding: the agent's best word only if all was read.
func (s Scope) Clean(word, next string) (string, string) {
	if s.UnreadCount > 0 {
		return Inconclusive, fmt.Sprintf("Nothing was found, but %s could not be read. Mend what `unread` names.", textfile.Count(s.UnreadCount, "file"))
	}
	if s.Files == 0 {
		return Inconclusive, ""
	}
	return word, next
}

// First is the start of a ranked list. It is never nil.
func First[T any](ranked []T, n int) []T { return append([]T{}, ranked[:min(n, len(ranked))]...) }

// At writes a place as a submission cites it.
func At(path string, line int) string { return fmt.Sprintf("%s:%d", path, line) }

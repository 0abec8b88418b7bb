package studio

import (
	"cmp"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/crew"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/project"
)

// repo is a project in which runs can be started, for as long as this studio runs.
type repo struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Root string `json:"rootPath"`
}

func repoAt(root string) repo { return repo{filepath.Base(root), filepath.Base(root), root} }

func (s *Studio) allRepos() []repo {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.repos)
}

// home is the root of the project that the studio was opened in.
func (s *Studio) home() string { return s.allRepos()[0].Root }

func (s *Studio) rootOf(ref string) (string, error) {
	for _, r := range s.allRepos() {
		if ref == "" || ref == r.ID || ref == r.Root {
			return r.Root, nil
		}
	}
	return "", fault.New(crew.CodeNotFound, "there is no repo %.80q", ref).WithFix("add it with POST /api/v1/repos")
}

func (s *Studio) listRepos(*http.Request) (any, error) { return member("repos", s.allRepos()), nil }

func (s *Studio) addRepo(r *http.Request) (any, error) {
	body, err := decode[struct{ Name, RootPath, GitURL string }](r)
	switch {
	case err != nil:
		return nil, err
	case body.GitURL != "" || !filepath.IsAbs(body.RootPath):
		return nil, fault.Usage("a repo needs an absolute rootPath; the studio clones nothing")
	}
	root, err := project.Root(body.RootPath)
	if err != nil || !git.IsRepo(root) {
		return nil, fault.Usage("%.200s is not a git repository", body.RootPath)
	}
	name := cmp.Or(body.Name, filepath.Base(root))
	added := repo{name, name, root}
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.ContainsFunc(s.repos, func(r repo) bool { return r.ID == name || r.Root == root }) {
		return nil, fault.New(crew.CodeWrongState, "that name or folder is already a repo here")
	}
	s.repos = append(s.repos, added)
	return created{struct {
		Repo repo `json:"repo"`
		// Onboarding is always null: adding a repo starts no run.
		Onboarding *string `json:"onboardRunId"`
	}{Repo: added}}, nil
}

func (s *Studio) find(id string) (f crew.Folder, err error) {
	for _, r := range s.allRepos() {
		if f, err = crew.Open(r.Root, id); err == nil {
			break
		}
	}
	return f, err
}

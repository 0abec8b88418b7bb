package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/model"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
	"github.com/wicked-testing/wicked-testing/store"
)

const (
	maxAnswerBytes = 12_000
	maxReadBytes   = 2 << 20
	maxLineBytes   = 300
	ledgerRows     = 20
)

var secretFile = lazyre.New(`(?i)^(\.env(\..*)?|.*\.(env|pem|key|p12|pfx|jks)|id_(rsa|dsa|ecdsa|ed25519)|\.(netrc|npmrc|pypirc|git-credentials))$`)

// toolsOf gives the reading tools that a profile allows. A delegate writes and runs only through Work.Tools.
func toolsOf[G any](profile G) []model.Tool {
	files := &projectFiles{project: grant.Narrow[grant.ReadProject](profile)}
	tools := []model.Tool{
		model.NewTool("list_files", "List the project's files under a folder.", files.list),
		model.NewTool("read_file", "Read a file of the project, with line numbers.", files.read),
		model.NewTool("search_files", "Find the lines that match a regular expression.", files.search),
	}
	if slices.Contains(grant.Profile[G](), grant.CanReadLedger) {
		tools = append(tools, ledgerTool(grant.Narrow[grant.ReadLedger](profile)))
	}
	return tools
}

// projectFiles shows a delegate the tracked and unignored files, less those that are named like secrets.
type projectFiles struct {
	project grant.ReadProject
	names   []string
}

func (p *projectFiles) under(ctx context.Context, name string) ([]string, error) {
	target, err := Target(p.project, name)
	if err != nil {
		return nil, err
	}
	if p.names == nil {
		if p.names, err = worktree.Files(ctx, p.project.Root()); err != nil {
			return nil, err
		}
	}
	names := slices.DeleteFunc(slices.Clone(p.names), func(name string) bool {
		return secretFile().MatchString(path.Base(name)) || target != "." && name != target && !strings.HasPrefix(name, target+"/")
	})
	if len(names) == 0 {
		return nil, fmt.Errorf("%s holds nothing that you may read", target)
	}
	return names, nil
}

// answer is a tool's text, which stops growing when it is full.
type answer struct{ strings.Builder }

func (a *answer) add(line string) (room bool) {
	if a.Len() >= maxAnswerBytes {
		return false
	}
	a.WriteString(textfile.Clip(line, maxLineBytes) + "\n")
	return true
}

func (p *projectFiles) list(ctx context.Context, in struct {
	Path string `json:"path,omitempty"`
}) (string, error) {
	names, err := p.under(ctx, in.Path)
	var a answer
	for n, name := range names {
		if !a.add(name) {
			return fmt.Sprintf("%s%d more: name a folder", a.String(), len(names)-n), nil
		}
	}
	return a.String(), err
}

func (p *projectFiles) read(ctx context.Context, in struct {
	Path string `json:"path"`
	Line int    `json:"line,omitempty" jsonschema_description:"The first line to show"`
}) (string, error) {
	if _, err := p.under(ctx, in.Path); err != nil {
		return "", err
	}
	text, err := p.project.ReadText(in.Path, maxReadBytes)
	var a answer
	for n, line := range strings.Split(string(text), "\n") {
		if n+1 >= in.Line && !a.add(fmt.Sprintf("%d\t%s", n+1, line)) {
			return fmt.Sprintf("%sMore follows from line %d.", a.String(), n+1), nil
		}
	}
	return a.String(), err
}

func (p *projectFiles) search(ctx context.Context, in struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty"`
}) (string, error) {
	pattern, err := regexp.Compile(in.Pattern)
	if err != nil {
		return "", err
	}
	names, err := p.under(ctx, in.Path)
	if err != nil {
		return "", err
	}
	var a answer
	for _, name := range names {
		text, err := p.project.ReadText(name, maxReadBytes)
		if err != nil || slices.Contains(text, 0) || ctx.Err() != nil {
			continue
		}
		for n, line := range strings.Split(string(text), "\n") {
			if pattern.MatchString(line) && !a.add(fmt.Sprintf("%s:%d: %s", name, n+1, line)) {
				return a.String() + "There are more: narrow the search.", nil
			}
		}
	}
	if a.Len() == 0 {
		return "No line matches.", ctx.Err()
	}
	return a.String(), nil
}

func ledgerTool(ledger grant.ReadLedger) model.Tool {
	var names []string
	for _, query := range store.Queries() {
		names = append(names, query.Name)
	}
	return model.NewTool("query_ledger", "Run a named query on the test history: "+strings.Join(names, ", ")+".",
		func(_ context.Context, in struct {
			Query    string `json:"query"`
			Project  string `json:"project,omitempty"`
			Scenario string `json:"scenario,omitempty"`
			Status   string `json:"status,omitempty"`
			Since    string `json:"since,omitempty"`
		}) (string, error) {
			page, err := ledger.Reader().Query(in.Query, store.Params{
				Project: in.Project, Scenario: in.Scenario, Status: in.Status, Since: in.Since, Limit: ledgerRows,
			})
			if err != nil {
				return "", err
			}
			rows, err := json.Marshal(page.Rows)
			return textfile.Clip(string(rows), maxAnswerBytes), err
		})
}

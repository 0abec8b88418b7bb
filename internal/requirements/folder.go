package requirements

import (
	"context"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/codefacts"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/survey"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const maxFolderCriteria = 5000

// readFolder gives the criteria of a folder's documents. Only marked ones count, since most lists in a README are none.
func readFolder(ctx context.Context, g agent.Grants, folder string) (all []Criterion, err error) {
	files, err := worktree.Files(ctx, g.Project.Root())
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if !codefacts.Under(file, folder) || !survey.IsDocument(file) {
			continue
		}
		criteria, err := Read(g, file)
		if err != nil {
			return nil, err
		}
		for _, c := range criteria {
			if c.labelled || c.underHeading || c.gherkin {
				c.ID = file + ":" + c.ID
				all = append(all, c)
			}
		}
		if len(all) > maxFolderCriteria {
			return nil, fault.New(fault.CodeTooLarge, "%s has over %d criteria", folder, maxFolderCriteria).WithFix("name a part of it")
		}
	}
	return all, nil
}

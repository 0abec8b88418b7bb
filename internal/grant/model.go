package grant

import (
	"context"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/internal/digest"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/model"
)

// AskModel starts fresh model contexts on the user's judge.
type AskModel struct{ bound }

func (AskModel) capability() Capability { return CanAskModel }

// Open gives the judge, kept out of the project. If there is none, model.IsNone holds for the error.
func (h AskModel) Open(ctx context.Context) (model.Model, error) {
	return model.Choose(ctx, h.scope.root)
}

// MemoryDir is where this project's adverse answers are remembered, outside the project.
func (h AskModel) MemoryDir() (string, error) {
	dir, err := keys.Dir(h.scope.root)
	return filepath.Join(dir, "answers", digest.Short(digest.Bytes([]byte(h.scope.root)))), err
}

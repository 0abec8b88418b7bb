package grant

import (
	"context"

	"github.com/wicked-testing/wicked-testing/internal/model"
)

// AskModel starts fresh model contexts on the user's judge.
type AskModel struct{ bound }

func (AskModel) capability() Capability { return CanAskModel }

// Open gives the judge, kept out of the project. If there is none, model.IsNone holds for the error.
func (h AskModel) Open(ctx context.Context) (model.Model, error) {
	return model.Choose(ctx, h.scope.root)
}

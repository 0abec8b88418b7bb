package pipeline

import (
	"context"
	"sync"
)

// inTurns starts the drafts in order, in.Jobs at once. With several jobs, a run that is sealed makes way for the
// next while it is reviewed; at most in.Jobs are reviewed at once too.
func (t Team) inTurns(ctx context.Context, drafts []*Draft, in Request) ([]*Run, []error) {
	runs, failures := make([]*Run, len(drafts)), make([]error, len(drafts))
	running, reviewing := make(chan struct{}, max(1, in.Jobs)), make(chan struct{}, in.Jobs)
	var workers sync.WaitGroup
	for i, draft := range drafts {
		running <- struct{}{}
		if ctx.Err() != nil && i > 0 {
			break
		}
		workers.Go(func() {
			place := running
			runs[i], failures[i] = t.phase(ctx, draft, in, func() {
				if in.Jobs > 1 {
					reviewing <- struct{}{}
					<-running
					place = reviewing
				}
			})
			<-place
		})
	}
	workers.Wait()
	return runs, failures
}

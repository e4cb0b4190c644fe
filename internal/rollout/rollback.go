package rollout

import (
	"context"
)

// Rollback applies a stored revision. For number 0 it picks the last good one before the present state.
// If a daemon manages the release, it is suspended first.
func (i *Installer) Rollback(ctx context.Context, request ApplyRequest, number int) *Result {
	return i.rollback(ctx, request, number, byHandUndoing)
}

// PreviewRollback reads the cluster and plans a rollback.
func (i *Installer) PreviewRollback(ctx context.Context, request ApplyRequest, number int) (*Preview, error) {
	request, err := i.rollbackRequest(ctx, request, number)
	if err != nil {
		return nil, err
	}
	return i.Preview(ctx, request)
}

func (i *Installer) rollback(ctx context.Context, request ApplyRequest, number int, by initiator) *Result {
	request, err := i.rollbackRequest(ctx, request, number)
	if err != nil {
		return &Result{Release: request.Release.Name, Err: err}
	}
	return i.apply(ctx, request, by)
}

func (i *Installer) rollbackRequest(ctx context.Context, request ApplyRequest, number int) (ApplyRequest, error) {
	earlier, err := i.Reader().Earlier(ctx, request.Request, number)
	request.Options.Rollback = true
	return request.WithRevision(earlier), err
}

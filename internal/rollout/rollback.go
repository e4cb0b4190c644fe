package rollout

import (
	"context"

	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/planner"
)

// RollbackRequest asks for a stored revision of one release to be applied again.
type RollbackRequest struct {
	gather.Request
	Options  planner.ApplyOptions
	Siblings gather.Siblings
	// To is the revision's number, or 0 for the last good one before the present state.
	To int
}

// RollbackTo returns the request for a rollback with the settings of an apply.
func (r ApplyRequest) RollbackTo(number int) RollbackRequest {
	return RollbackRequest{Request: r.Request, Options: r.Options, Siblings: r.Siblings, To: number}
}

// Rollback applies a stored revision. If a daemon manages the release, it is suspended first.
func (i *Installer) Rollback(ctx context.Context, request RollbackRequest) *Result {
	return i.rollback(ctx, request, byHandUndoing)
}

// PreviewRollback reads the cluster and plans a rollback.
func (i *Installer) PreviewRollback(ctx context.Context, request RollbackRequest) (*Preview, error) {
	earlier, err := i.Reader().Earlier(ctx, request.Request, request.To)
	if err != nil {
		return nil, err
	}
	return i.preview(ctx, earlier, i.rollbackPreviewer(request))
}

func (i *Installer) rollback(ctx context.Context, request RollbackRequest, by initiator) *Result {
	earlier, err := i.Reader().Earlier(ctx, request.Request, request.To)
	if err != nil {
		return &Result{Release: request.Release.Name, Err: err}
	}
	p := i.newPass(earlier, i.rollbackPreviewer(request), by)
	p.rollbackOf = earlier.Revision
	return i.rollOut(ctx, p)
}

func (i *Installer) rollbackPreviewer(request RollbackRequest) previewer {
	request.Options.AllowMassPrune = true // A stored revision cannot have been cut off.
	return i.rollOutPreviewer(planner.Rollback(request.Options), request.Options, request.Siblings)
}

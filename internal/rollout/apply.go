package rollout

import (
	"context"
	"errors"

	"github.com/staged-installer/installer/internal/approval"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/state"
)

// ApplyRequest asks for an install or an upgrade of one release.
type ApplyRequest struct {
	gather.Request
	Options           planner.ApplyOptions
	RollbackOnFailure bool
	Siblings          gather.Siblings
	// Approved, which may be nil, is a saved plan that the pass must not go beyond.
	Approved *approval.Release
	// Decode is set if Release is a recalled revision. It returns the request with the release as its input gives it.
	Decode func(gather.Request) (gather.Request, error)
}

// WithRevision returns the request for a stored revision in place of its source.
func (r ApplyRequest) WithRevision(stored gather.Request) ApplyRequest {
	r.Request, r.Decode = stored, nil
	r.RollbackOnFailure = false     // That would bring back what the user is leaving.
	r.Options.AllowMassPrune = true // A stored revision cannot have been cut off.
	return r
}

// Apply makes the cluster match a release. Its error is in the result.
func (i *Installer) Apply(ctx context.Context, request ApplyRequest) *Result {
	return i.apply(ctx, request, byHand)
}

// Reconcile is a daemon's Apply. It leaves a suspended release alone.
func (i *Installer) Reconcile(ctx context.Context, request ApplyRequest) *Result {
	return i.apply(ctx, request, byLeader)
}

// Observe is the Apply of a daemon that does not lead. It fails with ErrNotInstalled where that would store something.
func (i *Installer) Observe(ctx context.Context, request ApplyRequest) *Result {
	return i.apply(ctx, request, byFollower)
}

// Preview reads the cluster and plans an apply.
func (i *Installer) Preview(ctx context.Context, request ApplyRequest) (*Preview, error) {
	return i.preview(ctx, request.Request, i.applyPreviewer(request))
}

func (i *Installer) applyPreviewer(request ApplyRequest) previewer {
	return func(ctx context.Context, at attempt) (*Preview, error) {
		read, err := at.reader.ForApply(ctx, at.request, request.Siblings, request.Options.Adopt)
		if err != nil {
			return nil, err
		}
		return i.planAndCheck(ctx, at, read, planner.Apply(request.Options), check.Apply(request.Options))
	}
}

func (i *Installer) apply(ctx context.Context, request ApplyRequest, by initiator) *Result {
	p := i.newPass(request.Request, i.applyPreviewer(request), by)
	p.approved, p.decode = request.Approved, request.Decode
	if request.Options.Rollback {
		p.rollbackOf = request.Revision
	}
	result := i.Passes.run(ctx, p)
	if p.preview == nil || ctx.Err() != nil {
		return result
	}
	if chart := p.preview.Analysis.Release.Chart; chart != nil && result.Err == nil && result.Revision != p.firstRevision {
		result.Notes = chart.Notes
	}
	result.Findings = append(result.Findings, by.warnings(ctx, p)...)
	current, attempted := p.record().Current, p.recorder.Revision()
	upgradeFailed := result.Err != nil && attempted != 0 && current != 0 && current != attempted
	if upgradeFailed && request.RollbackOnFailure && !errors.Is(result.Err, state.ErrLockLost) {
		p.progress.Notice("rolling back to revision %d", current)
		request.Approved = nil
		result.RolledBack = i.rollback(ctx, request, current, by)
	}
	return result
}

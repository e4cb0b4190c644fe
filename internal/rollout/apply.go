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
	Options  planner.ApplyOptions
	RollBack RollbackPolicy
	Siblings gather.Siblings
	// Approved, which may be nil, is a saved plan that the pass must not go beyond.
	Approved *approval.Release
	// Decode is set if Release is a recalled revision. It returns the request with the release as its input gives it.
	Decode func(gather.Request) (gather.Request, error)
}

// WithRevision returns the request for a stored revision in place of its source.
func (r ApplyRequest) WithRevision(stored gather.Request) ApplyRequest {
	r.Request, r.Decode = stored, nil
	r.RollBack = Never              // That would bring back what the user is leaving.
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
	return i.rollOutPreviewer(planner.Apply(request.Options), request.Options, request.Siblings)
}

// rollOutPreviewer is for an apply and a rollback, which read and check the same.
func (i *Installer) rollOutPreviewer(planFor planner.Planner, options planner.ApplyOptions, siblings gather.Siblings) previewer {
	return func(ctx context.Context, at attempt) (*Preview, error) {
		read, err := at.reader.ForApply(ctx, at.request, siblings, options.Adopt)
		if err != nil {
			return nil, err
		}
		return i.planAndCheck(ctx, at, read, planFor, check.Apply(options))
	}
}

func (i *Installer) applyOnce(ctx context.Context, request ApplyRequest, by initiator) (*Result, *pass) {
	p := i.newPass(request.Request, i.applyPreviewer(request), by)
	p.approved, p.decode = request.Approved, request.Decode
	result := i.rollOut(ctx, p)
	if p.preview == nil || ctx.Err() != nil {
		return result, p
	}
	current, attempted := p.record().Current, p.recorder.Revision()
	upgradeFailed := result.Err != nil && attempted != 0 && current != 0 && current != attempted
	if !upgradeFailed || errors.Is(result.Err, state.ErrLockLost) {
		return result, p
	}
	if why := p.whyRollBack(ctx, request.RollBack); why != "" {
		p.progress.Notice("rolling back to revision %d, since %s", current, why)
		result.RolledBack = i.rollback(ctx, request.RollbackTo(current), by)
	}
	return result, p
}

// rollOut runs the pass of an apply or a rollback, and adds what people are told after it.
func (i *Installer) rollOut(ctx context.Context, p *pass) *Result {
	result := i.Passes.run(ctx, p)
	if p.preview == nil || ctx.Err() != nil {
		return result
	}
	if chart := p.preview.Analysis.Release.Chart; chart != nil && result.Err == nil && result.Revision != p.firstRevision {
		result.Notes = chart.Notes
	}
	result.Findings = append(result.Findings, p.by.warnings(ctx, p)...)
	return result
}

package rollout

import (
	"context"
	"slices"

	"github.com/staged-installer/installer/internal/cluster"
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

// RollbackPolicy says which failed upgrades are taken back.
type RollbackPolicy int

// The policies.
const (
	// AfterOutage takes back an upgrade after which a fail-closed webhook no longer answers.
	AfterOutage RollbackPolicy = iota
	AfterAnyFailure
	Never
)

// whyRollBack is for a pass whose upgrade has failed. It returns "" if that stays.
func (p *pass) whyRollBack(ctx context.Context, policy RollbackPolicy) string {
	answered := p.record().Answered
	switch {
	case policy == AfterAnyFailure:
		return "the upgrade has failed"
	case policy == Never, len(answered) == 0:
		return ""
	}
	ctx, limit := cluster.LimitTime(ctx, p.request.Timeout)
	defer limit.Stop()
	at := p.attempt()
	at.neverRuns = true
	after, err := p.previewer(ctx, at)
	if err != nil {
		p.progress.Notice("it is not known whether the webhooks still answer, so nothing is rolled back: %v", err)
		return ""
	}
	if silent := slices.IndexFunc(answered, after.Analysis.Snapshot.HasSilenced); silent >= 0 {
		return "webhook " + answered[silent].Name + " no longer answers"
	}
	return ""
}

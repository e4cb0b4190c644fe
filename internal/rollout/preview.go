package rollout

import (
	"context"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/preflight"
)

// Preview is a plan, how it came about, and what the checks found. Making one stores nothing.
type Preview struct {
	preflight.Result

	read gather.Result
	// incurable says why a repair cannot help, or is nil.
	incurable error
}

// attempt is what one plan of a pass starts from.
type attempt struct {
	reader  gather.Reader
	request gather.Request
	// refused holds the refusals that earlier plans of the pass have met.
	refused map[object.Ref]*plan.Refusal
	// neverRuns means that the plan is only made to see whether there is anything to do.
	neverRuns bool
}

// previewer reads and plans. It is all that tells an apply, a repair and an uninstall apart within a pass.
type previewer func(context.Context, attempt) (*Preview, error)

// preview makes one plan outside a pass.
func (i *Installer) preview(ctx context.Context, request gather.Request, previewer previewer) (*Preview, error) {
	ctx, limit := cluster.LimitTime(ctx, request.Timeout)
	defer limit.Stop()
	return previewer(ctx, attempt{reader: i.Reader(), request: request})
}

func (i *Installer) planAndCheck(
	ctx context.Context, at attempt, read gather.Result, planFor planner.Planner, checker check.Checker,
) (*Preview, error) {
	if read.Stop != nil {
		preview := withoutPlan(read)
		preview.Findings, preview.Partial = read.Stop, !read.Stop.Has(check.Error)
		return preview, nil
	}
	input, request := read.Input, read.Request
	input.Snapshot.Refused = at.refused
	result, err := i.Preflight().Run(ctx, preflight.Request{
		Input: input, Planner: planFor, Checker: checker, Findings: read.Findings, SkipChecks: request.SkipChecks,
		Assumed: request.Assumed, Partial: request.Partial, NeverRuns: at.neverRuns,
	})
	return &Preview{Result: result, read: read}, err
}

// withoutPlan returns a preview that does nothing.
func withoutPlan(read gather.Result) *Preview {
	preview := &Preview{read: read}
	preview.Plan, preview.Analysis = planner.Nothing(read.Request.Release)
	return preview
}

// IsInstalled reports whether a preview has found its release.
func (p *Preview) IsInstalled() bool { return p.read.Record.IsInstalled() }

// Obstacle returns the error with which a pass would stop before its first write, or nil.
func (p *Preview) Obstacle() error {
	switch {
	case p.Findings.Has(check.Error) && p.Findings.OnlyLackRights():
		return ErrLacksRights
	case p.Findings.Has(check.Error):
		return check.Refuse("preflight found errors")
	}
	return p.incurable
}

package rollout

import (
	"context"
	"slices"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// A chart that looks up its own objects may render otherwise once they exist. The same command then goes on with another pass.

// mostPasses ends that for a chart which never renders the same twice.
const mostPasses = 3

func (i *Installer) apply(ctx context.Context, request ApplyRequest, by initiator) *Result {
	result, p := i.applyOnce(ctx, request, by)
	// A saved plan does not cover another pass, and --regenerate would draw its values again.
	if request.Approved != nil || request.Chart == nil || len(request.Chart.Regenerates()) > 0 {
		return result
	}
	request.Options.Force = false
	for n := 1; n < mostPasses && result.Err == nil && p.rendersOtherwiseNow(ctx, request.Request); n++ {
		p.progress.Notice("applying again, since the chart renders otherwise now that it finds its own objects")
		var next *Result
		next, p = i.applyOnce(ctx, request, by)
		result = next.after(result)
	}
	return result
}

// rendersOtherwiseNow renders only if the pass has written something that the chart looks up.
func (p *pass) rendersOtherwiseNow(ctx context.Context, request gather.Request) bool {
	applied := p.request.Release
	writesWhatItReads := func(step plan.Step) bool { return applied.Chart.LooksUp(step.Object) }
	if applied.Chart == nil || !p.recorder.Begun() || !slices.ContainsFunc(p.steps, writesWhatItReads) {
		return false
	}
	// An error here is the next command's to report: what was applied works.
	now, err := p.installer.Reader().Rendered(ctx, request, false)
	before, _ := facts.Resolve(applied, object.APIs{})
	after, _ := facts.Resolve(now.Release, object.APIs{})
	return err == nil && !now.Findings.Has(check.Error) && facts.Digest(before) != facts.Digest(after)
}

// after returns one result for two passes.
func (r Result) after(first *Result) *Result {
	r.Changes, r.Findings = slices.Concat(first.Changes, r.Changes), object.Unique(slices.Concat(first.Findings, r.Findings))
	r.Unchanged, r.Drift, r.Deadlocked, r.Duration = first.Unchanged, first.Drift, first.Deadlocked, first.Duration+r.Duration
	return &r
}

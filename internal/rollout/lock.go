package rollout

import (
	"context"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/plan"
)

// acquire takes the lock, unless the pass has it. If another run got in first, the plan is void.
func (p *pass) acquire(ctx context.Context) error {
	if p.lock != nil {
		return nil
	}
	if err := p.by.beforeLock(ctx, p); err != nil {
		return err
	}
	if len(p.preview.Plan.When(plan.NoStateNamespace)) > 0 {
		if err := p.store.CreateNamespace(ctx); err != nil {
			return err
		}
	}
	if err := p.awaitLock(ctx); err != nil {
		return err
	}
	records, err := p.store.Records(ctx)
	if err == nil && (records[p.result.Release].Version() != p.record().Version() || p.lock.Waited()) {
		return apply.Surprise{Cause: "another run had the release first"}
	} else if err == nil && p.approved != nil {
		return apply.Surprise{Cause: "the saved plan is compared once more, under the lock"}
	}
	return err
}

// awaitLock sets no gate ahead of the lock, which would disturb its holder. A Lease that is free and refused brings one.
func (p *pass) awaitLock(ctx context.Context) error {
	const subject = "the lock"
	defer p.progress.Awaited(subject)
	waiting := func(holder string) { p.progress.Waiting(subject, "held by "+holder) }
	return p.store.Write(ctx, func() (err error) {
		p.lock, err = p.store.Lock(ctx, p.request.Release.Name, waiting, p.limit.Cancel)
		if err != nil && ctx.Err() != nil {
			return cluster.NoRetry(err)
		}
		return err
	})
}

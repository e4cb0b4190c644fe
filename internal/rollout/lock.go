package rollout

import (
	"context"
	"slices"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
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
	var err error
	if p.lock, err = p.awaitLock(ctx, p.request.Release.Name); err != nil {
		return err
	}
	// They are in order, so two repairs cannot each hold what the other waits for.
	for _, partner := range p.preview.Plan.Ownership.Partners {
		lock, err := p.awaitLock(ctx, partner)
		if err != nil {
			return err
		}
		p.partnerLocks = append(p.partnerLocks, lock)
	}
	waited := p.lock.Waited() || slices.ContainsFunc(p.partnerLocks, (*state.Lock).Waited)
	records, err := p.store.Records(ctx)
	if err == nil && (records[p.result.Release].Version() != p.record().Version() || waited) {
		return apply.Surprise{Cause: "another run had the release first"}
	} else if err == nil && p.approved != nil {
		return apply.Surprise{Cause: "the saved plan is compared once more, under the lock"}
	}
	return err
}

// awaitLock sets no gate ahead of the lock, which would disturb its holder. A Lease that is free and refused brings one.
func (p *pass) awaitLock(ctx context.Context, release string) (lock *state.Lock, err error) {
	const subject = "the lock"
	defer p.progress.Awaited(subject)
	waiting := func(holder string) { p.progress.Waiting(subject, "held by "+holder) }
	err = p.store.Write(ctx, func() (err error) {
		lock, err = p.store.Lock(ctx, release, waiting, p.limit.Cancel)
		if err != nil && ctx.Err() != nil {
			return cluster.NoRetry(err)
		}
		return err
	})
	return lock, err
}

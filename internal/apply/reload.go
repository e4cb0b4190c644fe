package apply

import (
	"context"
	"strings"
	"time"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/plan"
)

// loadTimeout is how long the API server may act on an older version of a configuration before that counts as stuck.
const loadTimeout = 2 * time.Second

// reload acts, once for each set, on the contingency for a configuration whose last write the API server has not loaded.
// A race in its cache of webhooks can keep the older version until the next write.
func (p *proof) reload(ctx context.Context, reloaded *refSet) (done bool, err error) {
	step, planned := stepOn(p.plan.When(plan.NotLoaded), p.hook.Configuration)
	if !planned || !reloaded.add(step.Object) {
		return false, nil
	}
	if err := p.touch(ctx, step); cluster.LacksRight(err) {
		return false, nil // The least role may not patch a configuration that the pods have registered.
	} else if err != nil {
		return false, err
	}
	p.done(step)
	return true, nil
}

// reloadIfCAIsOld suspects the API server once it keeps refusing certificates in which the installer finds no fault.
func (p *proof) reloadIfCAIsOld(ctx context.Context) error {
	if !strings.Contains(p.verdict.Detail, "signed by unknown authority") {
		return nil
	}
	if p.refusedSince.IsZero() {
		p.refusedSince = time.Now()
	}
	if time.Since(p.refusedSince) < loadTimeout {
		return nil
	}
	p.refusedSince, p.suspectsOldCA = time.Now(), false
	if caller, calls := p.hook.Caller(); calls {
		served, err := p.served(ctx, caller.Address)
		if stale, _ := caller.Stale(served, time.Now()); err != nil || len(stale) > 0 {
			return err
		}
	}
	p.suspectsOldCA = true
	_, err := p.reload(ctx, &p.reloadedCA)
	return err
}

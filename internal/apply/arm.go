package apply

import (
	"context"
	"time"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// arm switches on the proven webhooks of one configuration, and returns once the API server calls them for everyone.
func (e *Executor) arm(ctx context.Context, proofs []*proof) error {
	var hooks []webhook.Webhook
	for _, p := range proofs {
		hooks = append(hooks, p.hook)
	}
	if err := e.sendMissedWrites(ctx, hooks); err != nil {
		return err
	}
	if err := e.Keeper.Arm(ctx, hooks...); err != nil {
		return err
	}
	for _, p := range proofs {
		e.armed.add(p.hook.ID)
		e.Progress.Did(plan.Arm, p.hook.Configuration, p.hook.Name+" is called for everyone")
		p.reportArmed()
	}
	return each(ctx, unlimited, proofs, func(ctx context.Context, p *proof) error { return p.awaitArmed(ctx) })
}

func (p *proof) awaitArmed(ctx context.Context) error {
	if p.verdict.Denied == nil {
		time.Sleep(propagation) // Nothing shows from outside whether a webhook that allows was called.
		return nil
	}
	armed := time.Now()
	check := func(ctx context.Context) (string, error) {
		admitted := p.verdict.Denied.Send(ctx, p.Client, object.GateManager) == nil
		if !admitted {
			return "", nil
		}
		// The wait has an end, since a webhook may tell probes from other requests.
		if time.Since(armed) > loadTimeout {
			if reloaded, err := p.reload(ctx, &p.reloadedGate); !reloaded {
				return "", err
			}
			armed = time.Now()
		}
		return "armed; not yet called for everyone", nil
	}
	return p.await(ctx, "webhook "+p.hook.Name, cluster.Wait{Every: propagation / 4, Check: check})
}

package order

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// Blocked returns the requests of others that must pass a webhook before it can answer.
func (o *Order) Blocked(hook webhook.Webhook) []outage.Need {
	blocked := o.BlockedHooks(hook)
	if len(o.WorkloadsOf(hook)) == 0 {
		return blocked
	}
	for _, t := range o.Targets {
		// A Job that runs this early may be what makes the server's certificate.
		if t.AwaitJob && t.Stage.Before(plan.Endpoints) {
			blocked = append(blocked, o.graph.StartOf(t.Final, hook)...)
		}
	}
	return append(o.graph.InTheWayOf(hook, o.IsDown), blocked...)
}

// BlockedHooks is Blocked for the Jobs and Pods of hooks that run before the webhook can answer.
func (o *Order) BlockedHooks(hook webhook.Webhook) (blocked []outage.Need) {
	for _, h := range o.DueHooks() {
		if h.Runs() && h.Stage != plan.PostInstall && h.Stage != plan.PostDelete {
			blocked = append(blocked, o.graph.StartOf(h.Object, hook)...)
		}
	}
	return blocked
}

// stopsAServer reports a deadlock that no missing object shows: a silent webhook refuses what its server waits for.
func (o *Order) stopsAServer() bool {
	return slices.ContainsFunc(o.Webhooks.Own, func(hook webhook.Webhook) bool {
		return o.Snapshot.Blocks(hook) && slices.ContainsFunc(o.Blocked(hook), outage.Need.MayBeMade)
	})
}

// WaitsForAToken reports whether a dead webhook keeps a workload's pods from their account's token.
func (o *Order) WaitsForAToken(workload object.Ref) bool {
	isItsToken := func(need outage.Need) bool {
		return need.For == workload && need.Pass.Resource == "serviceaccounts/token"
	}
	return slices.ContainsFunc(o.Webhooks.Own, func(hook webhook.Webhook) bool {
		return o.Snapshot.Blocks(hook) && slices.ContainsFunc(o.Blocked(hook), isItsToken)
	})
}

package preflight

import (
	"context"
	"sync"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/webhook"
)

// Probe returns an analysis's snapshot with whether its webhooks answer.
func (r Reader) Probe(ctx context.Context, a *plan.Analysis) (plan.Snapshot, error) {
	var foreign map[object.Ref]health.Endpoints
	var served map[webhook.Address][]webhook.Served
	var reading sync.WaitGroup
	reading.Go(func() { foreign = r.foreignEndpoints(ctx, a) })
	reading.Go(func() { served = probe.Servers(ctx, r.Client, a) })
	answers, err := probe.Release(ctx, r.Client, a, func(hook webhook.Webhook) func() {
		event := apply.Event{Release: a.Release.Name, Stage: plan.Preflight, Subject: "webhook " + hook.Name}
		event.Kind, event.Text = apply.Waiting, "probing"
		r.Report(event)
		event.Kind = apply.Awaited
		return func() { r.Report(event) }
	})
	reading.Wait()
	snapshot := a.Snapshot
	snapshot.Endpoints, snapshot.Served = with(snapshot.Endpoints, foreign), with(snapshot.Served, served)
	for _, hook := range a.Remaining {
		if service, _ := hook.Service(); answers[hook.ID].NeedsTwin {
			answers[hook.ID] = a.History.Proofs.Improve(answers[hook.ID], hook, snapshot.Endpoints[service])
		}
	}
	// An open connection, or failing open, hides that no pod would pass a new handshake.
	for _, caller := range a.Callers() {
		replicas := served[caller.Address]
		stale, _ := caller.Stale(replicas, a.Snapshot.Time)
		if len(stale) > 0 && len(stale) == len(replicas) && answers[caller.ID].Proof != webhook.Down {
			answers[caller.ID] = webhook.Answer{Proof: webhook.Down, Detail: stale[0].Failure}
		}
	}
	snapshot.Answers, snapshot.Probed = with(snapshot.Answers, answers), true
	return snapshot, err
}

// foreignEndpoints leaves out another's Service that is off limits. Then there is just no warning.
func (r Reader) foreignEndpoints(ctx context.Context, a *plan.Analysis) map[object.Ref]health.Endpoints {
	found := map[object.Ref]health.Endpoints{}
	for _, hook := range a.Foreign {
		service, inCluster := hook.Service()
		if _, read := found[service]; inCluster && !read {
			if endpoints, err := r.Client.Endpoints(ctx, service); err == nil {
				found[service] = endpoints
			}
		}
	}
	return found
}

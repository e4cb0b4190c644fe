package preflight

import (
	"context"
	"sync"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/webhook"
)

// Probe returns the snapshot with whether the release's webhooks answer, and whether the foreign ones have endpoints.
func (r Reader) Probe(ctx context.Context, f *facts.Facts, foreign []webhook.Webhook) (facts.Snapshot, error) {
	var endpoints map[object.Ref]health.Endpoints
	var served map[webhook.Address][]webhook.Served
	var reading sync.WaitGroup
	reading.Go(func() { endpoints = r.foreignEndpoints(ctx, foreign) })
	reading.Go(func() { served = probe.Servers(ctx, r.Client, f) })
	answers, err := probe.Release(ctx, r.Client, f, func(hook webhook.Webhook) func() {
		event := apply.Event{Release: f.Release.Name, Stage: plan.Preflight, Subject: "webhook " + hook.Name}
		event.Kind, event.Text = apply.Waiting, "probing"
		r.Report(event)
		event.Kind = apply.Awaited
		return func() { r.Report(event) }
	})
	reading.Wait()
	snapshot := f.Snapshot
	snapshot.Endpoints, snapshot.Served = with(snapshot.Endpoints, endpoints), with(snapshot.Served, served)
	for _, hook := range f.Webhooks.Remaining {
		if service, _ := hook.Service(); answers[hook.ID].NeedsTwin {
			answers[hook.ID] = probe.WithProof(answers[hook.ID], f.History.Proofs, hook, snapshot.Endpoints[service])
		}
	}
	// An open connection, or failing open, hides that no pod would pass a new handshake.
	refusals := map[webhook.Address]string{}
	for to, replicas := range served {
		if err == nil {
			refusals[to], err = probe.RefusesNew(ctx, r.Client, to, replicas)
		}
	}
	for _, caller := range f.Callers() {
		replicas := served[caller.Address]
		if refusal := refusals[caller.Address]; refusal != "" && answers[caller.ID].Proof != webhook.Down {
			answers[caller.ID] = webhook.Answer{Proof: webhook.Down, Detail: refusal}
		}
		stale, _ := caller.Stale(replicas, f.Snapshot.Time)
		if len(stale) > 0 && len(stale) == len(replicas) && answers[caller.ID].Proof != webhook.Down {
			answers[caller.ID] = webhook.Answer{Proof: webhook.Down, Detail: stale[0].Failure}
		}
	}
	snapshot.Answers, snapshot.Probed = with(snapshot.Answers, answers), true
	return snapshot, err
}

// foreignEndpoints leaves out another's Service that is off limits. Then there is just no warning.
func (r Reader) foreignEndpoints(ctx context.Context, foreign []webhook.Webhook) map[object.Ref]health.Endpoints {
	found := map[object.Ref]health.Endpoints{}
	for _, hook := range foreign {
		service, inCluster := hook.Service()
		if _, read := found[service]; inCluster && !read {
			if endpoints, err := r.Client.Endpoints(ctx, service); err == nil {
				found[service] = endpoints
			}
		}
	}
	return found
}

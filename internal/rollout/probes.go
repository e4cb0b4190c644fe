package rollout

import (
	"context"
	"maps"
	"sync"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/webhook"
)

// probeInto adds to an analysis's snapshot whether the webhooks answer, and reports whether that changes a plan.
func (i *Installer) probeInto(ctx context.Context, a *plan.Analysis) (news bool, err error) {
	var foreign map[object.Ref]health.Endpoints
	var served map[webhook.Address][]webhook.Served
	var reading sync.WaitGroup
	reading.Go(func() { foreign = i.foreignEndpoints(ctx, a) })
	reading.Go(func() { served = probe.Servers(ctx, i.Client, a) })
	answers, err := probe.Release(ctx, i.Client, a, func(hook webhook.Webhook) func() {
		event := apply.Event{Release: a.Release.Name, Stage: plan.Preflight, Subject: "webhook " + hook.Name}
		event.Kind, event.Text = apply.Waiting, "probing"
		i.Report(event)
		event.Kind = apply.Awaited
		return func() { i.Report(event) }
	})
	reading.Wait()
	maps.Copy(a.Snapshot.Endpoints, foreign)
	maps.Copy(a.Snapshot.Served, served)
	for _, hook := range a.Remaining {
		if service, _ := hook.Service(); answers[hook.ID].NeedsTwin {
			answers[hook.ID] = a.History.Proofs.Improve(answers[hook.ID], hook, a.Snapshot.Endpoints[service])
		}
	}
	// An open connection, or failing open, hides that no pod would pass a new handshake.
	for _, caller := range a.Callers() {
		replicas := served[caller.Address]
		stale, _ := caller.Stale(replicas, a.Snapshot.Time)
		if news = news || len(stale) > 0; len(stale) > 0 && len(stale) == len(replicas) && answers[caller.ID].Proof != webhook.Down {
			answers[caller.ID] = webhook.Answer{Proof: webhook.Down, Detail: stale[0].Failure}
		}
	}
	maps.Copy(a.Snapshot.Answers, answers)
	for _, answer := range answers {
		news = news || answer.Proof == webhook.Down || answer.NeedsTwin
	}
	return news, err
}

// foreignEndpoints leaves out another's Service that is off limits. Then there is just no warning.
func (i *Installer) foreignEndpoints(ctx context.Context, a *plan.Analysis) map[object.Ref]health.Endpoints {
	found := map[object.Ref]health.Endpoints{}
	for _, hook := range a.Foreign {
		service, inCluster := hook.Service()
		if _, read := found[service]; inCluster && !read {
			if endpoints, err := i.Client.Endpoints(ctx, service); err == nil {
				found[service] = endpoints
			}
		}
	}
	return found
}

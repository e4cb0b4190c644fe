package probe

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

// Release probes each of a release's webhooks that is in service and may answer, and connects to its
// conversion webhooks. The answer of a conversion webhook has the ID of its CRD, with no name.
// Started is told of each webhook, and returns what to call once that has been probed.
func Release(
	ctx context.Context, client *cluster.Client, f *facts.Facts, started func(webhook.Webhook) (done func()),
) (map[webhook.ID]webhook.Answer, error) {
	var mu sync.Mutex
	answers := map[webhook.ID]webhook.Answer{}
	note := func(id webhook.ID, answer webhook.Answer) {
		mu.Lock()
		defer mu.Unlock()
		answers[id] = answer
	}
	scope, round := sync.OnceValue(f.ScopeNow), &Round{Client: client}
	group, ctx := errgroup.WithContext(ctx)
	for _, hook := range f.Webhooks.Remaining {
		if hook.InService() && f.Snapshot.Outage(hook) == "" {
			group.Go(func() error {
				defer started(hook)()
				began := time.Now()
				verdict, err := round.Webhook(ctx, scope(), hook, f.Webhooks.Own)
				verdict.Took = time.Since(began)
				note(hook.ID, verdict.Answer)
				return err
			})
		}
	}
	for to, crds := range unprobedConversions(f) {
		group.Go(func() error {
			answer, err := Connection(ctx, client, to.Service, to.Port)
			for _, crd := range crds {
				note(webhook.ID{Configuration: crd}, answer)
			}
			return err
		})
	}
	err := group.Wait()
	return answers, err
}

// unprobedConversions returns the CRDs whose conversion server is up and is asked by no webhook's probe.
func unprobedConversions(f *facts.Facts) map[webhook.Address][]object.Ref {
	crds := map[webhook.Address][]object.Ref{}
	for _, t := range f.Targets {
		if t.Live == nil || !t.Ref.Is(object.CRD) {
			continue
		}
		if service, port, calls := webhook.CalledService(t.Live); calls && f.Snapshot.Endpoints[service].Ready() > 0 {
			to := webhook.Address{Service: service, Port: port}
			crds[to] = append(crds[to], t.Ref)
		}
	}
	for _, hook := range f.Webhooks.Remaining {
		if service, _ := hook.Service(); hook.InService() {
			delete(crds, webhook.Address{Service: service, Port: hook.Port()})
		}
	}
	return crds
}

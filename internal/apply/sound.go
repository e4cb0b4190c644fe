package apply

import (
	"context"
	"maps"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/gate"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// sound adds to the plan's snapshot whether its webhooks answer, and reports whether one does not.
func (i *Installer) sound(ctx context.Context, p *plan.Plan) (troubled bool, err error) {
	answers, endpoints := map[gate.ID]gate.Answer{}, map[object.Ref]plan.Endpoints{}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	for _, webhook := range p.RemainingWebhooks() {
		if !webhook.InService() || p.Outage(webhook) != "" {
			continue
		}
		group.Go(func() error {
			defer i.Report(Event{Kind: Awaited, Release: p.Release.Name, Subject: "webhook " + webhook.Name})
			i.Report(Event{Kind: Waiting, Release: p.Release.Name, Stage: plan.Preflight, Subject: "webhook " + webhook.Name, Text: "probing"})
			verdict, err := i.Client.Probe(ctx, webhook, p.Probes(webhook, false), p.Webhooks)
			mu.Lock()
			defer mu.Unlock()
			answers[webhook.ID], troubled = verdict.Answer, troubled || verdict.Proof == gate.Down
			return err
		})
	}
	for to, crds := range unprobedConversions(p) {
		group.Go(func() error {
			answer, err := i.Client.Reach(ctx, to.service, to.port)
			mu.Lock()
			defer mu.Unlock()
			for _, crd := range crds {
				answers[gate.ID{Configuration: crd}] = answer
			}
			return err
		})
	}
	for _, webhook := range p.Foreign {
		if service, inCluster := webhook.Service(); inCluster {
			group.Go(func() error {
				// Another's Service may be off limits, and then there is just no warning.
				if found, err := i.Client.Endpoints(ctx, service); err == nil {
					mu.Lock()
					defer mu.Unlock()
					endpoints[service] = found
				}
				return nil
			})
		}
	}
	err = group.Wait()
	maps.Copy(p.Snapshot.Answers, answers)
	maps.Copy(p.Snapshot.Endpoints, endpoints)
	return troubled, err
}

type servicePort struct {
	service object.Ref
	port    int32
}

// unprobedConversions returns the CRDs whose conversion server is up and is asked by no webhook's probe.
func unprobedConversions(p *plan.Plan) map[servicePort][]object.Ref {
	crds := map[servicePort][]object.Ref{}
	for _, t := range p.Targets {
		if t.Live == nil || !t.Ref.Is(object.CRD) {
			continue
		}
		if service, port, calls := plan.CalledService(t.Live); calls && p.Snapshot.Endpoints[service].Ready() > 0 {
			crds[servicePort{service, port}] = append(crds[servicePort{service, port}], t.Ref)
		}
	}
	for _, webhook := range p.RemainingWebhooks() {
		if service, _ := webhook.Service(); webhook.InService() {
			delete(crds, servicePort{service, webhook.Port()})
		}
	}
	return crds
}

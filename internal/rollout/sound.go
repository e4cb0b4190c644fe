package rollout

import (
	"context"
	"maps"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// sound adds to the plan's snapshot whether its webhooks answer, and reports whether one does not.
func (i *Installer) sound(ctx context.Context, p *plan.Plan) (troubled bool, err error) {
	answers, endpoints := map[webhook.ID]webhook.Answer{}, map[object.Ref]plan.Endpoints{}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	for _, hook := range p.RemainingWebhooks() {
		if !hook.InService() || p.Outage(hook) != "" {
			continue
		}
		group.Go(func() error {
			defer i.Report(apply.Event{Kind: apply.Awaited, Release: p.Release.Name, Subject: "webhook " + hook.Name})
			i.Report(apply.Event{Kind: apply.Waiting, Release: p.Release.Name, Stage: plan.Preflight, Subject: "webhook " + hook.Name, Text: "probing"})
			verdict, err := i.Client.Probe(ctx, hook, p.Probes(hook, false), p.Webhooks)
			mu.Lock()
			defer mu.Unlock()
			answers[hook.ID], troubled = verdict.Answer, troubled || verdict.Proof == webhook.Down
			return err
		})
	}
	for to, crds := range unprobedConversions(p) {
		group.Go(func() error {
			answer, err := i.Client.Reach(ctx, to.service, to.port)
			mu.Lock()
			defer mu.Unlock()
			for _, crd := range crds {
				answers[webhook.ID{Configuration: crd}] = answer
			}
			return err
		})
	}
	for _, hook := range p.Foreign {
		if service, inCluster := hook.Service(); inCluster {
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
		if service, port, calls := webhook.CalledService(t.Live); calls && p.Snapshot.Endpoints[service].Ready() > 0 {
			crds[servicePort{service, port}] = append(crds[servicePort{service, port}], t.Ref)
		}
	}
	for _, hook := range p.RemainingWebhooks() {
		if service, _ := hook.Service(); hook.InService() {
			delete(crds, servicePort{service, hook.Port()})
		}
	}
	return crds
}

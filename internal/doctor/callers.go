package doctor

import (
	"context"
	"maps"
	"slices"

	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// calledServices also has those of webhooks that pods had registered, and that may be gone.
func (x *examination) calledServices() (services []object.Ref) {
	for _, caller := range x.callers {
		services = append(services, webhook.CalledServices(caller)...)
	}
	for _, rec := range x.records {
		for _, hook := range rec.Registered {
			services = append(services, hook.Service)
		}
	}
	return object.Unique(services)
}

func namespacesOf(refs []object.Ref) (names []string) {
	for _, ref := range refs {
		names = append(names, ref.Namespace)
	}
	return object.Unique(names)
}

func (x *examination) readPodsOfServers(ctx context.Context) {
	for _, namespace := range namespacesOf(x.calledServices()) {
		pods, err := x.Client.Pods(ctx, namespace, "")
		if err != nil {
			x.notChecked(cluster.Pods, err)
			return
		}
		x.snapshot.Pods = append(x.snapshot.Pods, pods...)
	}
}

// probe asks all that the API server calls.
func (x *examination) probe(ctx context.Context) (err error) {
	services := x.calledServices()
	called := namespacesOf(services)
	for _, o := range slices.Concat(x.callers, x.objects) {
		if o.GetNamespace() == "" || slices.Contains(called, o.GetNamespace()) {
			x.snapshot.Live[object.RefOf(o)] = o
		}
	}
	x.snapshot.Webhooks = webhook.Webhooks(object.OfKind(x.callers, object.MutatingWebhooks, object.ValidatingWebhooks)...)
	x.readEndpoints(ctx, services)
	x.snapshot, err = x.Preflight().Probe(ctx, x.facts(), nil)
	x.webhooks = x.facts()
	return err
}

func (x *examination) readEndpoints(ctx context.Context, services []object.Ref) {
	found := map[object.Ref]health.Endpoints{}
	for _, service := range services {
		if !object.IsExternalName(x.snapshot.Live[service]) {
			found[service] = nil
		}
	}
	x.pagesOf(ctx, cluster.EndpointSlices, cluster.EndpointsOf(services), func(page []*object.Object) {
		for _, o := range page {
			service := object.NewRef(object.Service, o.GetNamespace(), o.GetLabels()[discoveryv1.LabelServiceName])
			if _, called := found[service]; called {
				slice, _ := object.As[discoveryv1.EndpointSlice](o.Object)
				found[service] = append(found[service], slice)
			}
		}
	})
	if !x.unread[object.EndpointSlice] && !x.unread[object.Service] {
		x.snapshot.Endpoints = found
	}
}

// facts takes the callers and what is beside their servers as one release.
func (x *examination) facts() *facts.Facts {
	input := facts.Input{Snapshot: x.snapshot, Partners: map[object.Ref]string{}}
	for _, ref := range object.SortedRefs(x.snapshot.Live) {
		live := x.snapshot.Live[ref]
		input.Release.Documents = append(input.Release.Documents, object.Document{Object: live})
		input.Partners[ref] = object.ReleaseOf(live)
	}
	input.Desired, _ = facts.Resolve(input.Release, x.snapshot.APIs)
	input.History.Proofs, input.History.FailedUpgrades = record.Proofs{}, gather.FailedUpgrades(x.records)
	for _, rec := range x.records {
		maps.Copy(input.History.Proofs, rec.Proofs)
	}
	return facts.OfCluster(input)
}

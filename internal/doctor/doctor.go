// Package doctor finds what is wrong with a cluster or an installed release, and where a repair finds what is missing.
// It stores nothing.
package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/rollout"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

// kindTimeout keeps one kind that hangs from costing the whole examination.
const kindTimeout = time.Minute

// examination is doctor's look at a whole cluster. It stores nothing.
type examination struct {
	*rollout.Installer
	request  gather.Request
	snapshot facts.Snapshot
	findings check.Findings
	unread   map[schema.GroupKind]bool

	namespaces, callers, objects []*object.Object
	records                      map[string]*state.Record
	// webhooks holds the facts of all that the API server calls.
	webhooks *facts.Facts
}

// examine reads and probes the webhooks of a whole cluster, and their servers.
func examine(ctx context.Context, i *rollout.Installer, request gather.Request) (*examination, error) {
	x := &examination{Installer: i, request: request, unread: map[schema.GroupKind]bool{}, snapshot: facts.Snapshot{
		Time: time.Now(), Live: map[object.Ref]*object.Object{}, Namespaces: map[string]labels.Set{},
		Endpoints: map[object.Ref]health.Endpoints{}, Answers: map[webhook.ID]webhook.Answer{},
		Served: map[webhook.Address][]webhook.Served{},
	}}
	var err error
	x.snapshot.APIs, err = i.Client.Discover(ctx)
	if err != nil {
		return nil, err
	}
	x.snapshot.Version, err = i.Client.Version(ctx)
	if err != nil {
		return nil, err
	}
	x.callers = x.list(ctx, object.MutatingWebhooks, object.ValidatingWebhooks, object.CRD, object.APIService)
	x.objects = x.list(ctx, object.Deployment, object.StatefulSet, object.DaemonSet, object.Service, object.Autoscaler,
		object.DisruptionBudget)
	x.namespaces = x.list(ctx, object.Namespace)
	for _, namespace := range x.namespaces {
		x.snapshot.Namespaces[namespace.GetName()] = namespace.GetLabels()
	}
	x.snapshot.Pods = listAs[corev1.Pod](ctx, x, object.Pod)
	return x, x.examineWebhooks(ctx, x.callers, x.objects)
}

// Examine checks a whole cluster, whoever installed things on it.
func Examine(ctx context.Context, i *rollout.Installer, request gather.Request) (diagnosis check.Diagnosis, err error) {
	ctx, limit := cluster.LimitTime(ctx, request.Timeout)
	defer limit.Stop()
	x, err := examine(ctx, i, request)
	if err != nil {
		return diagnosis, err
	}
	namespaces, callers, objects := x.namespaces, x.callers, x.objects
	x.findings = append(x.findings, check.Cluster(x.webhooks)...)
	x.examineReleases(ctx)
	x.snapshot.Nodes = listAs[corev1.Node](ctx, x, object.Node)
	x.findings = slices.Concat(x.findings, check.Deleting(slices.Concat(namespaces, callers, objects)))
	if !x.unread[object.Autoscaler] {
		x.findings = append(x.findings, check.Availability(objects, x.snapshot)...)
	}
	if leases := x.list(ctx, object.Lease); !x.unread[object.Pod] {
		var workloads []object.Ref
		for _, o := range object.OfKind(objects, object.Deployment, object.StatefulSet, object.DaemonSet) {
			workloads = append(workloads, object.RefOf(o))
		}
		x.findings = append(x.findings, check.StaleLeases(leases, x.snapshot.Pods, workloads)...)
	}
	for _, definition := range object.OfKind(callers, object.CRD) {
		x.examineResources(ctx, definition)
	}
	diagnosis.Add(x.webhooks, x.webhooks.GuessedCycles(), x.findings.Finished(request.SkipChecks))
	return diagnosis, context.Cause(ctx)
}

// pages reads a kind, and notes it as not checked if that fails.
func (x *examination) pages(ctx context.Context, resource object.Resource, visit func([]*object.Object)) {
	ctx, cancel := context.WithTimeout(ctx, kindTimeout)
	defer cancel()
	err := x.Client.EachPage(ctx, resource, "", "", func(page []*object.Object) error {
		visit(page)
		return nil
	})
	if err != nil {
		x.notChecked(resource, err)
	}
}

func (x *examination) notChecked(resource object.Resource, err error) {
	x.unread[resource.GroupKind()] = true
	x.findings = append(x.findings, check.Finding{Code: check.NotChecked, Severity: check.Warning, Object: resource.Kind,
		Message: "not checked: " + err.Error(), Fix: "make list on " + resource.GroupResource().String() +
			" work for this user"})
}

func (x *examination) list(ctx context.Context, kinds ...schema.GroupKind) (all []*object.Object) {
	for _, kind := range kinds {
		if resource, served := x.snapshot.APIs.Preferred(kind); served {
			x.pages(ctx, resource, func(page []*object.Object) { all = append(all, page...) })
		}
	}
	return all
}

func listAs[T corev1.Pod | corev1.Node | discoveryv1.EndpointSlice](
	ctx context.Context, x *examination, kind schema.GroupKind,
) (all []T) {
	resource, _ := x.snapshot.APIs.Preferred(kind)
	x.pages(ctx, resource, func(page []*object.Object) {
		for _, o := range page {
			object.Remove(o.Object, "metadata", "managedFields")
			typed, _ := object.As[T](o.Object)
			all = append(all, typed)
		}
	})
	return all
}

// examineWebhooks looks at everything that the API server calls, as if it were one release.
func (x *examination) examineWebhooks(ctx context.Context, callers, objects []*object.Object) error {
	endpoints := listAs[discoveryv1.EndpointSlice](ctx, x, object.EndpointSlice)
	release, called := record.Release{}, map[string]bool{}
	add := func(objects ...*object.Object) {
		for _, o := range objects {
			object.Remove(o.Object, "metadata", "labels", object.ReleaseLabel)
			x.snapshot.Live[object.RefOf(o)] = o
			release.Documents = append(release.Documents, object.Document{Object: o})
		}
	}
	add(callers...)
	// Without the right to read the records, a webhook that fails open is only reachable.
	x.records, _ = x.Reader().Store(x.request).Records(ctx)
	for _, service := range x.calledServices() {
		called[service.Namespace] = true
		x.snapshot.Endpoints[service] = slices.DeleteFunc(slices.Clone(endpoints), func(slice discoveryv1.EndpointSlice) bool {
			return slice.Namespace != service.Namespace || slice.Labels[discoveryv1.LabelServiceName] != service.Name
		})
	}
	add(slices.DeleteFunc(slices.Clone(objects), func(o *object.Object) bool { return !called[o.GetNamespace()] })...)
	for service := range x.snapshot.Endpoints {
		if x.unread[object.EndpointSlice] || x.unread[object.Service] || object.IsExternalName(x.snapshot.Live[service]) {
			delete(x.snapshot.Endpoints, service)
		}
	}
	x.snapshot.Webhooks = webhook.Webhooks(object.OfKind(callers, object.MutatingWebhooks, object.ValidatingWebhooks)...)
	input := facts.Input{Release: release, Snapshot: x.snapshot}
	input.Desired, _ = facts.Resolve(release, x.snapshot.APIs)
	input.History.Proofs = record.Proofs{}
	for _, rec := range x.records {
		maps.Copy(input.History.Proofs, rec.Proofs)
	}
	probed, err := x.Preflight().Probe(ctx, facts.OfCluster(input), nil)
	if err != nil {
		return err
	}
	x.snapshot, input.Snapshot = probed, probed
	x.webhooks = facts.OfCluster(input)
	return nil
}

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

func (x *examination) examineResources(ctx context.Context, definition *object.Object) {
	resources := object.DefinedResources(definition)
	if len(resources) == 0 {
		return
	}
	service, _, converts := webhook.CalledService(definition)
	stored := object.Strings(definition.Object, "status", "storedVersions")
	if converts && x.snapshot.LacksEndpoints(service) && len(stored) > 1 {
		x.notChecked(resources[0], fmt.Errorf("its objects are stored as %s, and its conversion webhook is down",
			strings.Join(stored, " and ")))
		return
	}
	x.pages(ctx, resources[0], func(page []*object.Object) {
		x.findings = slices.Concat(x.findings, check.NearLimit(page, x.request.MaxObjectSize), check.Deleting(page))
	})
}

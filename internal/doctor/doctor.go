// Package doctor finds what is wrong with a cluster or an installed release, and where a repair finds what is missing.
// It stores nothing.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gather"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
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

func newExamination(ctx context.Context, i *rollout.Installer, request gather.Request) (x *examination, err error) {
	x = &examination{Installer: i, request: request, unread: map[schema.GroupKind]bool{}, snapshot: facts.Snapshot{
		Time: time.Now(), Live: map[object.Ref]*object.Object{}, Namespaces: map[string]labels.Set{},
		Endpoints: map[object.Ref]health.Endpoints{}, Answers: map[webhook.ID]webhook.Answer{},
		Served: map[webhook.Address][]webhook.Served{},
	}}
	if x.snapshot.APIs, err = i.Client.Discover(ctx); err != nil {
		return nil, err
	}
	x.namespaces = x.list(ctx, object.Namespace)
	for _, namespace := range x.namespaces {
		x.snapshot.Namespaces[namespace.GetName()] = namespace.GetLabels()
	}
	return x, nil
}

// examine reads and probes the webhooks of a whole cluster, and their servers.
func examine(ctx context.Context, i *rollout.Installer, request gather.Request) (*examination, error) {
	x, err := newExamination(ctx, i, request)
	if err != nil {
		return nil, err
	}
	x.snapshot.Version, err = i.Client.Version(ctx)
	if err != nil {
		return nil, err
	}
	x.callers = x.list(ctx, object.MutatingWebhooks, object.ValidatingWebhooks, object.CRD, object.APIService)
	x.objects = x.list(ctx, object.Deployment, object.StatefulSet, object.DaemonSet, object.Service)
	// Without the right to read the records, a webhook that fails open is only reachable.
	x.records, _ = x.Reader().Store(x.request).Records(ctx)
	x.readPodsOfServers(ctx)
	if err := x.probe(ctx); err != nil {
		return nil, err
	}
	x.snapshot, err = i.Client.WithSurroundings(ctx, x.webhooks, append([]*object.Object{}, x.objects...))
	x.webhooks = x.facts()
	return x, err
}

// Examine checks a whole cluster, whoever installed things on it.
func Examine(ctx context.Context, i *rollout.Installer, request gather.Request) (diagnosis check.Diagnosis, err error) {
	ctx, limit := cluster.LimitTime(ctx, request.Timeout)
	defer limit.Stop()
	x, err := examine(ctx, i, request)
	if err != nil {
		return diagnosis, err
	}
	namespaces, callers, objects := x.namespaces, x.callers, slices.Concat(x.objects, x.list(ctx, object.Autoscaler, object.DisruptionBudget))
	x.findings = append(x.findings, check.Cluster(x.webhooks, x.objects)...)
	x.snapshot.Pods = listAs[corev1.Pod](ctx, x, object.Pod)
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
	diagnosis.Add(x.webhooks, x.webhooks.Cycles(x.webhooks.GraphNow()), x.findings.Finished(request.SkipChecks))
	x.checkAdvice(ctx, &diagnosis)
	return diagnosis, context.Cause(ctx)
}

// pages reads a kind, and notes it as not checked if that fails.
func (x *examination) pages(ctx context.Context, resource object.Resource, visit func([]*object.Object)) {
	x.pagesOf(ctx, resource, "", visit)
}

func (x *examination) pagesOf(ctx context.Context, resource object.Resource, selector string, visit func([]*object.Object)) {
	ctx, cancel := context.WithTimeout(ctx, kindTimeout)
	defer cancel()
	err := x.Client.EachPage(ctx, resource, "", selector, func(page []*object.Object) error {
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

func listAs[T corev1.Pod | corev1.Node](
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

// checkAdvice leaves the advice to repair only where a repair has a plan that can work. It downloads nothing.
func (x *examination) checkAdvice(ctx context.Context, diagnosis *check.Diagnosis) {
	if len(diagnosis.Outages) == 0 {
		return
	}
	search := Search{Installer: x.Installer, Settings: rollout.RepairRequest{Request: x.request}}
	search.Settings.Partial = true
	// What cannot be read here, a repair with more rights may.
	repairs, _ := search.plan(ctx, x, func(webhook.ID) bool { return true })
	for _, repair := range repairs {
		for _, server := range repair.Servers {
			if advice := repair.adviceFor(server); advice != "" {
				diagnosis.Advise(server.Service, advice)
			}
		}
	}
}

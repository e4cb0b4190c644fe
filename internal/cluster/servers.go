package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

// readServers reads what lies around the release's workloads: endpoints, pods, autoscalers and storage classes.
func (r *reader) readServers(ctx context.Context, group reads) {
	// The goroutines below add to the snapshot, so decide on a copy.
	live := maps.Clone(r.snapshot.Live)
	withPods, withWorkloads := map[string]bool{}, map[string]bool{}
	for service := range r.calledServices(live) {
		withPods[service.Namespace] = true
		group.Go(func() error { return r.readService(ctx, service, live[service]) })
	}
	for ref, o := range live {
		if ref.KeepsPodsRunning() {
			withWorkloads[ref.Namespace] = true
			withPods[ref.Namespace] = withPods[ref.Namespace] || !health.Of(o).Ready()
		}
	}
	for namespace, needed := range withPods {
		if needed {
			group.Go(func() error {
				pods, err := r.Pods(ctx, namespace, "")
				r.update(func(s *facts.Snapshot) { s.Pods = append(s.Pods, pods...) })
				return err
			})
		}
	}
	for namespace := range withWorkloads {
		group.Go(func() error { return r.readAutoscalers(ctx, namespace) })
		group.Go(func() error { return r.readBudgets(ctx, namespace) })
	}
	for secret := range r.secretsMadeByJobs() {
		group.Go(func() error { return r.readEach(ctx, Secrets, []object.Ref{secret}) })
	}
	if slices.ContainsFunc(r.Desired, func(d facts.Desired) bool {
		return d.Ref.Is(object.VolumeClaim) && !health.Of(live[d.Ref]).Ready()
	}) {
		group.Go(func() error { return r.readStorageClasses(ctx) })
	}
}

func (r *reader) calledServices(live map[object.Ref]*object.Object) map[object.Ref]bool {
	services, shipped := map[object.Ref]bool{}, map[object.Ref]bool{}
	note := func(o *object.Object) {
		if service, _, found := webhook.CalledService(o); found {
			services[service] = true
		}
	}
	webhooks := slices.Clone(r.snapshot.Webhooks)
	for _, d := range r.Desired {
		shipped[d.Ref] = true
		note(d.Object)
		if d.Ref.IsWebhookConfiguration() {
			webhooks = append(webhooks, webhook.Webhooks(d.Object)...)
		}
	}
	for ref := range r.Inventory {
		shipped[ref] = true
	}
	for _, hook := range r.Watched {
		if shipped[hook.Service] {
			services[hook.Service] = true
		}
	}
	for _, o := range live {
		note(o)
	}
	for _, hook := range webhooks {
		if service, found := hook.Service(); found && (shipped[service] || shipped[hook.Configuration]) {
			services[service] = true
		}
	}
	return services
}

func (r *reader) readService(ctx context.Context, ref object.Ref, service *object.Object) (err error) {
	if service == nil {
		if service, err = r.Get(ctx, Services, ref); err != nil {
			return err
		}
		r.keep(service)
	}
	if object.IsExternalName(service) {
		return nil
	}
	endpoints, err := r.Endpoints(ctx, ref)
	if err == nil {
		r.update(func(s *facts.Snapshot) { s.Endpoints[ref] = endpoints })
	}
	return err
}

func (r *reader) readAutoscalers(ctx context.Context, namespace string) error {
	resource, served := r.APIs.Preferred(object.Autoscaler)
	if !served {
		return nil
	}
	autoscalers, err := r.List(ctx, resource, namespace, "")
	r.update(func(s *facts.Snapshot) { s.Autoscalers = append(s.Autoscalers, autoscalers...) })
	return err
}

func (r *reader) readBudgets(ctx context.Context, namespace string) error {
	budgets, err := r.List(ctx, DisruptionBudgets, namespace, "")
	if apierrors.IsForbidden(err) {
		return nil // The check says that it was not made.
	}
	r.update(func(s *facts.Snapshot) { s.Budgets[namespace] = budgets })
	return err
}

// readStorageClasses tells which claims wait for a pod. Without the right to, all are awaited.
func (r *reader) readStorageClasses(ctx context.Context) error {
	resource, _ := r.APIs.Preferred(object.StorageClass)
	classes, err := r.List(ctx, resource, "", "")
	if r.keep(classes...); apierrors.IsForbidden(err) {
		return nil
	}
	return err
}

// secretsMadeByJobs returns the mounted Secrets that the release does not ship, if it has a Job or a Pod.
func (r *reader) secretsMadeByJobs() map[object.Ref]bool {
	secrets := map[object.Ref]bool{}
	if !slices.ContainsFunc(r.Desired, func(d facts.Desired) bool { return d.Ref.Is(object.Job, object.Pod) }) {
		return nil
	}
	for _, d := range r.Desired {
		for _, mount := range object.Mounts(d.Object) {
			if mount.Is(object.Secret) && d.Ref.KeepsPodsRunning() {
				secrets[mount] = true
			}
		}
	}
	for _, d := range r.Desired {
		delete(secrets, d.Ref)
	}
	return secrets
}

// Pods returns the pods that a label selector picks.
func (c *Client) Pods(ctx context.Context, namespace, selector string) ([]corev1.Pod, error) {
	list, err := Shared(ctx, c, fmt.Sprintln("pods", namespace, selector), func() (*corev1.PodList, error) {
		return Fetch(ctx, c, func() (*corev1.PodList, error) {
			return c.Typed.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
		})
	})
	if err != nil {
		return nil, fmt.Errorf("listing pods in %s: %w", namespace, err)
	}
	return slices.Clone(list.Items), nil
}

// PodsOf returns the pods of a workload.
func (c *Client) PodsOf(ctx context.Context, workload *object.Object) ([]corev1.Pod, error) {
	pods, err := c.Pods(ctx, workload.GetNamespace(), PodSelector(workload))
	return object.PodsOf(pods, object.RefOf(workload)), err
}

// PodSelector returns a label selector that picks at least the workload's pods.
func PodSelector(workload *object.Object) string {
	if !object.RefOf(workload).KeepsPodsRunning() {
		return ""
	}
	return Selector(object.StringMap(workload.Object, "spec", "selector", "matchLabels"))
}

// Selector returns the label selector for a set. It picks everything rather than let text that is no label be read as selector syntax.
func Selector(set labels.Set) string {
	selector, err := labels.ValidatedSelectorFromSet(set)
	if err != nil {
		return ""
	}
	return selector.String()
}

// EndpointSelector returns the label selector of a Service's slices.
func EndpointSelector(service object.Ref) string {
	return Selector(labels.Set{discoveryv1.LabelServiceName: service.Name})
}

// EndpointsOf returns a label selector that picks at least the slices of the Services.
func EndpointsOf(services []object.Ref) string {
	names := []string{"kubernetes"} // A selector needs a value.
	for _, service := range services {
		names = append(names, service.Name)
	}
	requirement, err := labels.NewRequirement(discoveryv1.LabelServiceName, selection.In, object.Unique(names))
	if err != nil {
		return ""
	}
	return requirement.String()
}

// Endpoints returns the slices of a Service.
func (c *Client) Endpoints(ctx context.Context, service object.Ref) (health.Endpoints, error) {
	list, err := Fetch(ctx, c, func() (*discoveryv1.EndpointSliceList, error) {
		return c.Typed.DiscoveryV1().EndpointSlices(service.Namespace).List(ctx, metav1.ListOptions{LabelSelector: EndpointSelector(service)})
	})
	if err != nil {
		return nil, fmt.Errorf("%s: listing endpoints: %w", service, err)
	}
	return slices.DeleteFunc(list.Items, func(slice discoveryv1.EndpointSlice) bool {
		return slice.Labels[discoveryv1.LabelServiceName] != service.Name
	}), nil
}

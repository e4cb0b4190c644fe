package probe

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// These bound the requests for a webhook that covers everything and tells nothing.
const (
	maxProbes  = 6
	maxUpdates = 2
)

// For returns requests that the webhook matches, the most promising first.
func For(hook webhook.Webhook, scope plan.Scope) (probes []Probe) {
	hook = hook.Exactly()
	// A real object is sure to pass the server's own validation, which comes before validating webhooks.
	for _, o := range crdsLast(scope.Existing) {
		if len(probes) == maxUpdates {
			break
		}
		resource, served := scope.APIs.Find(o.GroupVersionKind())
		if served && hook.Guards(scope.Request(webhook.Update, o)) {
			probes = append(probes, Probe{Operation: webhook.Update, Resource: resource, Object: o})
		}
	}
	for _, kind := range kindsToTry(scope) {
		if probe, found := createProbe(hook, scope, kind); found && len(probes) < maxProbes {
			probes = append(probes, probe)
		}
	}
	return probes
}

// crdsLast spares the API server, which takes ten times as long to admit a large CRD as most other objects.
func crdsLast(objects []*object.Object) []*object.Object {
	others := slices.DeleteFunc(slices.Clone(objects), func(o *object.Object) bool { return object.KindOf(o) == object.CRD })
	return append(others, object.OfKind(objects, object.CRD)...)
}

// kindsToTry puts first the kinds for which a valid object can be made.
func kindsToTry(scope plan.Scope) []schema.GroupKind {
	var known, others []schema.GroupKind
	for _, kind := range scope.APIs.SortedKinds() {
		if builtInSamples[kind] != "" || len(object.OfKind(scope.Samples, kind)) > 0 {
			known = append(known, kind)
		} else {
			others = append(others, kind)
		}
	}
	return slices.Concat(known, others)
}

func createProbe(hook webhook.Webhook, scope plan.Scope, kind schema.GroupKind) (Probe, bool) {
	labels := hook.SelectedLabels()
	for _, resource := range scope.APIs.Kinds[kind] {
		namespaces := []string{""}
		if resource.Namespaced {
			if !hook.HasRuleFor(scope.RequestIn(webhook.Create, resource, "any", labels)) {
				continue
			}
			namespaces = scope.ProbeNamespaces
		}
		for _, namespace := range namespaces {
			if hook.Guards(scope.RequestIn(webhook.Create, resource, namespace, labels)) {
				o := sample(scope, resource)
				o.SetName(object.ProbeManager)
				o.SetNamespace(namespace)
				o.SetLabels(labels)
				return Probe{Operation: webhook.Create, Resource: resource, Object: o}, true
			}
		}
	}
	return Probe{}, false
}

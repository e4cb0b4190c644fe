package steps

import (
	"cmp"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/webhook"
)

func verifySteps(o *order.Order, checks []object.Check) (steps []plan.Step) {
	for _, check := range checks {
		if check.Webhook != "" {
			check.Object = object.CopyMetadata(check.Object)
			check.Object.SetNamespace(namespaceSelectedBy(o, check.Webhook))
		}
		ref := object.RefOf(check.Object)
		check.Object = object.WithoutReleaseLabel(o.Release.Place(check.Object, o.APIs))
		steps = append(steps, plan.Step{Action: plan.Verify, Object: ref, Quiet: true, Check: &check})
	}
	return steps
}

// namespaceSelectedBy prefers the namespace of the webhook's server. That one is sure to exist,
// while other policies often close "default" or exempt it.
func namespaceSelectedBy(o *order.Order, name string) string {
	// A mutating webhook may have the name of the one that denies.
	at := slices.IndexFunc(o.Webhooks.Remaining, func(hook webhook.Webhook) bool { return hook.Name == name && !hook.Mutating() })
	if at < 0 {
		return o.Release.Namespace
	}
	hook := o.FinalWebhook(o.Webhooks.Remaining[at])
	service, _ := hook.Service()
	known := o.Admission.Namespaces
	for _, namespace := range append([]string{service.Namespace}, slices.Sorted(maps.Keys(known))...) {
		if set, exists := known[namespace]; exists && hook.SelectsNamespace(webhook.WithNameLabel(set, namespace)) {
			return namespace
		}
	}
	return cmp.Or(service.Namespace, o.Release.Namespace)
}

// earlyDenials returns the checks that a webhook can fail as soon as it is armed.
// A half-started webhook would also allow the writes that come next.
func earlyDenials(o *order.Order) []object.Check {
	// A denial may rest on a policy that is among the release's own resources.
	policiesPending := slices.ContainsFunc(o.Targets, func(t *order.Target) bool {
		return t.Stage == plan.Resources && t.Action != ""
	})
	return slices.DeleteFunc(slices.Clone(o.Release.Checks), func(check object.Check) bool {
		resource, served := o.APIs.Find(check.Object.GroupVersionKind())
		return !check.Denied || !served || (policiesPending && o.CRDOf(resource) == nil)
	})
}

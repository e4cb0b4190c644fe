package order

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// BlockedPods returns the pods that must start before a webhook can answer, if it guards them or what they write as they start.
func (o *Order) BlockedPods(hook webhook.Webhook) []webhook.Pods {
	blocked := o.BlockedHookPods(hook)
	service, _ := hook.Service()
	server := o.Server(service)
	if server == nil {
		return blocked
	}
	for _, t := range o.Targets {
		// A Job that runs this early may be what makes the server's certificate.
		needed := slices.Contains(server.Workloads, t.Ref) || (t.AwaitJob && t.Stage.Before(plan.Endpoints))
		if needed && (o.Admission.GuardsPods(hook, t.Final) || guardsStartUp(o, hook, t.Ref.Namespace)) {
			blocked = append(blocked, podsOf(t.Final))
		}
	}
	return blocked
}

// BlockedHookPods returns the pods of hooks that a webhook guards, and that run before it can answer.
func (o *Order) BlockedHookPods(hook webhook.Webhook) (blocked []webhook.Pods) {
	for _, h := range o.DueHooks() {
		early := h.Stage != plan.PostInstall && h.Stage != plan.PostDelete
		if h.Runs() && early && (o.Admission.GuardsPods(hook, h.Object) || guardsStartUp(o, hook, h.Ref.Namespace)) {
			blocked = append(blocked, podsOf(h.Object))
		}
	}
	return blocked
}

func podsOf(workload *object.Object) webhook.Pods {
	ref := object.RefOf(workload)
	pods := webhook.Pods{Workload: ref, ServiceAccount: object.ServiceAccountOf(workload), Labels: object.PodLabels(workload)}
	if selector := object.StringMap(workload.Object, "spec", "selector", "matchLabels"); len(selector) > 0 {
		pods.Labels = selector // Old and new pods have these in common.
	} else if ref.Is(object.Job) {
		pods.Labels[batchv1.JobNameLabel] = ref.Name
	}
	return pods
}

// guardsStartUp covers what a server typically writes before it listens: its leader lock and its certificate.
func guardsStartUp(o *Order, hook webhook.Webhook, namespace string) bool {
	return o.Admission.GuardsLeasesOrSecrets(hook, namespace) || slices.ContainsFunc(o.Targets, func(t *Target) bool {
		toBeFilled := t.Ref.Is(object.Secret) && len(object.Map(t.Object.Object, "data")) == 0
		return toBeFilled && t.Ref.Namespace == namespace && hook.Guards(o.Admission.Request(webhook.Update, t.Object))
	})
}

// refusesServerPods reports a deadlock that no missing object shows: a silent webhook stops its own pods.
func (o *Order) refusesServerPods() bool {
	return slices.ContainsFunc(o.Webhooks.Own, func(hook webhook.Webhook) bool {
		return o.Snapshot.Blocks(hook) && len(o.BlockedPods(hook)) > 0
	})
}

package plan

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// exemptSteps exempts the installer from each webhook that cannot answer and is in the way of its own server.
func exemptSteps(a *Analysis) (steps []Step) {
	for _, hook := range a.Remaining {
		why := ""
		if outage := a.Outage(hook); outage != "" {
			why = "cannot answer (" + outage + ")"
		} else if losesServer(a, hook) {
			why = "is being replaced"
		}
		if why == "" || !hook.Blocks() || !a.Ownership.Owns(hook) {
			continue
		}
		exemption, guarded := inTheWay(a, hook)
		if len(guarded) == 0 {
			continue
		}
		reason := withFields(fmt.Sprintf("%s %s and guards", hook.Name, why), guarded)
		for _, pods := range exemption.Pods {
			reason += fmt.Sprintf("; widened to the pods of %s and service account %s", pods.Workload, pods.ServiceAccount)
		}
		steps = append(steps, a.exemptStep(hook, exemption, reason))
	}
	return steps
}

// losesServer reports whether the run deletes what serves a webhook before the successor is up.
func losesServer(a *Analysis, hook webhook.Webhook) bool {
	server := a.serverOf(hook)
	return a.Replaces || (server != nil && slices.ContainsFunc(server.Workloads, func(ref object.Ref) bool {
		t := a.Target(ref)
		return t.Action == Recreate || (t.Live != nil && t.writes() && t.changes("spec.template") &&
			object.String(t.Object.Object, "spec", "strategy", "type") == "Recreate")
	}))
}

// inTheWay lists what a silent webhook would stop, and how far its exemption must reach.
func inTheWay(a *Analysis, hook webhook.Webhook) (exemption webhook.Exemption, guarded []string) {
	for _, t := range a.Targets {
		if (t.writes() || t.scaleTo > 0) && t.Stage.Before(Webhooks) && a.guardsWrite(hook, t) {
			guarded = append(guarded, t.Ref.String())
		}
	}
	for _, live := range earlyDeletes(a) {
		if hook.Guards(a.Admission.Request(webhook.Delete, live)) {
			exemption.Deletes, guarded = true, append(guarded, object.RefOf(live).String())
		}
	}
	for _, h := range a.dueHooks() {
		if h.Stage != PostInstall && hook.Guards(a.Admission.Request(webhook.Create, h.Object)) {
			guarded = append(guarded, h.Ref.String())
		}
	}
	exemption.Pods = blockedPods(a, hook)
	for _, pods := range exemption.Pods {
		guarded = append(guarded, "the start of "+pods.Workload.String())
	}
	for _, live := range a.Terminating {
		if object.KindOf(live) == object.Namespace && hook.GuardsDeletes() {
			exemption.Emptying = append(exemption.Emptying, live.GetName())
			guarded = append(guarded, "the deletes that empty "+object.RefOf(live).String())
		}
	}
	if a.heals && a.Admission.guardsLeasesOrSecrets(hook, a.Options.StateNamespace) {
		guarded = append(guarded, "the installer's lock and record")
	}
	return exemption, guarded
}

func earlyDeletes(a *Analysis) (deleted []*object.Object) {
	for _, dropped := range a.Dropped {
		if dropped.Stage == Teardown {
			deleted = append(deleted, dropped.Live)
		}
	}
	for _, t := range a.Targets {
		if t.tornDown || t.Action == Recreate {
			deleted = append(deleted, t.Live)
		}
	}
	return deleted
}

// blockedPods returns the pods of a webhook's server if it guards them, or what they write as they start.
func blockedPods(a *Analysis, hook webhook.Webhook) (blocked []webhook.Pods) {
	server := a.serverOf(hook)
	if blocked = blockedHookPods(a, hook); server == nil {
		return blocked
	}
	for _, t := range a.Targets {
		// A Job that runs this early may be what makes the server's certificate.
		needed := slices.Contains(server.Workloads, t.Ref) || (t.AwaitJob && t.Stage.Before(Endpoints))
		if needed && (a.Admission.guardsPods(hook, t.Final) || guardsStartUp(a, hook, t.Ref.Namespace)) {
			blocked = append(blocked, podsOf(t.Final))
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
func guardsStartUp(a *Analysis, hook webhook.Webhook, namespace string) bool {
	return a.Admission.guardsLeasesOrSecrets(hook, namespace) || slices.ContainsFunc(a.Targets, func(t *Target) bool {
		toBeFilled := t.Ref.Is(object.Secret) && len(object.Map(t.Object.Object, "data")) == 0
		return toBeFilled && t.Ref.Namespace == namespace && hook.Guards(a.Admission.Request(webhook.Update, t.Object))
	})
}

// starvesAServer reports a deadlock that no missing object shows: a silent webhook stops its own pods.
func starvesAServer(a *Analysis) bool {
	return slices.ContainsFunc(a.Webhooks, func(hook webhook.Webhook) bool {
		return a.blocksNow(hook) && len(blockedPods(a, hook)) > 0
	})
}

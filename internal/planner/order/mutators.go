package order

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
	"github.com/staged-installer/installer/internal/webhook"
)

// awaitedMutator names the release's mutating webhook that must work before a workload's pods are made, or returns "".
// A workload that its server may need does not wait.
func awaitedMutator(d *decide.Decisions, t *decide.Target, home plan.StageName) string {
	makesPods := home == plan.Workloads && t.Ref.IsWorkload() && t.Writes() && t.GetsNewPods()
	if !makesPods || t.Object.GetAnnotations()[object.StageAnnotation] != "" || d.Serves(t.Ref) {
		return ""
	}
	for _, hook := range d.Webhooks.Remaining {
		if hook.Mutating() && wouldMissPods(d, hook, t) && !mayIssueCertificate(d, t) {
			return hook.Name
		}
	}
	return ""
}

// wouldMissPods reports whether a webhook changes a workload's pods after the run, and not yet in the workloads stage.
func wouldMissPods(d *decide.Decisions, hook webhook.Webhook, t *decide.Target) bool {
	final := d.FinalWebhook(hook)
	if len(final.Spec.Rules) == 0 {
		final.Spec.Rules = hook.Spec.Rules
	}
	works := hook.InService() && d.Snapshot.Outage(hook) == "" && !d.LosesServer(hook)
	configuration := d.Target(hook.Configuration)
	selectsLater := configuration != nil && configuration.Writes() && !mutatesPods(d, hook, t)
	return (!works || selectsLater) && mutatesPods(d, final, t)
}

// mutatesPods goes by the selectors alone for a webhook whose pod has yet to write the rules.
func mutatesPods(d *decide.Decisions, hook webhook.Webhook, t *decide.Target) bool {
	pod := d.Admission.KindRequest(webhook.Create, object.Pod, t.Ref.Namespace, object.PodLabels(t.Object))
	return hook.Guards(pod) || d.Guards(hook, t) || (len(hook.Spec.Rules) == 0 && hook.SinglesOut(pod))
}

// mayIssueCertificate reports whether a webhook may be waiting for something that the workload has the right to make.
func mayIssueCertificate(d *decide.Decisions, t *decide.Target) bool {
	return (len(d.MissingServerSecrets()) > 0 && d.AccountMayWrite(t.Object, "secrets")) ||
		(slices.ContainsFunc(d.Webhooks.Remaining, webhook.Webhook.LacksCA) && d.AccountMayWriteWebhooks(t.Object))
}

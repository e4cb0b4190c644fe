package plan

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// advanceWhatServersNeed writes a custom resource before the wait for a server that uses what is issued for it.
func advanceWhatServersNeed(a *Analysis) {
	for _, server := range a.Servers {
		for _, workload := range server.Workloads {
			for _, used := range object.References(a.Target(workload).Object) {
				advanceIssuers(a, used)
			}
		}
	}
}

// advanceIssuers finds the resources that name a Secret or a ConfigMap, or that a missing one is named after.
func advanceIssuers(a *Analysis, used object.Ref) {
	if shipped := a.Target(used); shipped != nil && len(object.Map(shipped.Object.Object, "data")) > 0 {
		return
	}
	for _, t := range a.Targets {
		if !t.OwnKind || (t.Ref.Namespace != used.Namespace && t.Ref.Namespace != "") {
			continue
		}
		namesake := strings.HasPrefix(used.Name, t.Ref.Name) || strings.Contains(used.Name+"-", "-"+t.Ref.Name+"-")
		if t.mentions(used.Name) || (namesake && lacksData(a, used)) {
			advance(a, t)
		}
	}
}

// advance also takes along the resources that one names, as a Certificate names its Issuer.
func advance(a *Analysis, t *Target) {
	if !t.OwnKind || t.Stage != Resources || t.Action == Postpone {
		return
	}
	t.Stage, t.advanced = Config, true
	if t.writes() {
		t.Reason += "; a webhook's server needs it"
	}
	for _, other := range a.Targets {
		// The name may also be that of a Secret which the other is issued for, as with the CA of an Issuer.
		secret := object.String(other.Object.Object, "spec", "secretName")
		if other.OwnKind && (hasValue(t.Object.Object["spec"], other.Ref.Name) ||
			(secret != "" && hasValue(t.Object.Object["spec"], secret))) {
			advance(a, other)
		}
	}
}

// missingServerSecrets returns the Secrets that servers mount, and that are not known to hold anything.
func missingServerSecrets(a *Analysis) (secrets []object.Ref) {
	for _, server := range a.Servers {
		for _, workload := range server.Workloads {
			for _, mount := range object.Mounts(a.Target(workload).Object) {
				if mount.Is(object.Secret) && lacksData(a, mount) {
					secrets = append(secrets, mount)
				}
			}
		}
	}
	return secrets
}

// delayMutatedPods creates pods only once the release's mutating webhook can change them, unless its server needs them.
func delayMutatedPods(a *Analysis) {
	for _, hook := range a.Remaining {
		if !hook.Mutating() {
			continue
		}
		works, final := hook.InService() && a.Outage(hook) == "" && !losesServer(a, hook), a.finalWebhook(hook)
		if len(final.Spec.Rules) == 0 {
			final.Spec.Rules = hook.Spec.Rules
		}
		for _, t := range a.Targets {
			makesPods := t.Ref.IsWorkload() && t.writes() && t.Stage == Workloads &&
				(t.startsAnew() || t.changes("spec.template"))
			if !makesPods || t.Object.GetAnnotations()[object.StageAnnotation] != "" || a.serves(t) {
				continue
			}
			// A webhook in service misses the pods too, if it is only about to select them.
			misses := !works || (!a.mutatesPods(hook, t) && a.changesWebhook(hook))
			if misses && a.mutatesPods(final, t) && !mayIssueCertificate(a, t) {
				t.Stage, t.Reason = Resources, t.Reason+"; once "+hook.Name+" can change it"
			}
		}
	}
}

func (a *Analysis) changesWebhook(hook webhook.Webhook) bool {
	t := a.Target(hook.Configuration)
	return t != nil && t.writes()
}

// mutatesPods goes by the selectors alone for a webhook whose pod has yet to write the rules.
func (a *Analysis) mutatesPods(hook webhook.Webhook, t *Target) bool {
	pod := a.Admission.kindRequest(webhook.Create, object.Pod, t.Ref.Namespace, object.PodLabels(t.Object))
	return hook.Guards(pod) || a.guardsWrite(hook, t) || (len(hook.Spec.Rules) == 0 && hook.SinglesOut(pod))
}

// mayIssueCertificate reports whether a webhook may be waiting for something that the workload has the right to make.
func mayIssueCertificate(a *Analysis, t *Target) bool {
	return (len(missingServerSecrets(a)) > 0 && accountMayWrite(a, t.Object, "secrets")) ||
		(slices.ContainsFunc(a.Remaining, webhook.Webhook.LacksCA) && accountMayWrite(a, t.Object, configurationResources...))
}

package plan

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// advanceWhatServersNeed writes a custom resource before the wait for a server that mounts the Secret issued for it.
func advanceWhatServersNeed(a *Analysis) {
	for _, secret := range missingServerSecrets(a) {
		for _, t := range a.Targets {
			issues := hasValue(t.Object.Object["spec"], secret.Name) || strings.HasPrefix(secret.Name, t.Ref.Name)
			if issues && (t.Ref.Namespace == secret.Namespace || t.Ref.Namespace == "") {
				advance(a, t)
			}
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
		if !hook.Mutating() || (hook.InService() && a.Outage(hook) == "" && !losesServer(a, hook)) {
			continue
		}
		if shipped := a.finalWebhook(hook); len(shipped.Spec.Rules) > 0 {
			hook = shipped
		}
		for _, t := range a.Targets {
			makesPods := t.Ref.IsWorkload() && t.writes() && t.Stage == Workloads &&
				(t.startsAnew() || t.changes("spec.template"))
			if !makesPods || t.Object.GetAnnotations()[object.StageAnnotation] != "" || a.serves(t) ||
				mayIssueCertificate(a, t) {
				continue
			}
			pod := a.Admission.kindRequest(webhook.Create, object.Pod, t.Ref.Namespace, object.PodLabels(t.Object))
			if hook.Guards(pod) || a.guardsWrite(hook, t) {
				t.Stage, t.Reason = Resources, t.Reason+"; once "+hook.Name+" can change it"
			}
		}
	}
}

// mayIssueCertificate reports whether a webhook may be waiting for something that the workload has the right to make.
func mayIssueCertificate(a *Analysis, t *Target) bool {
	return (len(missingServerSecrets(a)) > 0 && accountMayWrite(a, t.Object, "secrets")) ||
		(slices.ContainsFunc(a.Remaining, webhook.Webhook.LacksCA) && accountMayWrite(a, t.Object, configurationResources...))
}

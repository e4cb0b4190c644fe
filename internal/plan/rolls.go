package plan

import (
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// certificateAnnotation is set on a server's pod template to roll its pods.
const certificateAnnotation = "staged-installer/certificate"

// rollForCA rolls a server whose callers get another CA, if its certificate may change too.
// Released is false where someone has only edited a caBundle.
func rollForCA(a *Analysis, service object.Ref, released bool) {
	changes := func(t *Target) bool {
		// An unfinished run may have written it.
		if t.Ref.Namespace != service.Namespace || (!t.writes() && !a.History.Unsettled) {
			return false
		}
		// A certificate may be in any format, such as a key store.
		return (released && t.Ref.Is(object.Secret, object.ConfigMap)) || (t.Ref.Is(object.Secret) &&
			slices.ContainsFunc(slices.Collect(maps.Values(object.StringMap(t.Object.Object, "data"))), webhook.ValidCA))
	}
	if server := FindServer(a.Servers, service); server != nil && slices.ContainsFunc(a.Targets, changes) {
		rollForCertificate(a, server)
	}
}

// rollForRenamedWebhooks covers a new CA that comes with a webhook's successor.
func rollForRenamedWebhooks(a *Analysis) {
	for _, old := range a.droppedWebhooks {
		service, _ := old.Service()
		for _, hook := range a.Remaining {
			if !hook.InService() && hook.Calls(service) && !hook.LacksCA() && !old.LacksCA() && hook.CABundle() != old.CABundle() {
				rollForCA(a, service, true)
			}
		}
	}
}

// rollForRenewals covers a certificate that is new while its CA is not, and that a server's pods mount.
func rollForRenewals(a *Analysis) {
	for i := range a.Servers {
		for _, ref := range a.Servers[i].Workloads {
			t := a.Target(ref)
			// A killed run may have rolled the pods by their template already.
			if t.previous != nil && !object.Matches(object.PodTemplate(t.Object), object.PodTemplate(t.previous)) {
				continue
			}
			for _, mount := range object.Mounts(t.Object) {
				if renewsCertificate(a.Target(mount)) {
					rollForCertificate(a, &a.Servers[i])
				}
			}
		}
	}
}

// renewsCertificate reports whether a Secret, which may be nil, has a certificate in place of the last revision's.
func renewsCertificate(secret *Target) bool {
	if secret == nil || secret.previous == nil || !secret.Ref.Is(object.Secret) {
		return false
	}
	data := object.StringMap(secret.Object.Object, "data")
	for key := range data {
		edited := slices.ContainsFunc(secret.Edits, func(edit Edit) bool { return edit.Key == key })
		if before := object.String(secret.previous.Object, "data", key); before != data[key] && !edited &&
			webhook.ValidCA(before) && webhook.ValidCA(data[key]) {
			return true
		}
	}
	return false
}

// rollForCertificate covers pods that read their certificate only at start, and that the run would not replace anyway.
func rollForCertificate(a *Analysis, server *Server) {
	for _, ref := range server.Workloads {
		t := a.Target(ref)
		if !ref.KeepsPodsRunning() || t.Owner != "" || t.startsAnew() || (t.writes() && t.changes("spec.template")) {
			continue
		}
		// The value names the change of revision, so a run that follows a killed one does not roll the pods again.
		t.certificate = digestOf([]string{"from " + a.History.Installed, "to " + a.Digest})[:16]
		server.Changing, a.grace = true, max(a.grace, object.GracePeriod(t.Live))
	}
}

// WhyPodsRoll says why the run makes a workload's controller replace its pods, or returns "".
func (t *Target) WhyPodsRoll() string {
	switch {
	case t.certificate != "":
		return "onto the new certificate"
	case t.Ref.KeepsPodsRunning() && (t.Action == Update || t.Action == Adopt) && t.changes("spec.template"):
		return "its pod template changes"
	}
	return ""
}

func rollSteps(a *Analysis) (steps []Step) {
	for _, t := range a.Targets {
		if t.certificate != "" {
			step := t.step(Patch, "to roll its pods onto the new certificate")
			step.Patch = mergePatch(t.certificate, "spec", "template", "metadata", "annotations", certificateAnnotation)
			// Under the release's manager, the next apply would remove the annotation and roll the pods again.
			step.Manager = object.RestartManager
			steps = append(steps, step)
		}
	}
	return steps
}

package plan

import (
	"encoding/base64"
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// A new certificate is swapped in with no failed request: the caBundle holds both CAs, the Secret is written and
// the pods roll, only new pods answer, and then the old CA goes. The live caBundle shows how far a killed run got.

// certificateAnnotation is set on a server's pod template to roll its pods.
const certificateAnnotation = "staged-installer/certificate"

// swap is a caBundle that the release changes.
type swap struct {
	service object.Ref
	// webhook is the admission webhook that has the caBundle, or zero for a CRD or an APIService.
	webhook       webhook.Webhook
	shipped, both string
}

// caPath returns where a CRD or an APIService has its caBundle.
func caPath(ref object.Ref) []string {
	if ref.Is(object.CRD) {
		return []string{"spec", "conversion", "webhook", "clientConfig", "caBundle"}
	}
	return []string{"spec", "caBundle"}
}

func swapsOf(t *Target) (swaps []swap) {
	add := func(s swap, live string) {
		if webhook.ValidCA(s.shipped) && webhook.ValidCA(live) && s.shipped != live {
			s.both = webhook.JoinCAs(live, s.shipped)
			swaps = append(swaps, s)
		}
	}
	if service, _, calls := webhook.CalledService(t.Live); calls {
		path := caPath(t.Ref)
		add(swap{service: service, shipped: object.String(t.Send.Object, path...)}, object.String(t.Live.Object, path...))
	} else if t.Ref.IsWebhookConfiguration() {
		for _, sent := range webhook.Webhooks(t.Send) {
			live, _ := webhook.Find(t.Live, sent.Name)
			service, _ := live.Service()
			add(swap{service: service, webhook: live, shipped: sent.CABundle()}, live.CABundle())
		}
	}
	return swaps
}

func decideSwaps(a *Analysis) {
	for _, t := range a.Targets {
		if t.Action != Update && t.Action != Adopt {
			continue
		}
		t.swaps = swapsOf(t)
		for _, s := range t.swaps {
			if t.Ref.Is(object.CRD) {
				object.Set(t.Send.Object, s.both, caPath(t.Ref)...)
			}
			if server := FindServer(a.Servers, s.service); server != nil && changesCertificate(a, s.service.Namespace) {
				rollForCertificate(a, server, s.shipped)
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
				if certificate := renewedCertificate(a.Target(mount)); certificate != "" {
					rollForCertificate(a, &a.Servers[i], certificate)
				}
			}
		}
	}
}

// renewedCertificate returns a certificate that a Secret, which may be nil, has in place of the last revision's.
func renewedCertificate(secret *Target) string {
	if secret == nil || secret.previous == nil || !secret.Ref.Is(object.Secret) {
		return ""
	}
	data := object.StringMap(secret.Object.Object, "data")
	for _, key := range slices.Sorted(maps.Keys(data)) {
		edited := slices.ContainsFunc(secret.Edits, func(edit Edit) bool { return edit.Key == key })
		if before := object.String(secret.previous.Object, "data", key); before != data[key] && !edited &&
			webhook.ValidCA(before) && webhook.ValidCA(data[key]) {
			return data[key]
		}
	}
	return ""
}

// changesCertificate is false if someone has only edited a caBundle. An unfinished run may have written the Secret.
func changesCertificate(a *Analysis, namespace string) bool {
	return slices.ContainsFunc(a.Targets, func(t *Target) bool {
		if !t.Ref.Is(object.Secret) || t.Ref.Namespace != namespace || (!t.writes() && !a.History.Unsettled) {
			return false
		}
		for _, value := range object.StringMap(t.Object.Object, "data") {
			if webhook.ValidCA(value) {
				return true
			}
		}
		return false
	})
}

// rollForCertificate covers pods that read their certificate only at start, and that the run would not replace anyway.
func rollForCertificate(a *Analysis, server *Server, caBundle string) {
	for _, ref := range server.Workloads {
		t := a.Target(ref)
		if !ref.KeepsPodsRunning() || t.Owner != "" || t.startsAnew() || (t.writes() && t.changes("spec.template")) {
			continue
		}
		if t.certificate == "" {
			t.certificate = digestOf([]string{caBundle})[:16]
		}
		server.Changing, a.grace = true, max(a.grace, object.GracePeriod(t.Live))
	}
}

// trustSteps add the new CA beside the old one. A CRD gets both with its write.
func trustSteps(a *Analysis) (steps []Step) {
	const reason = "the new CA beside the old one, until only new pods answer"
	for _, t := range a.Targets {
		for _, s := range t.swaps {
			if t.Ref.IsWebhookConfiguration() {
				step := a.gateStep(Trust, s.webhook, reason)
				step.Gate.Webhook.Spec.ClientConfig.CABundle, _ = base64.StdEncoding.DecodeString(s.both)
				steps = append(steps, step)
			} else if !t.Ref.Is(object.CRD) {
				step := t.step(Patch, reason)
				step.Patch = mergePatch(s.both, caPath(t.Ref)...)
				steps = append(steps, step)
			}
		}
	}
	return steps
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

// distrustSteps take the old CA out of CRDs. Configurations and APIServices lose it with their write.
func distrustSteps(a *Analysis) (steps []Step) {
	for _, t := range a.Targets {
		if t.Ref.Is(object.CRD) && len(t.swaps) > 0 {
			step := t.step(Patch, "the old CA goes")
			step.Patch = mergePatch(t.swaps[0].shipped, caPath(t.Ref)...)
			step.Confirms = &Entry{Ref: t.Ref, Digest: t.Digest}
			steps = append(steps, step)
		}
	}
	return steps
}

package plan

import (
	"encoding/base64"
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// A new certificate is swapped in with no failed request: the caBundle holds both CAs, the Secret is written and
// the pods roll, only new pods answer, and then the old CA goes. The live caBundle shows how far a killed run got.

// swap is a caBundle that the release changes.
type swap struct {
	service object.Ref
	// webhook is the admission webhook that has the caBundle, or zero for a CRD or an APIService.
	webhook             webhook.Webhook
	live, shipped, both string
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
			s.live, s.both = live, webhook.JoinCAs(live, s.shipped)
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
		if t.Action == Update || t.Action == Adopt {
			claimNewCA(a, t)
			t.swaps = swapsOf(t)
		}
		for _, s := range t.swaps {
			if t.Ref.Is(object.CRD) {
				object.Set(t.Send.Object, s.both, caPath(t.Ref)...)
			}
			rollForCA(a, s.service, t.entry.Digest != t.Digest)
		}
	}
	rollForRenamedWebhooks(a)
	rollForRenewals(a)
	for _, t := range a.Targets {
		keepOldCA(a, t)
		dropOldCA(a, t)
	}
}

func callsAServer(t *Target) bool {
	return t.Live != nil && (t.Ref.IsWebhookConfiguration() || len(webhook.CalledServices(t.Live)) > 0)
}

// claimNewCA takes a caBundle back from a controller, if the release changes both it and a certificate.
func claimNewCA(a *Analysis, t *Target) {
	if !callsAServer(t) || t.previous == nil ||
		len(swapsOf(&Target{Desired: t.Desired, Live: t.previous, Send: t.Object})) == 0 {
		return
	}
	if slices.ContainsFunc(a.Targets, renewsCertificate) {
		t.claimsCA = true
		t.compose()
	}
}

// keepOldCA leaves both CAs in a caBundle for as long as only a person can replace the old pods.
func keepOldCA(a *Analysis, t *Target) {
	for i := range t.swaps {
		s := &t.swaps[i]
		if !keepsOldPods(a, s.service) {
			continue
		}
		s.shipped, t.Object = s.both, t.Object.DeepCopy()
		if t.Ref.IsWebhookConfiguration() {
			object.Set(object.Named(t.Object.Object, s.webhook.Name, "webhooks"), s.both, "clientConfig", "caBundle")
		} else {
			object.Set(t.Object.Object, s.both, caPath(t.Ref)...)
		}
		t.compose()
	}
}

// dropOldCA finishes a swap that has waited for a person.
func dropOldCA(a *Analysis, t *Target) {
	if t.Action != "" || t.Owner != "" || !callsAServer(t) {
		return
	}
	t.compose()
	if swaps := swapsOf(t); len(swaps) > 0 && !slices.ContainsFunc(swaps, func(s swap) bool {
		return webhook.JoinCAs(s.live, s.shipped) != s.live || keepsOldPods(a, s.service)
	}) {
		t.Action, t.Reason = Update, "the old CA goes, now that no old pod is left"
	} else {
		t.Send = nil
	}
}

func keepsOldPods(a *Analysis, service object.Ref) bool {
	server := FindServer(a.Servers, service)
	return server != nil && slices.ContainsFunc(server.Workloads, func(ref object.Ref) bool {
		t := a.Target(ref)
		if t.startsAnew() {
			return false
		}
		after, rolls := t.Live, t.certificate != "" || health.Of(t.Live).Manual != "" || !health.Of(t.Live).Ready()
		if t.writes() {
			after, rolls = object.Without(object.Overlay(t.Live, t.Send), t.droppedFields()), rolls || t.changes("spec.template")
		}
		return rolls && health.HoldsRollout(after)
	})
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

func (t *Target) distrusts() bool {
	return t.Ref.Is(object.CRD) && len(t.swaps) > 0 && t.swaps[0].shipped != t.swaps[0].both
}

// distrustSteps take the old CA out of CRDs. Configurations and APIServices lose it with their write.
func distrustSteps(a *Analysis) (steps []Step) {
	for _, t := range a.Targets {
		if t.distrusts() {
			step := t.step(Patch, "the old CA goes")
			step.Patch = mergePatch(t.swaps[0].shipped, caPath(t.Ref)...)
			step.Confirms = &Entry{Ref: t.Ref, Digest: t.Digest}
			steps = append(steps, step)
		}
	}
	return steps
}

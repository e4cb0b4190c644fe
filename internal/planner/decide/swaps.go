package decide

import (
	"slices"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

// A new certificate is swapped in with no failed request: the caBundle holds both CAs, the Secret is written and
// the pods roll, only new pods answer, and then the old CA goes. The live caBundle shows how far a killed run got.

// Swap is a caBundle that the release changes.
type Swap struct {
	Service object.Ref
	// Webhook is the admission webhook that has the caBundle, or zero for a CRD or an APIService.
	Webhook webhook.Webhook
	// Live is the caBundle before the run, Both is it while the pods roll, and Final after the run.
	Live, Both, Final string
}

// swapsBetween compares two forms of a webhook configuration, a CRD or an APIService.
func swapsBetween(live, sent *object.Object) (swaps []Swap) {
	add := func(s Swap) {
		if webhook.ValidCA(s.Final) && webhook.ValidCA(s.Live) && s.Final != s.Live {
			s.Both = webhook.JoinCAs(s.Live, s.Final)
			swaps = append(swaps, s)
		}
	}
	if service, _, calls := webhook.CalledService(live); calls {
		path := webhook.CAPath(object.RefOf(sent))
		add(Swap{Service: service, Live: object.String(live.Object, path...), Final: object.String(sent.Object, path...)})
	} else if object.RefOf(sent).IsWebhookConfiguration() {
		for _, hook := range webhook.Webhooks(sent) {
			current, _ := webhook.Find(live, hook.Name)
			service, _ := current.Service()
			add(Swap{Service: service, Webhook: current, Live: current.CABundle(), Final: hook.CABundle()})
		}
	}
	return swaps
}

func (t *Target) callsAServer() bool {
	return t.Live != nil && (t.Ref.IsWebhookConfiguration() || len(webhook.CalledServices(t.Live)) > 0)
}

// withSwaps notes each caBundle that an update changes. A CRD is sent with both CAs, since it is written before the pods roll.
func withSwaps(targets []*Target) []*Target {
	return each(targets, func(before *Target) Target {
		t := *before
		if !t.Updates() || !t.callsAServer() {
			return t
		}
		// A caBundle is taken back from a controller if the release changes both it and a certificate.
		if t.Previous != nil && len(swapsBetween(t.Previous, t.Object)) > 0 && slices.ContainsFunc(targets, renewsCertificate) {
			t = t.recomposed(func(in *fields.Input) { in.ClaimsCA = true })
		}
		t.Swaps = swapsBetween(t.Live, t.Write.Send)
		if len(t.Swaps) > 0 && t.Ref.Is(object.CRD) {
			t = t.recomposed(func(*fields.Input) {})
			object.Set(t.Write.Send.Object, t.Swaps[0].Both, webhook.CAPath(t.Ref)...)
		}
		return t
	})
}

// recomposed returns the target with a new write from a changed input. The patch that a dry-run has asked for stays.
func (t Target) recomposed(change func(*fields.Input)) Target {
	in, before := t.Write.Input, t.Write.Before
	change(&in)
	t.Write = fields.Compose(in)
	if before != nil {
		t.Write.Before = before
	}
	return t
}

// withOldCAs leaves both CAs in a caBundle for as long as only a person can replace the old pods, and ends that afterwards.
func withOldCAs(f *facts.Facts, targets []*Target, rollouts Rollouts) []*Target {
	keepsOldPods := func(s Swap) bool {
		server := f.Server(s.Service)
		return server != nil && slices.ContainsFunc(server.Workloads, func(ref object.Ref) bool {
			return holdsRollout(facts.Find(f, targets, ref), rollouts.Workloads[ref])
		})
	}
	return each(targets, func(t *Target) Target {
		if t.Action == "" && t.Sharing == Own && t.callsAServer() {
			return t.withoutOldCA(keepsOldPods)
		}
		return t.withOldCA(keepsOldPods)
	})
}

func (t Target) withOldCA(keepsOldPods func(Swap) bool) Target {
	t.Swaps = slices.Clone(t.Swaps)
	for n, s := range t.Swaps {
		if !keepsOldPods(s) {
			continue
		}
		t.Swaps[n].Final = s.Both
		t = t.recomposed(func(in *fields.Input) {
			in.Shipped = in.Shipped.DeepCopy()
			if t.Ref.IsWebhookConfiguration() {
				object.Set(object.Named(in.Shipped.Object, s.Webhook.Name, "webhooks"), s.Both, "clientConfig", "caBundle")
			} else {
				object.Set(in.Shipped.Object, s.Both, webhook.CAPath(t.Ref)...)
			}
		})
	}
	return t
}

func (t Target) withoutOldCA(keepsOldPods func(Swap) bool) Target {
	next := t.recomposed(func(*fields.Input) {})
	swaps := swapsBetween(t.Live, next.Write.Send)
	if len(swaps) == 0 || slices.ContainsFunc(swaps, func(s Swap) bool { return s.Both != s.Live || keepsOldPods(s) }) {
		return t
	}
	return next.with(plan.Update, "the old CA goes, now that no old pod is left")
}

// holdsRollout reports whether a workload needs new pods, and gets them only once a person acts.
func holdsRollout(t *Target, rollout Rollout) bool {
	if t.StartsAnew() {
		return false
	}
	after, state := t.Live, health.Of(t.Live)
	if t.Writes() {
		after = object.Without(object.Overlay(t.Live, t.Write.Send), t.Write.DroppedFields())
	}
	rolls := rollout.Certificate != "" || state.Manual != "" || !state.Ready() || t.Changes("spec.template")
	return rolls && health.HoldsRollout(after)
}

// DropsOldCA reports whether a CRD is patched once more after its write, when only new pods answer.
func (t *Target) DropsOldCA() bool {
	return t.Ref.Is(object.CRD) && len(t.Swaps) > 0 && t.Swaps[0].Final != t.Swaps[0].Both
}

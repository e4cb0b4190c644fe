package facts

import (
	"slices"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// Webhooks are the admission webhooks that concern a release.
type Webhooks struct {
	webhook.Ownership
	// Own are the release's: the live ones, and the shipped ones that are new.
	Own []webhook.Webhook
	// Remaining are those that the release neither drops nor disables, and those that it shares with their owner.
	Remaining []webhook.Webhook
	// Dropped are those that the old revision had and the new one lacks.
	Dropped []webhook.Webhook
	// WithoutServer are those whose Service is neither shipped nor there. They are not among the remaining ones.
	WithoutServer []webhook.Webhook
	// Awaiting are other releases' dormant ones, which wait for a Service of this release. They are among the remaining ones.
	Awaiting []webhook.Webhook
}

// Uses reports whether the release is usable only while a webhook answers. Besides its own, those are
// the ones that it ships and another release owns, as after an apply under a second name. It never edits those.
func (w Webhooks) Uses(hook webhook.Webhook) bool {
	return w.Owns(hook) || slices.Contains(w.Webhooks, hook.ID)
}

func (f *Facts) findWebhooks() Webhooks {
	w := Webhooks{Ownership: f.ownership()}
	var shared []webhook.Webhook
	for _, hook := range f.Snapshot.Webhooks {
		if w.Owns(hook) {
			w.Own = append(w.Own, hook)
		} else if w.Uses(hook) {
			shared = append(shared, hook)
		}
	}
	for _, t := range f.Targets {
		if !t.Ref.IsWebhookConfiguration() {
			continue
		}
		for _, hook := range webhook.Webhooks(fields.Configuration{Shipped: t.Final}.Compose(nil, f.Manager, false)) {
			if !webhook.Has(t.Live, hook.Name) {
				w.Own = append(w.Own, hook)
			}
		}
	}
	slices.SortFunc(w.Own, func(x, y webhook.Webhook) int { return x.Compare(y.ID) })
	w.Remaining = slices.DeleteFunc(slices.Concat(w.Own, shared), func(hook webhook.Webhook) bool { return f.FinalWebhook(hook).Disabled() })
	return w
}

func (f *Facts) ownership() webhook.Ownership {
	ownership, services := webhook.Ownership{Release: f.Release.Name, Partners: f.PartnerNames()}, map[object.Ref]bool{}
	for ref := range f.History.Inventory {
		if ref.Is(object.Service) {
			services[ref] = true
		}
	}
	for _, t := range f.Targets {
		if t.Ref.Is(object.Service) {
			services[t.Ref] = true
		} else if t.Ref.IsWebhookConfiguration() {
			if t.MovedFrom != "" {
				ownership.Arriving = append(ownership.Arriving, t.Ref)
			}
			for _, hook := range webhook.Webhooks(t.Object) {
				ownership.Webhooks = append(ownership.Webhooks, hook.ID)
			}
		}
	}
	for _, hook := range f.Snapshot.Webhooks {
		if f.wroteWebhook(hook) && !slices.Contains(ownership.Webhooks, hook.ID) {
			ownership.Webhooks = append(ownership.Webhooks, hook.ID)
		}
	}
	ownership.Services = object.SortedRefs(services)
	return ownership
}

// wroteWebhook reports whether the release, or the tool that it adopts from, put a webhook into its configuration.
func (f *Facts) wroteWebhook(hook webhook.Webhook) bool {
	t := f.Target(hook.Configuration)
	if t == nil && f.Manager == object.RepairManager {
		return false // All repairs have that manager.
	}
	owners := fields.Owners{Live: f.Snapshot.Live[hook.Configuration], Manager: f.Manager, Adopting: t != nil && t.NeedsAdoption, Installers: f.Installers}
	return owners.Ours(fields.WebhookPath(hook.Name).Field("name"))
}

// withoutDropped moves the webhooks that the new revision lacks from Remaining to Dropped.
func (f *Facts) withoutDropped(w Webhooks) Webhooks {
	w.Dropped = slices.DeleteFunc(slices.Clone(w.Own), func(hook webhook.Webhook) bool { return !f.drops(hook) })
	w.Remaining = slices.DeleteFunc(slices.Clone(w.Remaining), func(hook webhook.Webhook) bool { return slices.ContainsFunc(w.Dropped, hook.Is) })
	return w
}

func (f *Facts) drops(hook webhook.Webhook) bool {
	live := f.Snapshot.Live[hook.Configuration]
	if !webhook.Has(live, hook.Name) || !f.wroteWebhook(hook) {
		return false
	}
	if t := f.Target(hook.Configuration); t != nil {
		return !webhook.Has(t.Object, hook.Name)
	}
	_, listed := f.History.Inventory[hook.Configuration]
	return listed && f.Safety.MayDelete(safety.Deletion{Purpose: safety.Prune, Live: live}).Yes()
}

// FinalWebhook returns a webhook as it is after the run, apart from its gate and what controllers write.
func (f *Facts) FinalWebhook(hook webhook.Webhook) webhook.Webhook {
	if t := f.Target(hook.Configuration); t != nil {
		if shipped, ships := webhook.Find(t.Final, hook.Name); ships {
			return shipped
		}
	}
	return hook
}

// WebhookStatuses describes the release's webhooks as the snapshot shows them.
func (f *Facts) WebhookStatuses() (statuses []webhook.Status) {
	for _, hook := range f.Snapshot.Webhooks {
		if !f.Webhooks.Uses(hook) {
			continue
		}
		answer := f.Snapshot.Answers[hook.ID]
		if f.Webhooks.LacksServer(hook) {
			answer = webhook.NoServer
		} else if outage := f.Snapshot.Outage(hook); outage != "" {
			answer = webhook.Answer{Proof: webhook.Down, Detail: outage}
		}
		statuses = append(statuses, hook.Status(answer))
	}
	slices.SortFunc(statuses, webhook.Status.Compare)
	return statuses
}

// LeftTwins returns the twins that a killed run has left of the release's webhooks.
func (f *Facts) LeftTwins() (twins []*object.Object) {
	for ref, live := range f.Snapshot.Live {
		if !ref.IsWebhookConfiguration() || webhook.TwinOf(live) == "" {
			continue
		}
		isItsTwin := func(hook webhook.Webhook) bool { return hook.TwinID().Configuration == ref }
		if webhook.TwinOf(live) == f.Release.Name || slices.ContainsFunc(f.Webhooks.Own, isItsTwin) {
			twins = append(twins, live)
		}
	}
	slices.SortFunc(twins, func(x, y *object.Object) int { return object.RefOf(x).Compare(object.RefOf(y)) })
	return twins
}

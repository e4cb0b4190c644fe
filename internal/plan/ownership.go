package plan

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// Ownership tells a release's webhooks from all others, also those that its pods register at run time.
type Ownership struct {
	Release string `json:"release,omitempty"`
	// Services are those that the release ships or has shipped.
	Services []object.Ref `json:"services,omitempty"`
	// Webhooks are those that the release ships or has written.
	Webhooks []webhook.ID `json:"webhooks,omitempty"`
	// Arriving are the configurations that move here, and may still have another release's label.
	Arriving []object.Ref `json:"arriving,omitempty"`
}

// Owns reports whether a webhook is the release's: it ships it, or a Service that it calls.
func (o Ownership) Owns(hook webhook.Webhook) bool {
	if hook.Release != "" && hook.Release != o.Release && !slices.Contains(o.Arriving, hook.Configuration) {
		return false
	}
	return slices.Contains(o.Webhooks, hook.ID) || slices.ContainsFunc(o.Services, hook.Calls)
}

func ownershipOf(a *Analysis) Ownership {
	ownership, services := Ownership{Release: a.Release.Name}, map[object.Ref]bool{}
	for ref := range a.History.Inventory {
		if ref.Is(object.Service) {
			services[ref] = true
		}
	}
	for _, t := range a.Targets {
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
	for _, hook := range a.Snapshot.Webhooks {
		if wroteWebhook(a, hook) && !slices.Contains(ownership.Webhooks, hook.ID) {
			ownership.Webhooks = append(ownership.Webhooks, hook.ID)
		}
	}
	ownership.Services = object.SortedRefs(services)
	return ownership
}

// wroteWebhook reports whether the release, or the tool that it adopts from, put a webhook into its configuration.
func wroteWebhook(a *Analysis, hook webhook.Webhook) bool {
	t := a.Target(hook.Configuration)
	held := owners{live: a.Snapshot.Live[hook.Configuration], manager: a.Manager, adopting: t != nil && t.Adopting}
	return held.ours(webhookPath(hook.Name).Field("name"))
}

func (a *Analysis) findWebhooks() {
	a.Ownership = ownershipOf(a)
	for _, hook := range a.Snapshot.Webhooks {
		if a.Ownership.Owns(hook) {
			a.Webhooks = append(a.Webhooks, hook)
		}
	}
	for _, t := range a.Targets {
		if !t.Ref.IsWebhookConfiguration() {
			continue
		}
		for _, hook := range webhook.Webhooks(ComposeWebhooks(&Write{Object: t.Final}, nil, a.Manager, false)) {
			if !webhook.Has(t.Live, hook.Name) {
				a.Webhooks = append(a.Webhooks, hook)
			}
		}
	}
	slices.SortFunc(a.Webhooks, func(x, y webhook.Webhook) int { return x.Compare(y.ID) })
	shared := slices.DeleteFunc(slices.Clone(a.Snapshot.Webhooks), func(hook webhook.Webhook) bool {
		return a.Ownership.Owns(hook) || !a.Uses(hook)
	})
	a.Remaining = slices.DeleteFunc(slices.Concat(a.Webhooks, shared), func(hook webhook.Webhook) bool {
		return a.finalWebhook(hook).Disabled()
	})
}

// Uses reports whether the release is usable only while a webhook answers. Besides its own, those are
// the ones that it ships and another release owns, as after an apply under a second name. It never edits those.
func (a *Analysis) Uses(hook webhook.Webhook) bool {
	return a.Ownership.Owns(hook) || slices.Contains(a.Ownership.Webhooks, hook.ID)
}

// findDroppedWebhooks finds the webhooks that the old revision had and the new one lacks.
func (a *Analysis) findDroppedWebhooks() {
	for _, hook := range a.Webhooks {
		live, t := a.Snapshot.Live[hook.Configuration], a.Target(hook.Configuration)
		if !webhook.Has(live, hook.Name) || !wroteWebhook(a, hook) {
			continue
		}
		_, listed := a.History.Inventory[hook.Configuration]
		if (t == nil && listed && a.ask(safety.Deletion{Purpose: safety.Prune, Live: live}).Yes()) || (t != nil && !webhook.Has(t.Object, hook.Name)) {
			a.droppedWebhooks = append(a.droppedWebhooks, hook)
		}
	}
	a.Remaining = slices.DeleteFunc(a.Remaining, a.drops)
}

func (a *Analysis) drops(hook webhook.Webhook) bool {
	return slices.ContainsFunc(a.droppedWebhooks, hook.Is)
}

// finalWebhook returns a webhook as it is after the run, apart from its gate and what controllers write.
func (a *Analysis) finalWebhook(hook webhook.Webhook) webhook.Webhook {
	if t := a.Target(hook.Configuration); t != nil {
		if shipped, ships := webhook.Find(t.Final, hook.Name); ships {
			return shipped
		}
	}
	return hook
}

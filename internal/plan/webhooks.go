package plan

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Owns reports whether a webhook is the release's: it ships it, or a Service that it calls.
func (p *Plan) Owns(hook webhook.Webhook) bool {
	if hook.Release != "" && hook.Release != p.Release.Name {
		return false
	}
	service, _ := hook.Service()
	_, shippedBefore := p.History.Inventory[service]
	if p.targets[service] != nil || shippedBefore {
		return true
	}
	if t := p.targets[hook.Configuration]; t != nil && webhook.Has(t.Object, hook.Name) {
		return true
	}
	return p.wrote(hook)
}

// wrote reports whether the release, or the tool that it adopts from, put a webhook into its configuration.
func (p *Plan) wrote(hook webhook.Webhook) bool {
	live, t := p.Snapshot.Live[hook.Configuration], p.targets[hook.Configuration]
	held := owners{live: live, manager: p.Manager, adopting: t != nil && p.Options.Mode == Install && p.needsAdoption(t)}
	return held.ours(webhookPath(hook.Name).Field("name"))
}

func webhookPath(name string) object.FieldPath {
	return object.FieldPath{}.Field("webhooks").Item(name)
}

func (p *Plan) findWebhooks() {
	for _, hook := range p.Snapshot.Webhooks {
		if p.Owns(hook) {
			p.Webhooks = append(p.Webhooks, hook)
		}
	}
	for _, t := range p.Targets {
		if !t.Ref.IsWebhookConfiguration() || (t.Live != nil && p.Options.Mode == Repair) {
			continue
		}
		for _, hook := range webhook.Webhooks(p.ComposeWebhooks(t, nil, false)) {
			if !webhook.Has(t.Live, hook.Name) {
				p.Webhooks = append(p.Webhooks, hook)
			}
		}
	}
	slices.SortFunc(p.Webhooks, func(a, b webhook.Webhook) int { return a.Compare(b.ID) })
}

// drops reports whether the new revision lacks a webhook that the old one had.
func (p *Plan) drops(hook webhook.Webhook) bool {
	if p.Options.Mode != Install || !p.isLive(hook) || !p.wrote(hook) {
		return false
	}
	t := p.targets[hook.Configuration]
	if t == nil {
		_, listed := p.History.Inventory[hook.Configuration]
		return listed && p.whyKept(p.Snapshot.Live[hook.Configuration]) == ""
	}
	return !webhook.Has(t.Object, hook.Name)
}

func (p *Plan) isLive(hook webhook.Webhook) bool {
	return webhook.Has(p.Snapshot.Live[hook.Configuration], hook.Name)
}

// RemainingWebhooks returns the release's webhooks that are neither dropped nor disabled.
func (p *Plan) RemainingWebhooks() []webhook.Webhook {
	return slices.DeleteFunc(slices.Clone(p.Webhooks), func(hook webhook.Webhook) bool { return p.drops(hook) || p.disables(hook) })
}

// finalWebhooks returns the remaining webhooks, each with the address that it has after the pass.
func (p *Plan) finalWebhooks() []webhook.Webhook {
	webhooks := p.RemainingWebhooks()
	for i, hook := range webhooks {
		if t := p.targets[hook.Configuration]; t != nil {
			if shipped, ships := webhook.Find(p.effective(t), hook.Name); ships {
				webhooks[i].Spec.ClientConfig = shipped.Spec.ClientConfig
			}
		}
	}
	return webhooks
}

// ComposeWebhooks returns what is sent for a configuration, given its live state, which may be nil.
// New webhooks are dormant, and live ones keep their gate. With hold, those in service also keep all else.
func (p *Plan) ComposeWebhooks(t *Target, live *object.Object, hold bool) *object.Object {
	send := t.Object.DeepCopy()
	if p.RepairsForeignInstall() {
		object.Remove(send.Object, "metadata", "labels", object.ReleaseLabel)
	}
	t.keepIgnored(send, live)
	entries := object.Maps(send.Object, "webhooks")
	for i, entry := range entries {
		name := object.String(entry, "name")
		current, exists := webhook.Find(live, name)
		field := part{owners: owners{live: live, manager: p.Manager, adopting: t.Adopting}, path: webhookPath(name), send: entry}
		shipped, _ := webhook.Find(t.Object, name)
		field.live = object.Named(field.owners.fields(), name, "webhooks")
		if exists && hold && current.InService() && !shipped.Disabled() {
			entries[i] = field.live
			continue
		}
		expression := current.Expression()
		if shipped.Disabled() {
			expression = ""
		} else if !exists || current.Disabled() {
			expression = webhook.DormantExpression
		}
		composeWebhook(field)
		webhook.SetCondition(entry, webhook.Name, expression)
	}
	if len(entries) > 0 {
		object.SetMaps(send.Object, entries, "webhooks")
	}
	return send
}

func composeWebhook(entry part) {
	entry.cedeCA("clientConfig", "caBundle")
	entry.cedeToController("clientConfig", "service", "path")
	entry.cedeToController("rules")
	entry.cedeToController("namespaceSelector")
	entry.cedeToController("objectSelector")
	tightened := object.String(entry.live, "failurePolicy") == "Fail" && object.String(entry.send, "failurePolicy") == "Ignore"
	if tightened && len(entry.owners.foreign(entry.path.Field("failurePolicy"))) > 0 {
		delete(entry.send, "failurePolicy")
	}
}

func withoutGates(configuration *object.Object) *object.Object {
	configuration = configuration.DeepCopy()
	for _, entry := range object.Maps(configuration.Object, "webhooks") {
		webhook.SetCondition(entry, webhook.Name, "")
	}
	return configuration
}

// planWebhookWrites registers new webhooks early, and changes those in service only once new pods answer.
func (p *Plan) planWebhookWrites(t *Target) {
	step := Step{Action: t.Action, Object: t.Ref, Reason: t.Reason, Target: t}
	if t.Live == nil {
		step.Reason += "; dormant until it answers"
		p.add(Config, step)
		return
	}
	early, inService, waiting := Config, 0, 0
	for _, shipped := range webhook.Webhooks(t.Object) {
		live, exists := webhook.Find(t.Live, shipped.Name)
		switch {
		case !exists, !live.InService():
			waiting++
		case shipped.Disabled():
			// It must be off before the writes that it would refuse.
			early, step.Reason = Unblock, "the config disables "+shipped.Name
			waiting++
		default:
			inService++
		}
	}
	if inService == 0 {
		p.add(early, step)
		return
	}
	if waiting > 0 {
		p.add(early, Step{Action: Register, Object: t.Ref, Target: t, Reason: "its webhooks that are new, dormant or disabled"})
	}
	p.add(Webhooks, step)
}

// disables reports whether a webhook is off at the end of the pass.
func (p *Plan) disables(hook webhook.Webhook) bool {
	if t := p.targets[hook.Configuration]; t != nil {
		if shipped, ships := webhook.Find(p.effective(t), hook.Name); ships {
			return shipped.Disabled()
		}
	}
	return hook.Disabled()
}

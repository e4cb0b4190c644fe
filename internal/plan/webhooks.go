package plan

import (
	"reflect"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

func webhookPath(name string) object.FieldPath {
	return object.FieldPath{}.Field("webhooks").Item(name)
}

func (t *Target) configurationWrite() *Write {
	return &Write{
		Object: t.Object, Origin: t.Origin, Ignored: t.Rules.Ignored, Adopting: t.Adopting,
		Changed: t.changedWebhookFields(), Readdressed: t.readdressedWebhooks(),
	}
}

func (t *Target) readdressedWebhooks() []webhook.Webhook {
	if len(t.Rules.Ignored) > 0 {
		return nil
	}
	return slices.DeleteFunc(webhook.Webhooks(t.Object), func(shipped webhook.Webhook) bool {
		live, exists := webhook.Find(t.Live, shipped.Name)
		return !exists || (live.Spec.ClientConfig.URL == nil) == (shipped.Spec.ClientConfig.URL == nil)
	})
}

const caField = "clientConfig.caBundle"

// controlledFields are those of a webhook that its controller may write.
var controlledFields = []string{"clientConfig.service.path", "rules", "namespaceSelector", "objectSelector"}

// changedWebhookFields finds what the release changes in fields that a controller may own as a whole.
// The controller has written only a part of such a field, and must be given the new value to work from.
func (t *Target) changedWebhookFields() (changed []string) {
	if t.entry.Digest == t.Digest && !t.entry.Pending {
		return nil
	}
	for _, shipped := range webhook.Webhooks(t.Object) {
		live, _ := webhook.Find(t.Live, shipped.Name)
		if t.claimsCA {
			changed = append(changed, shipped.Name+" "+caField)
		}
		// Without a last revision, only the live rules can show that the shipped ones are new.
		if t.Live != nil && !webhook.Has(t.previous, shipped.Name) && live.LacksRules(shipped) {
			changed = append(changed, shipped.Name+" rules")
		}
		for _, field := range controlledFields {
			valueIn := func(o *object.Object) any {
				return webhookPath(shipped.Name).Field(strings.Split(field, ".")...).In(o)
			}
			lacking := slices.Contains(live.LacksSelectors(shipped), webhookPath(shipped.Name).Field(field).String())
			if lacking || (webhook.Has(t.previous, shipped.Name) &&
				!reflect.DeepEqual(valueIn(t.previous), valueIn(t.Object))) {
				changed = append(changed, shipped.Name+" "+field)
			}
		}
	}
	return changed
}

// ComposeWebhooks returns what is sent for a configuration, given its live state, which may be nil.
// Gates change during a run, so the executor calls it with a fresh read. New webhooks are dormant,
// and live ones keep their gate. With hold, those in service also keep all else.
func ComposeWebhooks(write *Write, live *object.Object, manager string, hold bool) *object.Object {
	send := write.Object.DeepCopy()
	keepIgnored(send, live, write.Ignored)
	held := owners{live: live, manager: manager, adopting: write.Adopting}
	entries := object.Maps(send.Object, "webhooks")
	for i, entry := range entries {
		name := object.String(entry, "name")
		current, exists := webhook.Find(live, name)
		shipped, _ := webhook.Find(write.Object, name)
		liveEntry := object.Named(held.fields(), name, "webhooks")
		if exists && hold && current.InService() && !shipped.Disabled() {
			entries[i] = liveEntry
			continue
		}
		expression := current.Expression()
		if shipped.Disabled() {
			expression = ""
		} else if !exists || current.Disabled() {
			expression = webhook.DormantExpression
		}
		composeWebhook(part{owners: held, path: webhookPath(name), send: entry, live: liveEntry}, func(field string) bool {
			return slices.Contains(write.Changed, name+" "+field)
		})
		webhook.SetCondition(entry, webhook.Name, expression)
	}
	if len(entries) > 0 {
		object.SetMaps(send.Object, entries, "webhooks")
	}
	return send
}

func composeWebhook(entry part, isChanged func(field string) bool) {
	entry.cedeCA(isChanged(caField), "clientConfig", "caBundle")
	for _, field := range controlledFields {
		if !isChanged(field) {
			entry.cedeToController(strings.Split(field, ".")...)
		} else if strings.HasSuffix(field, "Selector") && entry.send[field] == nil && entry.live != nil {
			entry.send[field] = map[string]any{} // Left out, it would stay as the controller has it.
		}
	}
	const policy = "failurePolicy"
	tightened := object.String(entry.live, policy) == "Fail" && object.String(entry.send, policy) == "Ignore"
	if tightened && len(entry.owners.foreign(entry.path.Field(policy))) > 0 {
		delete(entry.send, policy)
	}
}

func withoutGates(configuration *object.Object) *object.Object {
	configuration = configuration.DeepCopy()
	for _, entry := range object.Maps(configuration.Object, "webhooks") {
		webhook.SetCondition(entry, webhook.Name, "")
	}
	return configuration
}

// webhookWrite says which sorts of webhooks the write of a configuration touches.
type webhookWrite struct {
	// waiting are new or dormant. They are registered early, since their pods may need to find them.
	waiting bool
	// inService are called for everyone. They change only once new pods answer.
	inService bool
	// disabled names one that the config switches off. That must precede the writes that it would refuse.
	disabled string
}

func splitWebhookWrite(t *Target) (split webhookWrite) {
	for _, shipped := range webhook.Webhooks(t.Object) {
		live, exists := webhook.Find(t.Live, shipped.Name)
		switch {
		case !exists, !live.InService():
			split.waiting = true
		case shipped.Disabled():
			split.waiting, split.disabled = true, shipped.Name
		default:
			split.inService = true
		}
	}
	return split
}

// configurationStep returns the write of a webhook configuration in a stage, if it has one there.
func configurationStep(t *Target, stage StageName) (Step, bool) {
	step := t.step(t.Action, t.Reason)
	step.Write, step.Confirms = t.configurationWrite(), &Entry{Ref: t.Ref, Digest: t.Digest}
	if t.Live == nil {
		step.Reason += "; dormant until it answers"
		return step, stage == Config
	}
	split, early := splitWebhookWrite(t), Config
	if split.disabled != "" {
		early, step.Reason = Unblock, "the config disables "+split.disabled
	}
	switch {
	case !split.inService:
		return step, stage == early
	case stage == early:
		step.Action, step.Reason, step.Confirms = Register, "its webhooks that are new, dormant or disabled", nil
		return step, split.waiting
	}
	return step, stage == Webhooks
}

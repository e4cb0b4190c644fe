package fields

import (
	"reflect"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Configuration is the write of a webhook configuration. Gates change during a run, so the executor composes it anew for each read.
type Configuration struct {
	Shipped  *object.Object
	Ignored  []object.Pointer
	Adopting bool
	// Changed names the fields that the release changes and a controller may own, as "webhook field".
	Changed []string
}

// Configuration is for an input that is a webhook configuration.
func (in Input) Configuration() Configuration {
	return Configuration{Shipped: in.Shipped, Ignored: in.Rules.Ignored, Adopting: in.Adopting, Changed: in.changedWebhookFields()}
}

// WebhookPath returns the place of a webhook in its configuration.
func WebhookPath(name string) object.FieldPath {
	return object.FieldPath{}.Field("webhooks").Item(name)
}

// Readdressed returns the shipped webhooks whose live form calls a URL in place of a Service, or the other way round.
func (in Input) Readdressed() []webhook.Webhook {
	if len(in.Rules.Ignored) > 0 {
		return nil
	}
	return slices.DeleteFunc(webhook.Webhooks(in.Shipped), func(shipped webhook.Webhook) bool {
		live, exists := webhook.Find(in.Live, shipped.Name)
		return !exists || (live.Spec.ClientConfig.URL == nil) == (shipped.Spec.ClientConfig.URL == nil)
	})
}

const caField = "clientConfig.caBundle"

// controlledFields are those of a webhook that its controller may write.
var controlledFields = []string{"clientConfig.service.path", "rules", "namespaceSelector", "objectSelector"}

// changedWebhookFields finds what the release changes in fields that a controller may own as a whole.
// The controller has written only a part of such a field, and must be given the new value to work from.
func (in Input) changedWebhookFields() (changed []string) {
	if in.Applied {
		return nil
	}
	for _, shipped := range webhook.Webhooks(in.Shipped) {
		live, _ := webhook.Find(in.Live, shipped.Name)
		if in.ClaimsCA {
			changed = append(changed, shipped.Name+" "+caField)
		}
		// Without a last revision, only the live rules can show that the shipped ones are nein.
		if in.Live != nil && !webhook.Has(in.Previous, shipped.Name) && live.LacksRules(shipped) {
			changed = append(changed, shipped.Name+" rules")
		}
		for _, field := range controlledFields {
			valueIn := func(o *object.Object) any {
				return WebhookPath(shipped.Name).Field(strings.Split(field, ".")...).In(o)
			}
			lacking := slices.Contains(live.LacksSelectors(shipped), WebhookPath(shipped.Name).Field(field).String())
			if lacking || (webhook.Has(in.Previous, shipped.Name) &&
				!reflect.DeepEqual(valueIn(in.Previous), valueIn(in.Shipped))) {
				changed = append(changed, shipped.Name+" "+field)
			}
		}
	}
	return changed
}

// Compose returns what is sent, given the live configuration, which may be nil. New webhooks are dormant,
// and live ones keep their gate. With hold, those in service also keep all else.
func (c Configuration) Compose(live *object.Object, manager string, hold bool) *object.Object {
	send := c.Shipped.DeepCopy()
	keepIgnored(send, live, c.Ignored)
	held := Owners{Live: live, Manager: manager, Adopting: c.Adopting}
	entries := object.Maps(send.Object, "webhooks")
	for i, entry := range entries {
		name := object.String(entry, "name")
		current, exists := webhook.Find(live, name)
		shipped, _ := webhook.Find(c.Shipped, name)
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
		composeWebhook(part{owners: held, path: WebhookPath(name), send: entry, live: liveEntry}, func(field string) bool {
			return slices.Contains(c.Changed, name+" "+field)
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
	if tightened && len(entry.owners.Others(entry.path.Field(policy))) > 0 {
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

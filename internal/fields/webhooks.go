package fields

import (
	"reflect"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// Configuration is the write of a webhook configuration. Gates change during a run, so the executor composes it anew for each read.
type Configuration struct {
	// Shipped also has the terms that a platform has added.
	Shipped    *object.Object
	Ignored    []object.Pointer
	Adopting   bool
	Installers []string
	// Changed names the fields that are sent although a controller may own them, as "webhook field".
	Changed []string
}

// Configuration is for an input that is a webhook configuration.
func (in Input) Configuration() Configuration {
	configuration, _ := in.configuration()
	return configuration
}

func (in Input) configuration() (Configuration, record.Digests) {
	c := Configuration{Shipped: in.Shipped.DeepCopy(), Ignored: in.Rules.Ignored, Adopting: in.Adopting, Installers: in.Installers, Changed: in.changedWebhookFields()}
	return c, addTo(c.Shipped, in.addedByPlatform())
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

// changedWebhookFields finds the fields that a controller may own as a whole, and in which the release's part must be written:
// those that the release changes, and selectors that have lost a shipped term.
func (in Input) changedWebhookFields() (changed []string) {
	for _, shipped := range webhook.Webhooks(in.Shipped) {
		live, _ := webhook.Find(in.Live, shipped.Name)
		wasShipped := webhook.Has(in.Previous, shipped.Name)
		if in.ClaimsCA && !in.Applied {
			changed = append(changed, shipped.Name+" "+caField)
		}
		// Without a last revision, only the live rules can show that the shipped ones are new.
		if in.Live != nil && !in.Applied && !wasShipped && live.LacksRules(shipped) {
			changed = append(changed, shipped.Name+" rules")
		}
		for _, field := range controlledFields {
			path := WebhookPath(shipped.Name).Field(strings.Split(field, ".")...)
			isNew := !in.Applied && wasShipped && !reflect.DeepEqual(path.In(in.Previous), path.In(in.Shipped))
			if isNew || slices.Contains(live.LacksSelectors(shipped), path.String()) {
				changed = append(changed, shipped.Name+" "+field)
			}
		}
	}
	return changed
}

// Overruled returns the digests of the selectors from which a webhook's controller has taken a shipped term again.
// To send those once more would only start a fight.
func Overruled(asked webhook.Webhook, live *object.Object) (digests []string) {
	now, _ := webhook.Find(live, asked.Name)
	for _, field := range controlledFields {
		path := WebhookPath(asked.Name).Field(field)
		if slices.Contains(now.LacksSelectors(asked), path.String()) && slices.ContainsFunc(object.Owners(live, path), object.IsController) {
			digests = append(digests, digestOfValue(path, live))
		}
	}
	return digests
}

// Compose returns what is sent, given the live configuration, which may be nil. New webhooks are dormant,
// and live ones keep their gate. With hold, those in service also keep all else.
func (c Configuration) Compose(live *object.Object, manager string, hold bool) *object.Object {
	send := c.Shipped.DeepCopy()
	keepIgnored(send, live, c.Ignored)
	notIgnored := Input{Rules: object.Rules{Ignored: c.Ignored}}.WithoutIgnored
	held := Owners{Live: live, Manager: manager, Adopting: c.Adopting, Installers: c.Installers}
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
		for _, selector := range []string{"namespaceSelector", "objectSelector"} {
			if path := WebhookPath(name).Field(selector); exists && path.In(c.Shipped) == nil && path.In(live) != nil && path.In(notIgnored(live)) == nil {
				delete(entry, selector)
			}
		}
		webhook.SetCondition(entry, webhook.Name, expression)
	}
	if len(entries) > 0 {
		object.SetMaps(send.Object, entries, "webhooks")
	}
	return send
}

func composeWebhook(entry part, isChanged func(field string) bool) {
	entry.cedeCA(isChanged(caField), "clientConfig", "caBundle")
	// A program that has made the whole configuration, as in a restore, is not its controller.
	isRestored := !entry.owners.Adopting && !entry.owners.Ours(nil)
	for _, field := range controlledFields {
		isUnshippedSelector := strings.HasSuffix(field, "Selector") && entry.send[field] == nil && entry.live != nil
		switch {
		case isUnshippedSelector && (isChanged(field) || entry.staysEmpty(field)):
			entry.send[field] = map[string]any{} // Left out, it would stay as another manager has it.
		case !isChanged(field) && !isRestored:
			entry.cedeToController(strings.Split(field, ".")...)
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

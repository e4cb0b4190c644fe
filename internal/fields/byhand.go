package fields

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// A selector or a match condition that a person adds can switch a webhook off. So those follow the release, even where it ships none.

// staysEmpty reports whether a person has filled a selector that the release does not ship, or the release has emptied it since.
func (f part) staysEmpty(selector string) bool {
	path := f.path.Field(selector)
	if len(object.Map(f.live, selector)) == 0 {
		return f.owners.Ours(path)
	}
	return isByHand(f.owners.Others(path))
}

func isByHand(managers []string) bool {
	return len(managers) > 0 && !slices.ContainsFunc(managers, func(manager string) bool { return !object.IsPerson(manager) })
}

// Condition names a match condition of a webhook.
type Condition struct{ Webhook, Name string }

// HandMadeConditions returns those that a person has added to the release's webhooks. No apply would remove them.
func (in Input) HandMadeConditions() (conditions []Condition) {
	if in.Live == nil || !in.ref().IsWebhookConfiguration() {
		return nil
	}
	for _, live := range webhook.Webhooks(in.WithoutIgnored(in.Live)) {
		for _, condition := range live.Armed().Spec.MatchConditions {
			path := ConditionPath(Condition{live.Name, condition.Name})
			if webhook.Has(in.Shipped, live.Name) && path.In(in.Shipped) == nil && isByHand(in.Owners().All(path)) {
				conditions = append(conditions, Condition{live.Name, condition.Name})
			}
		}
	}
	return conditions
}

// ConditionPath returns the place of a match condition in its configuration.
func ConditionPath(c Condition) object.FieldPath {
	return WebhookPath(c.Webhook).Field("matchConditions").Item(c.Name)
}

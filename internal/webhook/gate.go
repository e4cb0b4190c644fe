package webhook

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/staged-installer/installer/internal/object"
)

// Name is the name of the gate's entry in matchConditions.
const Name = "staged-installer/gate"

// MaxConditions is how many match conditions the API server takes for one webhook.
const MaxConditions = 64

// LacksRoomForGate reports whether the webhook's own match conditions take every place.
func (w Webhook) LacksRoomForGate() bool {
	return w.Expression() == "" && !w.Disabled() && len(w.Spec.MatchConditions) >= MaxConditions
}

// DisabledName is the name of the entry that switches a webhook off, as the config's disableWebhooks asks.
const DisabledName = "staged-installer/disabled"

// Disabled reports whether the webhook is switched off.
func (w Webhook) Disabled() bool {
	return slices.ContainsFunc(w.Spec.MatchConditions, func(c admissionv1.MatchCondition) bool {
		return c.Name == DisabledName
	})
}

// InService reports whether the webhook is called for other users.
func (w Webhook) InService() bool { return w.State() != Dormant && !w.Disabled() }

// State says whom a webhook is called for.
type State string

// The states of a webhook.
const (
	Armed   State = "armed"   // everyone
	Dormant State = "dormant" // only the installer's probes
	Exempt  State = "exempt"  // everyone but this installer's real writes
)

// The optional form raises no error on requests without options or a manager, such as DELETE and exec.
const managerOfRequest = "request.?options.?fieldManager.orValue('')"

// DormantExpression lets only probes through to a webhook.
const DormantExpression = managerOfRequest + " == '" + object.ProbeManager + "'"

// WhoAmIExpression exempts only the question that must be answered before an exemption can name a user.
// It stores nothing, and a webhook that covers every resource would stop it.
const WhoAmIExpression = "!(request.resource.group == 'authentication.k8s.io' && request.resource.resource == 'selfsubjectreviews')"

// Expression returns the webhook's gate, or "".
func (w Webhook) Expression() string {
	for _, condition := range w.Spec.MatchConditions {
		if condition.Name == Name {
			return condition.Expression
		}
	}
	return ""
}

// State reads the state from the gate.
func (w Webhook) State() State { return stateOf(w.Expression()) }

// GateOf returns the gate of a webhook entry, or "".
func GateOf(entry map[string]any) string {
	return object.String(object.Named(entry, Name, "matchConditions"), "expression")
}

// StateOf reads the state of a webhook entry.
func StateOf(entry map[string]any) State { return stateOf(GateOf(entry)) }

func stateOf(expression string) State {
	switch expression {
	case "":
		return Armed
	case DormantExpression:
		return Dormant
	}
	return Exempt
}

// SetCondition gives a webhook entry the named match condition, or removes it if expression is "".
func SetCondition(entry map[string]any, name, expression string) {
	conditions := slices.DeleteFunc(object.Maps(entry, "matchConditions"), func(condition map[string]any) bool {
		return object.String(condition, "name") == name
	})
	if expression != "" {
		conditions = append(conditions, map[string]any{"name": name, "expression": expression})
	}
	if len(conditions) == 0 {
		delete(entry, "matchConditions")
		return
	}
	object.SetMaps(entry, conditions, "matchConditions")
}

// Armed returns the webhook without its gate.
func (w Webhook) Armed() Webhook {
	w.Spec.MatchConditions = slices.DeleteFunc(slices.Clone(w.Spec.MatchConditions), func(c admissionv1.MatchCondition) bool { return c.Name == Name })
	return w
}

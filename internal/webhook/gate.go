package webhook

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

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

// Pods describes the pods of one workload.
type Pods struct {
	Workload       object.Ref
	ServiceAccount string
	Labels         map[string]string
}

// Exemption says whose requests pass a webhook that cannot answer.
type Exemption struct {
	User     string
	Managers []string
	// Deletes also passes the user's DELETE requests, which carry no manager.
	Deletes bool
	// Pods also passes these pods, and what their service accounts write.
	Pods []Pods
	// Emptying also passes every DELETE in these namespaces, which are being deleted.
	Emptying []string
}

// Expression returns the gate that calls the webhook for everything else.
func (e Exemption) Expression() string {
	mine := fmt.Sprintf("%s in [%s]", managerOfRequest, quoteAll(e.Managers))
	if e.Deletes {
		mine = "(" + mine + " || request.operation == 'DELETE')"
	}
	passes := []string{fmt.Sprintf("(request.userInfo.username == %s && %s)", quote(e.User), mine)}
	for _, pods := range e.Pods {
		passes = append(passes, pods.expression())
	}
	if len(e.Emptying) > 0 {
		passes = append(passes, fmt.Sprintf("(request.operation == 'DELETE' && request.?namespace.orValue('') in [%s])",
			quoteAll(e.Emptying)))
	}
	return "!(" + strings.Join(passes, " || ") + ")"
}

// expression does not ask who creates a pod: controllers' names differ between clusters, and
// whoever may run a pod as the service account can act as that account anyway.
func (p Pods) expression() string {
	const subject = "(object != null ? object : oldObject)"
	namespace, account := p.Workload.Namespace, quote(p.ServiceAccount)
	own := []string{
		"request.resource.resource in ['pods', 'replicasets']",
		fmt.Sprintf("%[1]s.?spec.?template.orValue(%[1]s).?spec.?serviceAccountName.orValue('default') == %[2]s",
			subject, account),
	}
	for _, key := range slices.Sorted(maps.Keys(p.Labels)) {
		own = append(own, fmt.Sprintf("%s.?metadata.?labels[?%s].orValue('') == %s", subject, quote(key),
			quote(p.Labels[key])))
	}
	// A Binding carries neither the pod's labels nor its account.
	binding := fmt.Sprintf("request.?subResource.orValue('') == 'binding' && request.name.startsWith(%s)",
		quote(p.Workload.Name+"-"))
	return fmt.Sprintf("request.userInfo.username == %s || (request.?namespace.orValue('') == %s && (%s ? %s : %s))",
		quote("system:serviceaccount:"+namespace+":"+p.ServiceAccount), quote(namespace),
		"request.?subResource.orValue('') in ['', 'status']", strings.Join(own, " && "), binding)
}

// quote makes a CEL string. Go's escapes for valid UTF-8 mean the same in CEL.
func quote(text string) string { return strconv.QuoteToASCII(strings.ToValidUTF8(text, "\uFFFD")) }

func quoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return strings.Join(quoted, ", ")
}

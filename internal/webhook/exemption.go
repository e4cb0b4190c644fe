package webhook

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// Exemption says whose requests pass a webhook that cannot answer.
type Exemption struct {
	User     string
	Managers []string
	// Deletes also passes the user's DELETE requests, which carry no manager.
	Deletes bool
	// Passes are the requests of others that a server needs before it can answer.
	Passes []Pass
	// Emptying also passes every DELETE in these namespaces, which are being deleted.
	Emptying []string
}

// Pass is a sort of request, by its sender and its object. A field that is empty narrows nothing.
type Pass struct {
	Sender Sender
	// Resource has the subresource too, as in pods/status. Group counts only with it.
	Group, Resource string
	Operations      []Operation
	Namespace       string

	Names      []string
	NamePrefix string
	Labels     map[string]string
	// ServiceAccount is that of a pod, or of a pod template.
	ServiceAccount string
}

// Sender is any of some users and groups.
type Sender struct {
	Users, Groups []string
	// ControlPlane adds a cluster-admin who names no field manager. Some clusters run their controllers and kubelets so,
	// while kubectl and other tools always name one.
	ControlPlane bool
}

// Expression returns the gate that calls the webhook for everything else.
func (e Exemption) Expression() string {
	mine := isAmong(managerOfRequest, e.Managers)
	if e.Deletes {
		mine = "(" + mine + " || request.operation == 'DELETE')"
	}
	passes := []string{fmt.Sprintf("(request.userInfo.username == %s && %s)", quote(e.User), mine)}
	for _, pass := range e.Passes {
		passes = append(passes, pass.expression())
	}
	if len(e.Emptying) > 0 {
		passes = append(passes, "(request.operation == 'DELETE' && "+isAmong(namespaceOfRequest, e.Emptying)+")")
	}
	return "!(" + strings.Join(object.Unique(passes), " || ") + ")"
}

const (
	namespaceOfRequest = "request.?namespace.orValue('')"
	nameOfRequest      = "request.?name.orValue('')"
	objectOfRequest    = "(object != null ? object : oldObject)"
)

func (p Pass) expression() string {
	var terms []string
	if p.Resource != "" {
		resource, subresource, _ := strings.Cut(p.Resource, "/")
		terms = []string{"request.resource.group == " + quote(p.Group), "request.resource.resource == " + quote(resource),
			"request.?subResource.orValue('') == " + quote(subresource)}
	}
	if len(p.Operations) > 0 {
		terms = append(terms, isAmong("request.operation", p.Operations))
	}
	if p.Namespace != "" {
		terms = append(terms, namespaceOfRequest+" == "+quote(p.Namespace))
	}
	if len(p.Names) > 0 {
		terms = append(terms, isAmong(nameOfRequest, p.Names))
	}
	if p.NamePrefix != "" {
		terms = append(terms, nameOfRequest+".startsWith("+quote(p.NamePrefix)+")")
	}
	for _, key := range slices.Sorted(maps.Keys(p.Labels)) {
		terms = append(terms, fmt.Sprintf("%s.?metadata.?labels[?%s].orValue('') == %s", objectOfRequest, quote(key), quote(p.Labels[key])))
	}
	if p.ServiceAccount != "" {
		terms = append(terms, fmt.Sprintf("%[1]s.?spec.?template.orValue(%[1]s).?spec.?serviceAccountName.orValue('default') == %[2]s",
			objectOfRequest, quote(p.ServiceAccount)))
	}
	return "(" + strings.Join(append(terms, p.Sender.expression()), " && ") + ")"
}

func (s Sender) expression() string {
	const groups = "request.userInfo.?groups.orValue([])"
	terms := []string{isAmong("request.userInfo.username", s.Users)}
	for _, group := range s.Groups {
		terms = append(terms, quote(group)+" in "+groups)
	}
	if s.ControlPlane {
		terms = append(terms, "('system:masters' in "+groups+" && "+managerOfRequest+" == '')")
	}
	return "(" + strings.Join(terms, " || ") + ")"
}

// Skipping returns a match condition that keeps a webhook from some resources and their subresources, in a namespace or for "" in none.
func Skipping(namespace string, resources []string) string {
	return "!(" + strings.ReplaceAll(namespaceOfRequest, "'", `"`) + " == " + quote(namespace) + " && " + isAmong("request.resource.resource", resources) + ")"
}

func isAmong[T ~string](expression string, texts []T) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(string(text))
	}
	return expression + " in [" + strings.Join(quoted, ", ") + "]"
}

// quote makes a CEL string. Go's escapes for valid UTF-8 mean the same in CEL.
func quote(text string) string { return strconv.QuoteToASCII(strings.ToValidUTF8(text, "\uFFFD")) }

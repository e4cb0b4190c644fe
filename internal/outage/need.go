package outage

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Need is one request on the way to a server's answer.
type Need struct {
	// Object is what is written. A name that only the cluster will know ends in *.
	Object object.Ref
	// Pass describes the request to an exemption. It is zero for one that the installer makes itself.
	Pass webhook.Pass
	When When
	// For is the workload whose pods wait for it.
	For object.Ref
	// Outstanding means that the cluster shows the request to be the next one. Met means that none is to come.
	Outstanding, Met bool
	// Wakes are the objects whose change ends the sender's back-off.
	Wakes []object.Ref

	samples []sample
	// failedOn is the webhook that the cluster says has stopped it, or "".
	failedOn string
}

// When says at which starts of a server a request is made.
type When int

// The occasions.
const (
	AtEveryStart When = iota
	AtSomeStarts
	// InANewNamespace is for what Kubernetes gives each namespace once.
	InANewNamespace
	// IfLost is the creation of an object that a release ships.
	IfLost
)

// sample is a request as a webhook would get it.
type sample struct {
	webhook.Request
	user, name, kind string
	groups           []string
	// object is what is known of the content.
	object map[string]any
}

// MayBeMade reports whether a server that is down may be waiting for the request.
func (n Need) MayBeMade() bool { return n.Outstanding || (n.When <= AtSomeStarts && !n.Met) }

// IsByAccount reports whether the request is one that a pod makes itself, in its namespace.
func (n Need) IsByAccount() bool { return n.Pass.Resource == "" && n.When != IfLost }

// MayBeSeenBy reports whether a webhook is called for the request, or has a match condition that leaves it open.
func (n Need) MayBeSeenBy(hook webhook.Webhook) bool {
	return (n.Outstanding && n.failedOn == hook.Name) ||
		slices.ContainsFunc(n.samples, func(s sample) bool { return hook.Guards(s.Request) && conditionsOn(hook, s) != skipped })
}

// IsSeenBy reports whether a webhook is sure to be called for the request.
func (n Need) IsSeenBy(hook webhook.Webhook) bool {
	return slices.ContainsFunc(n.samples, func(s sample) bool { return hook.Guards(s.Request) && conditionsOn(hook, s) == called })
}

// String names the request, such as "create Pod/ns/name-*" or "update the status of Pod/ns/name-*".
func (n Need) String() string {
	verb := "create"
	if len(n.Pass.Operations) > 0 {
		verb = strings.ToLower(string(n.Pass.Operations[0]))
	}
	if _, subresource, has := strings.Cut(n.Pass.Resource, "/"); has {
		verb += " the " + subresource + " of"
	}
	return verb + " " + n.Object.String()
}

// need describes the requests of a pass. Content stands for their object.
func (g Graph) need(when When, written object.Ref, pass webhook.Pass, content map[string]any) Need {
	pass.Group, pass.Namespace = written.Group, written.Namespace
	resource, subresource, _ := strings.Cut(pass.Resource, "/")
	served := object.Resource{GroupVersionResource: schema.GroupVersionResource{Group: pass.Group, Version: "v1", Resource: resource}}
	need := Need{Object: written, Pass: pass, When: when}
	for _, operation := range pass.Operations {
		s := sample{name: written.Name, kind: cmp.Or(kindsOfSubresources[subresource], written.Kind), object: content}
		s.Request = g.Admission.RequestIn(operation, served, written.Namespace, object.StringMap(content, "metadata", "labels"))
		s.Subresource = subresource
		// The first sender is the usual one.
		s.user, s.groups = cmp.Or(cmp.Or(pass.Sender.Users...), "system:node:a"), groupsOf(pass.Sender)
		need.samples = append(need.samples, s)
	}
	return need
}

var kindsOfSubresources = map[string]string{"binding": "Binding", "token": "TokenRequest"}

func groupsOf(sender webhook.Sender) []string {
	groups := []string{user.AllAuthenticated}
	if len(sender.Users) == 0 {
		return append(groups, sender.Groups...)
	}
	if namespace, _, err := serviceaccount.SplitUsername(sender.Users[0]); err == nil {
		groups = append(groups, serviceaccount.MakeGroupNames(namespace)...)
	}
	return groups
}

// controllers is some of kube-controller-manager's controllers, under their own accounts or under the manager's.
func controllers(names ...string) webhook.Sender {
	sender := webhook.Sender{ControlPlane: true}
	for _, name := range names {
		sender.Users = append(sender.Users, serviceaccount.MakeUsername(metav1.NamespaceSystem, name))
	}
	sender.Users = append(sender.Users, user.KubeControllerManager)
	return sender
}

func kubelets() webhook.Sender {
	return webhook.Sender{Groups: []string{user.NodesGroup}, ControlPlane: true}
}

func orKubelets(sender webhook.Sender) webhook.Sender {
	sender.Groups = []string{user.NodesGroup}
	return sender
}

func labelled(set labels.Set) map[string]any {
	o := &object.Object{}
	o.SetLabels(set)
	return o.Object
}

var (
	creates = []webhook.Operation{webhook.Create}
	updates = []webhook.Operation{webhook.Update}
	deletes = []webhook.Operation{webhook.Delete}
	writes  = []webhook.Operation{webhook.Update, webhook.Create}
	changes = []webhook.Operation{webhook.Update, webhook.Create, webhook.Delete}
)

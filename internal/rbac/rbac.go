// Package rbac works out the least roles that releases need. It is pure.
package rbac

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

const manage = "get list watch create patch update delete"

// grant is one verb on one resource. An empty namespace is the whole cluster, and an empty name is any.
type grant struct{ namespace, group, resource, name, verb string }

// Needs collects the rights that releases need.
type Needs struct{ grants map[grant]bool }

// NewNeeds starts with what every pass needs.
func NewNeeds(stateNamespace string) *Needs {
	n := &Needs{grants: map[grant]bool{}}
	n.allow(stateNamespace, "secrets", manage)
	n.allow(stateNamespace, "leases.coordination.k8s.io", "get create update delete")
	n.allow(stateNamespace, "events", "create")
	n.allow(stateNamespace, "configmaps", "get list create update delete")
	n.allow("", "namespaces", "list")
	n.allow("", "apiservices.apiregistration.k8s.io", "list")
	for _, resource := range webhookResources {
		n.allow("", resource, "list")
	}
	return n
}

var webhookResources = []string{"mutatingwebhookconfigurations.admissionregistration.k8s.io", "validatingwebhookconfigurations.admissionregistration.k8s.io"}

func (n *Needs) allow(namespace, resource, verbs string, name ...string) {
	parsed := schema.ParseGroupResource(resource)
	for verb := range strings.FieldsSeq(verbs) {
		n.grants[grant{namespace, parsed.Group, parsed.Resource, cmp.Or(name...), verb}] = true
	}
}

// Add adds the needs of a release. Rights go by kind, since an upgrade brings new names.
func (n *Needs) Add(release record.Release, createsNamespaces bool) {
	desired, _ := facts.Resolve(release, object.APIs{})
	// A Role in a namespace that the release itself makes could not be there first, nor outlive its deletion.
	scope := func(ref object.Ref) string {
		if createsNamespaces || slices.ContainsFunc(desired, func(d facts.Desired) bool { return d.Ref == object.NewRef(object.Namespace, "", ref.Namespace) }) {
			return ""
		}
		return ref.Namespace
	}
	if createsNamespaces {
		n.allow("", "namespaces", "get create patch")
	}
	for _, d := range desired {
		namespace := scope(d.Ref)
		if !d.Ref.IsBuiltIn() {
			namespace = "" // Its scope may not be known here.
		}
		n.allow(namespace, resourceOf(d), manage)
		describes := func(template facts.Desired) bool { return template.Describes(d) }
		if !d.Served() && !d.Ref.IsBuiltIn() && slices.ContainsFunc(desired, describes) {
			// A controller that makes a kind from a template may take the kind's name as it is, as Gatekeeper does.
			n.allow(namespace, strings.ToLower(d.Ref.Kind)+"."+d.Ref.Group, manage)
		}
		if d.Ref.Namespace != "" {
			n.allow(scope(d.Ref), "persistentvolumeclaims", "list")
		}
		n.addForKind(d, namespace)
		n.addForDeletion(d.Ref, namespace)
	}
	if chart := release.Chart; chart != nil {
		for _, read := range slices.Concat(chart.ValuesFrom, chart.Lookups) {
			o := &object.Object{}
			o.SetGroupVersionKind(read.GroupKind().WithVersion("v1"))
			n.allow(scope(read), resourceOf(facts.Desired{Object: o}), "get list watch", read.Name)
		}
	}
	for _, check := range release.Checks {
		resource, _ := object.APIs{}.WithCRDs(release.CRDs()).Preferred(object.KindOf(check.Object))
		n.allow("", resourceOf(facts.Desired{Object: check.Object, Resource: resource}), "create")
	}
}

func resourceOf(d facts.Desired) string {
	if d.Served() {
		return d.Resource.GroupResource().String()
	}
	guess, _ := meta.UnsafeGuessKindToResource(d.Object.GroupVersionKind())
	// The guess takes every y for one that follows a consonant.
	return strings.NewReplacer("aies.", "ays.", "eies.", "eys.").Replace(guess.GroupResource().String())
}

func (n *Needs) addForKind(d facts.Desired, namespace string) {
	switch ref := d.Ref; {
	case ref.Is(object.Role, object.ClusterRole):
		n.allow(namespace, resourceOf(d), "escalate", ref.Name)
	case ref.Is(object.RoleBinding, object.ClusterRoleBinding):
		role := object.Map(d.Object.Object, "roleRef")
		n.allow(namespace, strings.ToLower(object.String(role, "kind"))+"s."+rbacv1.GroupName, "bind", object.String(role, "name"))
	case ref.Is(object.CRD):
		// Probes create these; a migration patches them, and a purge deletes them.
		n.allow("", ref.Name, "get list create patch delete")
		n.allow("", "customresourcedefinitions/status."+object.CRD.Group, "patch", ref.Name)
	case ref.Is(object.Service):
		// Whatever calls the Service is the release's, also if it is made at run time.
		for _, resource := range webhookResources {
			n.allow("", resource, "get watch update delete")
		}
		n.allow("", "apiservices.apiregistration.k8s.io", "get delete")
		n.allow(namespace, "endpointslices.discovery.k8s.io", "list watch")
		n.allow(namespace, "pods", "list watch")
		n.allow(namespace, "pods/portforward", "get create")
		n.addConnectionCheck(d, namespace)
	case ref.Is(object.VolumeClaim):
		n.allow("", "storageclasses.storage.k8s.io", "list")
	case ref.IsWorkload():
		n.allow(namespace, "pods", "list watch delete")
		n.allow(namespace, "pods/log", "get")
		n.allow(namespace, "events", "list")
		n.allow(namespace, "leases.coordination.k8s.io", "list")
		if d.DependsOnNodes() {
			n.allow("", "nodes", "list")
		}
		n.allow(namespace, "replicasets.apps", "list patch")
		n.allow(namespace, "horizontalpodautoscalers.autoscaling", "list")
		n.allow(namespace, "poddisruptionbudgets.policy", "list")
		// A pod's log is shown only without the values of these.
		for _, named := range object.References(d.Object) {
			if named.Is(object.Secret) {
				n.allow(namespace, "secrets", "get", named.Name)
			}
		}
	}
	if d.Ref.IsWebhookConfiguration() && slices.ContainsFunc(webhook.Webhooks(d.Object), outage.MayStopAStart) {
		// Its server may wait for another's, or for a node's agent.
		for _, resource := range []string{"deployments.apps", "statefulsets.apps", "daemonsets.apps", "services"} {
			n.allow("", resource, "list")
		}
	}
	for _, service := range webhook.CalledServices(d.Object) {
		n.allow("", "services", "get", service.Name)
		n.allow("", "endpointslices.discovery.k8s.io", "list watch")
		n.allow("", "nodes", "list") // A server that is down may be waiting for one.
	}
}

// addForDeletion allows the lists that tell whether anything still needs an object.
func (n *Needs) addForDeletion(ref object.Ref, namespace string) {
	serves := ref.Is(object.Service, object.Pod) || ref.KeepsPodsRunning()
	if serves {
		n.allow("", "customresourcedefinitions."+object.CRD.Group, "list")
		n.allow(namespace, "services", "list")
	}
	if serves || ref.Is(object.ConfigMap, object.Secret, object.ServiceAccount, object.PriorityClass, object.RuntimeClass) {
		for _, kind := range safety.WorkloadKinds {
			resource, _ := meta.UnsafeGuessKindToResource(kind.WithVersion("v1"))
			n.allow(namespace, resource.GroupResource().String(), "list")
		}
	}
}

func (n *Needs) addConnectionCheck(service facts.Desired, namespace string) {
	for _, port := range object.Maps(service.Object.Object, "spec", "ports") {
		n.allow(namespace, "services/proxy", "get", fmt.Sprintf("https:%s:%d", service.Ref.Name, object.Int(port, 0, "port")))
	}
}

// Roles returns the roles, and their bindings to a service account.
func (n *Needs) Roles(accountNamespace, account string) ([]*object.Object, error) {
	byNamespace := map[string][]grant{}
	for g := range n.grants {
		wider := func(namespace, name string) bool {
			other := grant{namespace, g.group, g.resource, name, g.verb}
			return other != g && n.grants[other]
		}
		if !wider("", "") && !wider("", g.name) && !wider(g.namespace, "") {
			byNamespace[g.namespace] = append(byNamespace[g.namespace], g)
		}
	}
	var objects []*object.Object
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		kind := object.Role.Kind
		if namespace == "" {
			kind = object.ClusterRole.Kind
		}
		metadata := metav1.ObjectMeta{Namespace: namespace, Name: accountNamespace + ":" + account}
		header := func(kind string) metav1.TypeMeta {
			return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
		}
		for _, typed := range []runtime.Object{
			&rbacv1.Role{TypeMeta: header(kind), ObjectMeta: metadata, Rules: rules(byNamespace[namespace])},
			&rbacv1.RoleBinding{
				TypeMeta: header(kind + "Binding"), ObjectMeta: metadata,
				RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: metadata.Name},
				Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: accountNamespace, Name: account}},
			},
		} {
			fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
			if err != nil {
				return nil, err
			}
			objects = append(objects, &object.Object{Object: fields})
		}
	}
	return objects, nil
}

// rules makes one rule for each resource's verbs on any name, and one for each verb that is granted by name.
func rules(grants []grant) []rbacv1.PolicyRule {
	slices.SortFunc(grants, func(a, b grant) int {
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.resource, b.resource),
			cmp.Compare(min(len(a.name), 1), min(len(b.name), 1)), cmp.Compare(a.verb, b.verb), cmp.Compare(a.name, b.name))
	})
	var all []rbacv1.PolicyRule
	for i, g := range grants {
		previous := grants[max(i-1, 0)]
		if i == 0 || previous.group != g.group || previous.resource != g.resource || (g.name != "" && (previous.name == "" || previous.verb != g.verb)) {
			all = append(all, rbacv1.PolicyRule{APIGroups: []string{g.group}, Resources: []string{g.resource}})
		}
		rule := &all[len(all)-1]
		if rule.Verbs = slices.Compact(append(rule.Verbs, g.verb)); g.name != "" {
			rule.ResourceNames = append(rule.ResourceNames, g.name)
		}
	}
	return all
}

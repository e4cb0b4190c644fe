package webhook

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
)

// Admission is as much of a cluster as decides which webhooks a request calls.
type Admission struct {
	APIs object.APIs `json:"apis,omitzero"`
	// Namespaces holds the labels of each namespace.
	Namespaces map[string]labels.Set `json:"namespaces,omitempty"`
}

// Request describes an operation on an object, to ask which webhooks guard it.
func (c Admission) Request(operation Operation, o *object.Object) Request {
	resource, found := c.APIs.Find(o.GroupVersionKind())
	if !found {
		resource, _ = c.APIs.Preferred(object.KindOf(o))
	}
	set := labels.Set(o.GetLabels())
	if object.KindOf(o) == object.Namespace {
		set = WithNameLabel(set, o.GetName())
	}
	return c.RequestIn(operation, resource, o.GetNamespace(), set)
}

// RequestIn is Request for an object of which only the labels are known.
func (c Admission) RequestIn(
	operation Operation, resource object.Resource, namespace string, set labels.Set,
) Request {
	return Request{
		Operation: operation, Resource: resource.GroupVersionResource, Labels: []labels.Set{set},
		Namespace: namespace, NamespaceLabels: WithNameLabel(c.Namespaces[namespace], namespace),
	}
}

// KindRequest is RequestIn for the preferred version of a kind.
func (c Admission) KindRequest(
	operation Operation, kind schema.GroupKind, namespace string, set labels.Set,
) Request {
	resource, _ := c.APIs.Preferred(kind)
	return c.RequestIn(operation, resource, namespace, set)
}

// WithNameLabel adds the label that the API server gives every Namespace.
func WithNameLabel(set labels.Set, name string) labels.Set {
	return labels.Merge(set, labels.Set{corev1.LabelMetadataName: name})
}

// GuardsLeasesOrSecrets reports whether a webhook guards unlabelled objects of those kinds in a namespace, such as a lock and a record.
func (c Admission) GuardsLeasesOrSecrets(hook Webhook, namespace string) bool {
	return slices.ContainsFunc([]schema.GroupKind{object.Lease, object.Secret}, func(kind schema.GroupKind) bool {
		return hook.Guards(c.KindRequest(Create, kind, namespace, nil)) ||
			hook.Guards(c.KindRequest(Update, kind, namespace, nil))
	})
}

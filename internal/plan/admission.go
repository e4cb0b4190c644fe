package plan

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Admission is as much of a cluster as decides which webhooks a request calls.
type Admission struct {
	APIs APIs `json:"apis,omitzero"`
	// Namespaces holds the labels of each namespace.
	Namespaces map[string]labels.Set `json:"namespaces,omitempty"`
}

// Request describes an operation on an object, to ask which webhooks guard it.
func (c Admission) Request(operation webhook.Operation, o *object.Object) webhook.Request {
	resource, found := c.APIs.Find(o.GroupVersionKind())
	if !found {
		resource, _ = c.APIs.Preferred(object.KindOf(o))
	}
	set := labels.Set(o.GetLabels())
	if object.KindOf(o) == object.Namespace {
		set = withNameLabel(set, o.GetName())
	}
	return c.RequestIn(operation, resource, o.GetNamespace(), set)
}

// RequestIn is Request for an object of which only the labels are known.
func (c Admission) RequestIn(
	operation webhook.Operation, resource Resource, namespace string, set labels.Set,
) webhook.Request {
	return webhook.Request{
		Operation: operation, Resource: resource.GroupVersionResource, Labels: []labels.Set{set},
		Namespace: namespace, NamespaceLabels: withNameLabel(c.Namespaces[namespace], namespace),
	}
}

func (c Admission) kindRequest(
	operation webhook.Operation, kind schema.GroupKind, namespace string, set labels.Set,
) webhook.Request {
	resource, _ := c.APIs.Preferred(kind)
	return c.RequestIn(operation, resource, namespace, set)
}

// withNameLabel adds the label that the API server gives every Namespace.
func withNameLabel(set labels.Set, name string) labels.Set {
	return labels.Merge(set, labels.Set{corev1.LabelMetadataName: name})
}

// guardsPods reports whether a webhook is called when a workload's pods are made or deleted.
func (c Admission) guardsPods(hook webhook.Webhook, workload *object.Object) bool {
	guards := func(operation webhook.Operation, kind schema.GroupKind) bool {
		return hook.Guards(c.kindRequest(operation, kind, workload.GetNamespace(), object.PodLabels(workload)))
	}
	return guards(webhook.Create, object.Pod) || guards(webhook.Delete, object.Pod) ||
		(object.KindOf(workload) == object.Deployment && guards(webhook.Create, object.ReplicaSet))
}

// guardsLeasesOrSecrets reports whether a webhook guards unlabelled objects of those kinds in a namespace.
// A server writes both before it listens, and so does the installer for its lock and record.
func (c Admission) guardsLeasesOrSecrets(hook webhook.Webhook, namespace string) bool {
	return slices.ContainsFunc([]schema.GroupKind{object.Lease, object.Secret}, func(kind schema.GroupKind) bool {
		return hook.Guards(c.kindRequest(webhook.Create, kind, namespace, nil)) ||
			hook.Guards(c.kindRequest(webhook.Update, kind, namespace, nil))
	})
}

// admissionAfterWrites adds the labels that the run gives to Namespaces.
func (a *Analysis) admissionAfterWrites() Admission {
	namespaces := map[string]labels.Set{}
	maps.Copy(namespaces, a.Snapshot.Namespaces)
	for _, t := range a.Targets {
		if t.Ref.Is(object.Namespace) && t.writes() {
			namespaces[t.Ref.Name] = labels.Merge(namespaces[t.Ref.Name], t.Send.GetLabels())
		}
	}
	return Admission{APIs: a.Admission.APIs, Namespaces: namespaces}
}

func (a *Analysis) guardsWrite(hook webhook.Webhook, t *Target) bool {
	return len(hook.Spec.Rules) > 0 && hook.Guards(a.writeRequest(t))
}

func (a *Analysis) writeRequest(t *Target) webhook.Request {
	if t.startsAnew() {
		return a.Admission.Request(webhook.Create, t.Object)
	}
	request := a.Admission.Request(webhook.Update, t.Object)
	request.Labels = append(request.Labels, t.Live.GetLabels())
	return request
}

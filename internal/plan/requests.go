package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/gate"
	"github.com/staged-installer/installer/internal/object"
)

// Request describes an operation on an object, to ask which webhooks guard it.
func (p *Plan) Request(operation gate.Operation, o *object.Object) gate.Request {
	resource, found := p.APIs.Find(o.GroupVersionKind())
	if !found {
		resource, _ = p.APIs.Preferred(object.KindOf(o))
	}
	set := labels.Set(o.GetLabels())
	if object.KindOf(o) == object.Namespace {
		set = labels.Merge(set, labels.Set{corev1.LabelMetadataName: o.GetName()})
	}
	return p.request(operation, resource, o.GetNamespace(), set)
}

func (p *Plan) request(operation gate.Operation, resource Resource, namespace string, set labels.Set) gate.Request {
	return gate.Request{
		Operation: operation, Resource: resource.GroupVersionResource, Labels: []labels.Set{set},
		Namespace: namespace, NamespaceLabels: p.namespaceLabels(namespace),
	}
}

// namespaceLabels returns a namespace's labels as they are after the crds stage.
func (p *Plan) namespaceLabels(name string) labels.Set {
	set := labels.Merge(p.Snapshot.Namespaces[name], labels.Set{corev1.LabelMetadataName: name})
	if shipped := p.targets[object.NewRef(object.Namespace, "", name)]; shipped != nil && shipped.Action.Writes() {
		return labels.Merge(set, shipped.Send.GetLabels())
	}
	return set
}

// GuardsWrite reports whether a webhook is called for a target's write.
func (p *Plan) GuardsWrite(webhook gate.Webhook, t *Target) bool {
	return len(webhook.Spec.Rules) > 0 && webhook.Guards(p.writeRequest(t))
}

func (p *Plan) writeRequest(t *Target) gate.Request {
	if t.Live == nil || t.Action == Create || t.Action == Recreate {
		return p.Request(gate.Create, t.Object)
	}
	request := p.Request(gate.Update, t.Object)
	request.Labels = append(request.Labels, t.Live.GetLabels())
	return request
}

func (p *Plan) podRequest(operation gate.Operation, kind schema.GroupKind, pods gate.Pods) gate.Request {
	resource, _ := p.APIs.Preferred(kind)
	return p.request(operation, resource, pods.Workload.Namespace, pods.Labels)
}

// guardsAny reports whether a webhook guards unlabelled objects of one of the kinds in a namespace.
func (p *Plan) guardsAny(webhook gate.Webhook, namespace string, kinds ...schema.GroupKind) bool {
	return slices.ContainsFunc(kinds, func(kind schema.GroupKind) bool {
		resource, _ := p.APIs.Preferred(kind)
		return webhook.Guards(p.request(gate.Create, resource, namespace, nil)) ||
			webhook.Guards(p.request(gate.Update, resource, namespace, nil))
	})
}

package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Request describes an operation on an object, to ask which webhooks guard it.
func (p *Plan) Request(operation webhook.Operation, o *object.Object) webhook.Request {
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

func (p *Plan) request(operation webhook.Operation, resource Resource, namespace string, set labels.Set) webhook.Request {
	return webhook.Request{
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
func (p *Plan) GuardsWrite(hook webhook.Webhook, t *Target) bool {
	return len(hook.Spec.Rules) > 0 && hook.Guards(p.writeRequest(t))
}

func (p *Plan) writeRequest(t *Target) webhook.Request {
	if t.Live == nil || t.Action == Create || t.Action == Recreate {
		return p.Request(webhook.Create, t.Object)
	}
	request := p.Request(webhook.Update, t.Object)
	request.Labels = append(request.Labels, t.Live.GetLabels())
	return request
}

func (p *Plan) podRequest(operation webhook.Operation, kind schema.GroupKind, pods webhook.Pods) webhook.Request {
	resource, _ := p.APIs.Preferred(kind)
	return p.request(operation, resource, pods.Workload.Namespace, pods.Labels)
}

// guardsAny reports whether a webhook guards unlabelled objects of one of the kinds in a namespace.
func (p *Plan) guardsAny(hook webhook.Webhook, namespace string, kinds ...schema.GroupKind) bool {
	return slices.ContainsFunc(kinds, func(kind schema.GroupKind) bool {
		resource, _ := p.APIs.Preferred(kind)
		return hook.Guards(p.request(webhook.Create, resource, namespace, nil)) ||
			hook.Guards(p.request(webhook.Update, resource, namespace, nil))
	})
}

package plan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Probe is a dry-run request that a webhook is called for.
type Probe struct {
	Operation webhook.Operation
	Resource  Resource
	Object    *object.Object
}

// maxProbes bounds the requests for a webhook that covers everything and tells nothing.
const maxProbes = 6

// Probes returns requests that the webhook matches, the most promising first.
// With written, the stages before webhooks have run.
func (p *Plan) Probes(hook webhook.Webhook, written bool) []Probe {
	hook = hook.Exactly()
	var probes []Probe
	// A real object is sure to pass the server's own validation, which comes before validating webhooks.
	for _, t := range p.Targets {
		o := t.Live
		if written && t.Action.Writes() && t.Stage.Before(Webhooks) {
			o = t.Send
		}
		if o != nil && !t.Ref.Is(object.Job) && len(probes) < maxProbes/3 && hook.Guards(p.Request(webhook.Update, o)) {
			probes = append(probes, Probe{Operation: webhook.Update, Resource: t.Resource, Object: o})
		}
	}
	apis := p.Snapshot.APIs
	if written {
		apis = p.APIs
	}
	for _, kind := range p.probeKinds(apis) {
		if probe, found := p.createProbe(hook, apis.Kinds[kind], written); found && len(probes) < maxProbes {
			probes = append(probes, probe)
		}
	}
	return probes
}

// probeKinds puts first the kinds for which a valid object can be made.
func (p *Plan) probeKinds(apis APIs) []schema.GroupKind {
	rank := func(kind schema.GroupKind) int {
		if p.crdOf(kind) != nil || skeletons[kind] != "" {
			return 0
		}
		return 1
	}
	kinds := apis.sortedKinds()
	slices.SortStableFunc(kinds, func(a, b schema.GroupKind) int { return rank(a) - rank(b) })
	return kinds
}

func (p *Plan) crdOf(kind schema.GroupKind) *Target {
	resource, _ := p.APIs.Preferred(kind)
	return p.targets[object.NewRef(object.CRD, "", resource.Resource+"."+kind.Group)]
}

func (p *Plan) createProbe(hook webhook.Webhook, versions []Resource, written bool) (Probe, bool) {
	set := hook.SelectedLabels()
	for _, resource := range versions {
		namespaces := []string{""}
		if resource.Namespaced {
			if !hook.HasRuleFor(p.request(webhook.Create, resource, "any", set)) {
				continue
			}
			namespaces = p.probeNamespaces(written)
		}
		for _, namespace := range namespaces {
			request := p.request(webhook.Create, resource, namespace, set)
			if !written {
				request.NamespaceLabels = p.Snapshot.Namespaces[namespace]
			}
			if hook.Guards(request) {
				o := p.skeleton(resource)
				o.SetName(object.ProbeManager)
				o.SetNamespace(namespace)
				o.SetLabels(set)
				return Probe{Operation: webhook.Create, Resource: resource, Object: o}, true
			}
		}
	}
	return Probe{}, false
}

// probeNamespaces returns namespaces that exist, the release's own first.
func (p *Plan) probeNamespaces(written bool) []string {
	own := slices.DeleteFunc(Namespaces(p.Desired), func(name string) bool {
		_, exists := p.Snapshot.Namespaces[name]
		return !exists && !written
	})
	return slices.Concat(own, slices.Sorted(maps.Keys(p.Snapshot.Namespaces)))
}

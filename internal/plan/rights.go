package plan

import (
	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/staged-installer/installer/internal/object"
)

// Right is a verb on a resource.
type Right = authorizationv1.ResourceAttributes

// Rights returns what the plan's writes need, besides escalate and bind, with the names of the objects where those are known.
func (p *Plan) Rights() map[Right][]string {
	rights := map[Right][]string{}
	need := func(ref object.Ref, verbs ...string) {
		resource, served := p.APIs.Preferred(ref.GroupKind())
		for _, verb := range verbs {
			if right := (Right{Verb: verb, Group: ref.Group, Resource: resource.Resource, Namespace: ref.Namespace}); served {
				rights[right] = append(rights[right], ref.Name)
			}
		}
	}
	verbs := map[Action][]string{
		Create: {"create", "patch"}, Recreate: {"create", "patch", "delete"}, Delete: {"delete"},
		Update: {"patch"}, Adopt: {"patch"}, Register: {"patch"}, Scale: {"patch"}, Leave: {"patch"},
		Exempt: {"update"}, Arm: {"update"}, Lift: {"update"}, Remove: {"update"}, Migrate: {"update"},
	}
	for _, stage := range StageOrder {
		for _, step := range p.Steps[stage] {
			need(step.Object, verbs[step.Action]...)
			if step.Action == Restart {
				need(object.NewRef(object.Pod, step.Object.Namespace, ""), "delete")
			}
		}
	}
	for _, step := range p.AllSteps(Migrate) {
		status := Right{Verb: "patch", Group: step.Object.Group, Resource: step.Target.Resource.Resource, Subresource: "status"}
		rights[status] = append(rights[status], step.Object.Name)
		for _, resource := range DefinedResources(step.Target.Object) {
			need(object.NewRef(resource.GroupKind(), "", ""), "list", "patch")
		}
	}
	state := p.Options.StateNamespace
	if _, exists := p.Snapshot.Namespaces[state]; !exists {
		need(object.NewRef(object.Namespace, "", ""), "create")
	}
	need(object.NewRef(object.Lease, state, ""), "get", "create", "update")
	need(object.NewRef(object.Secret, state, ""), "create", "update")
	return rights
}

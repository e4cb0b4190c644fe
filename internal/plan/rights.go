package plan

import (
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
)

// Right is a verb on a resource.
type Right = authorizationv1.ResourceAttributes

// Rights returns what the plan's writes need, besides escalate and bind.
func (p *Plan) Rights() []Right {
	var rights []Right
	need := func(kind schema.GroupKind, namespace string, verbs ...string) {
		resource, served := p.APIs.Preferred(kind)
		for _, verb := range verbs {
			if right := (Right{Verb: verb, Group: kind.Group, Resource: resource.Resource, Namespace: namespace}); served && !slices.Contains(rights, right) {
				rights = append(rights, right)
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
			need(step.Object.GroupKind(), step.Object.Namespace, verbs[step.Action]...)
			if step.Action == Restart {
				need(object.Pod, step.Object.Namespace, "delete")
			}
		}
	}
	state := p.Options.StateNamespace
	if _, exists := p.Snapshot.Namespaces[state]; !exists {
		need(object.Namespace, "", "create")
	}
	need(object.Lease, state, "get", "create", "update")
	need(object.Secret, state, "create", "update")
	return rights
}

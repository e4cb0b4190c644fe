package plan

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/staged-installer/installer/internal/object"
)

// Abandoned is a kind whose objects may carry the finalizers of a controller that the run deletes.
// Nothing ties a finalizer to a workload, so this goes by what the workload's account may write.
type Abandoned struct {
	Resource   Resource
	Controller object.Ref
	// Own means that the release defines the kind, or did.
	Own bool
	// groups are those of the custom kinds that the controller writes.
	groups []string
}

// AbandonedKinds is empty unless the run deletes a controller.
func (a *Analysis) AbandonedKinds() (kinds []Abandoned) {
	for _, controller := range a.droppedControllers() {
		rules, first := rulesOf(controller.Live, a.Snapshot.Live), len(kinds)
		var groups []string
		for _, kind := range a.Snapshot.APIs.SortedKinds() {
			resource, _ := a.Snapshot.APIs.Preferred(kind)
			crd := object.NewRef(object.CRD, "", resource.GroupResource().String())
			_, own := a.History.Inventory[crd]
			if live := a.Snapshot.Live[crd]; live != nil && len(DefinedResources(live)) > 0 {
				resource = DefinedResources(live)[0]
			}
			// Rights that the release does not ship are unknown, so then its own kinds are the guess.
			guessed := own && len(rules) == 0 && !a.keepsAWriter(resource)
			if !guessed && !mayWrite(rules, resource, own) {
				continue
			}
			if !object.NewRef(kind, "", "").IsBuiltIn() {
				groups = append(groups, kind.Group)
			}
			known := slices.ContainsFunc(kinds, func(other Abandoned) bool { return other.Resource == resource })
			if !known && !a.deletes(crd) && !a.hasSuccessor(controller.Live, resource) {
				kinds = append(kinds, Abandoned{Resource: resource, Controller: controller.Ref, Own: own})
			}
		}
		for i := first; i < len(kinds); i++ {
			kinds[i].groups = groups
		}
	}
	return kinds
}

// Orphaned returns the finalizers that nothing may remove from a live object of the kind after the run.
func (a *Analysis) Orphaned(kind Abandoned, live *object.Object) []string {
	ref := object.RefOf(live)
	if a.deletes(ref) {
		return nil
	}
	// Many controllers put finalizers on built-in kinds, so there the name must point to this one.
	return slices.DeleteFunc(object.ControllerFinalizers(live), func(name string) bool {
		domain, _, _ := strings.Cut(name, "/")
		related := func(group string) bool {
			return strings.HasSuffix("."+domain, "."+group) || strings.HasSuffix("."+group, "."+domain)
		}
		return ref.IsBuiltIn() && !slices.ContainsFunc(kind.groups, related) && !strings.Contains(name, kind.Controller.Name)
	})
}

// keepsAWriter reports whether a workload of the new revision may write a resource.
func (a *Analysis) keepsAWriter(resource Resource) bool {
	return slices.ContainsFunc(a.Targets, func(t *Target) bool {
		return t.Ref.KeepsPodsRunning() && mayWrite(rulesOf(t.Object, a.finalRoles()), resource, true)
	})
}

// hasSuccessor reports whether a new workload takes over a controller's account, or its right to write a resource.
func (a *Analysis) hasSuccessor(controller *object.Object, resource Resource) bool {
	return slices.ContainsFunc(a.Targets, func(t *Target) bool {
		if !t.Ref.KeepsPodsRunning() || t.previous != nil {
			return false
		}
		rules := rulesOf(t.Object, a.finalRoles())
		return mayWrite(rules, resource, true) || (len(rules) == 0 && accountOf(t.Object) == accountOf(controller))
	})
}

func (a *Analysis) finalRoles() map[object.Ref]*object.Object {
	roles := map[object.Ref]*object.Object{}
	for _, t := range a.Targets {
		if t.Ref.Group != rbacv1.GroupName {
			continue
		}
		if roles[t.Ref] = t.Object; t.Live != nil && object.Value(t.Object.Object, "aggregationRule") != nil {
			roles[t.Ref] = t.Live
		}
	}
	return roles
}

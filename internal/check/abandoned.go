package check

import (
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/order"
)

// Abandoned is a kind whose objects may carry the finalizers of a controller that the run deletes.
// Nothing ties a finalizer to a workload, so this goes by what the workload's account may write.
type Abandoned struct {
	Resource   object.Resource
	Controller object.Ref
	// Own means that the release defines the kind, or did.
	Own bool
	// groups are those of the custom kinds that the controller writes.
	groups []string
}

// AbandonedKinds is empty unless the run deletes a controller.
func AbandonedKinds(a *planner.Analysis) (kinds []Abandoned) {
	for _, controller := range a.Dropped {
		if !controller.DeletesController() {
			continue
		}
		rules, first := rulesOf(controller.Live, a.Snapshot.Live), len(kinds)
		var groups []string
		for _, kind := range a.Snapshot.APIs.SortedKinds() {
			resource, _ := a.Snapshot.APIs.Preferred(kind)
			crd := object.NewRef(object.CRD, "", resource.GroupResource().String())
			_, own := a.History.Inventory[crd]
			if live := a.Snapshot.Live[crd]; live != nil && len(object.DefinedResources(live)) > 0 {
				resource = object.DefinedResources(live)[0]
			}
			// Rights that the release does not ship are unknown, so then its own kinds are the guess.
			guessed := own && len(rules) == 0 && !anyWorkloadMayWrite(a, resource)
			if !guessed && !mayWrite(rules, resource, own) {
				continue
			}
			if !object.NewRef(kind, "", "").IsBuiltIn() {
				groups = append(groups, kind.Group)
			}
			known := slices.ContainsFunc(kinds, func(other Abandoned) bool { return other.Resource == resource })
			if !known && !a.Prune.Deletes(crd) && !hasSuccessor(a, controller.Live, resource) {
				kinds = append(kinds, Abandoned{Resource: resource, Controller: controller.Ref, Own: own})
			}
		}
		for i := first; i < len(kinds); i++ {
			kinds[i].groups = groups
		}
	}
	return kinds
}

// orphaned returns the finalizers that nothing may remove from a live object of the kind after the run.
func orphaned(a *planner.Analysis, kind Abandoned, live *object.Object) []string {
	ref := object.RefOf(live)
	if a.Prune.Deletes(ref) {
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

// anyWorkloadMayWrite reports whether a workload of the new revision may write a resource.
func anyWorkloadMayWrite(a *planner.Analysis, resource object.Resource) bool {
	return slices.ContainsFunc(a.Targets, func(t *order.Target) bool {
		return t.Ref.KeepsPodsRunning() && mayWrite(rulesOf(t.Object, finalRoles(a)), resource, true)
	})
}

// hasSuccessor reports whether a new workload takes over a controller's account, or its right to write a resource.
func hasSuccessor(a *planner.Analysis, controller *object.Object, resource object.Resource) bool {
	return slices.ContainsFunc(a.Targets, func(t *order.Target) bool {
		if !t.Ref.KeepsPodsRunning() || t.Previous != nil {
			return false
		}
		rules := rulesOf(t.Object, finalRoles(a))
		return mayWrite(rules, resource, true) || (len(rules) == 0 && object.AccountOf(t.Object) == object.AccountOf(controller))
	})
}

func finalRoles(a *planner.Analysis) map[object.Ref]*object.Object {
	roles := map[object.Ref]*object.Object{}
	for _, t := range a.Targets {
		if t.Ref.Group != rbacv1.GroupName {
			continue
		}
		roles[t.Ref] = t.Object
		if t.Live != nil && object.Value(t.Object.Object, "aggregationRule") != nil {
			roles[t.Ref] = t.Live
		}
	}
	return roles
}

// rulesOf returns what the roles and bindings among the objects grant to a workload.
func rulesOf(workload *object.Object, objects map[object.Ref]*object.Object) (rules []rbacv1.PolicyRule) {
	user := authenticationv1.UserInfo{Username: object.AccountOf(workload)}
	for ref, o := range objects {
		role, binds := object.RoleBoundTo(user, ref, o)
		if granted := objects[role]; binds && granted != nil {
			typed, _ := object.As[rbacv1.ClusterRole](granted.Object)
			rules = append(rules, typed.Rules...)
		}
	}
	return rules
}

// mayWrite reports whether rules allow changing a resource's finalizers. A right on all groups counts
// only with wildcards, since it says nothing about what a controller is for.
func mayWrite(rules []rbacv1.PolicyRule, resource object.Resource, wildcards bool) bool {
	return slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool {
		return (slices.Contains(rule.APIGroups, resource.Group) || (wildcards && slices.Contains(rule.APIGroups, "*"))) &&
			object.MayAllow(rule, []string{resource.Resource, resource.Resource + "/finalizers"}, "update", "patch")
	})
}

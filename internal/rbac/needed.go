package rbac

import (
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
)

// Permission is a verb on a resource.
type Permission = authorizationv1.ResourceAttributes

var verbsOf = map[plan.Action][]string{
	plan.Create:   {"create", "patch"},
	plan.Recreate: {"create", "patch", "delete"},
	plan.Run:      {"create", "patch", "delete"},
	plan.Delete:   {"delete"},

	plan.Update: {"patch"}, plan.Adopt: {"patch"}, plan.Register: {"patch"},
	plan.Patch: {"patch"}, plan.Scale: {"patch"}, plan.Leave: {"patch"},

	plan.Exempt: {"update"}, plan.Arm: {"update"}, plan.Lift: {"update"},
	plan.Remove: {"update"}, plan.Migrate: {"update"}, plan.Trust: {"update"},
}

// Needed returns what a plan's steps need besides escalate and bind.
// Each permission comes with the names of its objects, or "" where those are not known.
func Needed(p *plan.Plan, stateNamespace string) map[Permission][]string {
	needed := map[Permission][]string{}
	need := func(ref object.Ref, subresource string, verbs ...string) {
		resource, served := p.Scope.APIs.Preferred(ref.GroupKind())
		if !served {
			return
		}
		for _, verb := range verbs {
			permission := Permission{
				Verb: verb, Group: ref.Group, Resource: resource.Resource, Subresource: subresource, Namespace: ref.Namespace,
			}
			needed[permission] = append(needed[permission], ref.Name)
		}
	}
	for _, stage := range p.Stages {
		for _, step := range stage.Steps {
			// Waking a controller only saves time.
			if step.Revert == nil {
				need(step.Object, "", verbsOf[step.Action]...)
			}
		}
	}
	for _, step := range append(p.Steps(plan.Restart), p.When(plan.StaysSilent)...) {
		need(object.NewRef(object.Pod, step.Object.Namespace, ""), "", "delete")
	}
	for _, step := range p.Steps(plan.Migrate) {
		need(step.Object, "status", "patch")
		need(object.NewRef(step.Migration.Objects.GroupKind(), "", ""), "", "list", "patch")
	}
	if len(p.When(plan.NoStateNamespace)) > 0 {
		need(object.NewRef(object.Namespace, "", ""), "", "create")
	}
	need(object.NewRef(object.Lease, stateNamespace, ""), "", "get", "create", "update")
	need(object.NewRef(object.Secret, stateNamespace, ""), "", "create", "update")
	return needed
}

// LacksAllWrites reports whether a user who lacks these permissions may make none of a plan's writes.
func LacksAllWrites(p *plan.Plan, stateNamespace string, lacking []Permission) bool {
	for permission := range Needed(p, stateNamespace) {
		if !isRead(permission.Verb) && !slices.Contains(lacking, permission) {
			return false
		}
	}
	return true
}

func isRead(verb string) bool { return verb == "get" || verb == "list" }

// ToGrant returns the permission with which a user may write a role or a binding without holding
// what it grants, and the role in question. It is false for any other object.
func ToGrant(t *order.Target) (permission Permission, role object.Ref, grants bool) {
	role, verb := t.Ref, "escalate"
	if t.Ref.Is(object.RoleBinding, object.ClusterRoleBinding) {
		binding, _ := object.As[rbacv1.RoleBinding](t.Object.Object)
		role, verb = object.Ref{Group: rbacv1.GroupName, Kind: binding.RoleRef.Kind, Name: binding.RoleRef.Name}, "bind"
		if role.Is(object.Role) {
			role.Namespace = t.Ref.Namespace
		}
	}
	permission = Permission{
		Verb: verb, Group: rbacv1.GroupName, Resource: strings.ToLower(role.Kind) + "s",
		Namespace: t.Ref.Namespace, Name: role.Name,
	}
	return permission, role, role.Is(object.Role, object.ClusterRole)
}

package plan

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/staged-installer/installer/internal/object"
)

var configurationResources = []string{"mutatingwebhookconfigurations", "validatingwebhookconfigurations"}

// readOnlyRoles are those of Kubernetes' own roles that releases bind to, and that allow no write.
var readOnlyRoles = []string{"view", "system:auth-delegator", "extension-apiserver-authentication-reader"}

// accountMayWrite reports whether a workload's service account may be able to write one of the resources.
// It goes by the release's own roles. An account or a role from elsewhere may be able to do anything.
func accountMayWrite(a *Analysis, workload *object.Object, resources ...string) bool {
	account := object.NewRef(object.ServiceAccount, workload.GetNamespace(), object.ServiceAccountOf(workload))
	if a.shipped(account) == nil && account.Name != "default" {
		return true
	}
	return slices.ContainsFunc(a.Desired, func(d Desired) bool {
		if !d.Ref.Is(object.RoleBinding, object.ClusterRoleBinding) {
			return false
		}
		binding, _ := object.As[rbacv1.RoleBinding](d.Object.Object)
		role := a.shipped(roleOf(binding))
		if role == nil && slices.Contains(readOnlyRoles, binding.RoleRef.Name) {
			return false
		}
		return slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool {
			return subject.Kind == rbacv1.ServiceAccountKind && subject.Name == account.Name
		}) && grantsWrite(role, resources)
	})
}

// shipped returns an object or a hook of the release, or nil.
func (a *Analysis) shipped(ref object.Ref) *object.Object {
	if t := a.Target(ref); t != nil {
		return t.Object
	}
	if at := slices.IndexFunc(a.ShippedHooks, func(d Desired) bool { return d.Ref == ref }); at >= 0 {
		return a.ShippedHooks[at].Object
	}
	return nil
}

func roleOf(binding rbacv1.RoleBinding) object.Ref {
	if binding.RoleRef.Kind == object.Role.Kind {
		return object.NewRef(object.Role, binding.Namespace, binding.RoleRef.Name)
	}
	return object.NewRef(object.ClusterRole, "", binding.RoleRef.Name)
}

func grantsWrite(shipped *object.Object, resources []string) bool {
	if shipped == nil {
		return true
	}
	hasAny := func(granted []string, wanted ...string) bool {
		return slices.ContainsFunc(granted, func(item string) bool { return item == "*" || slices.Contains(wanted, item) })
	}
	role, _ := object.As[rbacv1.ClusterRole](shipped.Object)
	return role.AggregationRule != nil || slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
		return hasAny(rule.Resources, resources...) && hasAny(rule.Verbs, "create", "update", "patch")
	})
}

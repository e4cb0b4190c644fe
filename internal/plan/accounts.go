package plan

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/staged-installer/installer/internal/object"
)

var configurationResources = []string{"mutatingwebhookconfigurations", "validatingwebhookconfigurations"}

// accountMayWrite reports whether a workload's service account may be able to write one of the resources.
// It goes by the release's own roles. An account or a role from elsewhere may be able to do anything.
func accountMayWrite(a *Analysis, workload *Target, resources ...string) bool {
	account := object.NewRef(object.ServiceAccount, workload.Ref.Namespace, object.ServiceAccountOf(workload.Object))
	if a.Target(account) == nil && account.Name != "default" {
		return true
	}
	return slices.ContainsFunc(a.Targets, func(t *Target) bool {
		if !t.Ref.Is(object.RoleBinding, object.ClusterRoleBinding) {
			return false
		}
		binding, _ := object.As[rbacv1.RoleBinding](t.Object.Object)
		return slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool {
			return subject.Kind == rbacv1.ServiceAccountKind && subject.Name == account.Name
		}) && grantsWrite(a.Target(roleOf(binding)), resources)
	})
}

func roleOf(binding rbacv1.RoleBinding) object.Ref {
	if binding.RoleRef.Kind == object.Role.Kind {
		return object.NewRef(object.Role, binding.Namespace, binding.RoleRef.Name)
	}
	return object.NewRef(object.ClusterRole, "", binding.RoleRef.Name)
}

func grantsWrite(shipped *Target, resources []string) bool {
	if shipped == nil {
		return true
	}
	hasAny := func(granted []string, wanted ...string) bool {
		return slices.ContainsFunc(granted, func(item string) bool { return item == "*" || slices.Contains(wanted, item) })
	}
	role, _ := object.As[rbacv1.ClusterRole](shipped.Object.Object)
	return role.AggregationRule != nil || slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
		return hasAny(rule.Resources, resources...) && hasAny(rule.Verbs, "create", "update", "patch")
	})
}

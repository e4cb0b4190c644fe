package object

import (
	"cmp"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
)

// AccountOf returns the user name of a workload's pods.
func AccountOf(workload *Object) string {
	return serviceaccount.MakeUsername(workload.GetNamespace(), ServiceAccountOf(workload))
}

// RoleBoundTo returns the role that an object grants, if it is a binding that names the user.
func RoleBoundTo(user authenticationv1.UserInfo, ref Ref, o *Object) (role Ref, binds bool) {
	if !ref.Is(RoleBinding, ClusterRoleBinding) {
		return role, false
	}
	binding, _ := As[rbacv1.RoleBinding](o.Object)
	role = NewRef(ClusterRole, "", binding.RoleRef.Name)
	if binding.RoleRef.Kind == Role.Kind {
		role = NewRef(Role, binding.Namespace, binding.RoleRef.Name)
	}
	return role, slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool {
		subject.Namespace = cmp.Or(subject.Namespace, ref.Namespace)
		return isUser(subject, user)
	})
}

func isUser(subject rbacv1.Subject, user authenticationv1.UserInfo) bool {
	switch subject.Kind {
	case rbacv1.ServiceAccountKind:
		return serviceaccount.MatchesUsername(subject.Namespace, subject.Name, user.Username)
	case rbacv1.GroupKind:
		return slices.Contains(user.Groups, subject.Name)
	default:
		return subject.Name == user.Username
	}
}

// MayAllow reports whether a rule has one of the verbs for one of the resources, in any group and under any name.
func MayAllow(rule rbacv1.PolicyRule, resources []string, verbs ...string) bool {
	hasOneOf := func(granted, wanted []string) bool {
		return slices.ContainsFunc(granted, func(item string) bool { return item == "*" || slices.Contains(wanted, item) })
	}
	return hasOneOf(rule.Resources, resources) && hasOneOf(rule.Verbs, verbs)
}

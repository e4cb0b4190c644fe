package plan

import (
	"cmp"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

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
	user := authenticationv1.UserInfo{Username: accountOf(workload)}
	return slices.ContainsFunc(a.Desired, func(d Desired) bool {
		role, binds := roleBoundTo(user, d.Ref, d.Object)
		if shipped := a.shipped(role); binds && shipped != nil {
			return grantsWrite(shipped, resources)
		}
		return binds && !slices.Contains(readOnlyRoles, role.Name)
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
	role, _ := object.As[rbacv1.ClusterRole](shipped.Object)
	return role.AggregationRule != nil || slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
		return covers(rule.Resources, resources...) && covers(rule.Verbs, "create", "update", "patch")
	})
}

// covers reports whether one list of a rule has one of the wanted items.
func covers(granted []string, wanted ...string) bool {
	return slices.ContainsFunc(granted, func(item string) bool { return item == "*" || slices.Contains(wanted, item) })
}

func accountOf(workload *object.Object) string {
	return serviceaccount.MakeUsername(workload.GetNamespace(), object.ServiceAccountOf(workload))
}

// rulesOf returns what the roles and bindings among the objects grant to a workload.
func rulesOf(workload *object.Object, objects map[object.Ref]*object.Object) (rules []rbacv1.PolicyRule) {
	user := authenticationv1.UserInfo{Username: accountOf(workload)}
	for ref, o := range objects {
		role, binds := roleBoundTo(user, ref, o)
		if granted := objects[role]; binds && granted != nil {
			typed, _ := object.As[rbacv1.ClusterRole](granted.Object)
			rules = append(rules, typed.Rules...)
		}
	}
	return rules
}

// mayWrite reports whether rules allow changing a resource's finalizers. A right on all groups counts
// only with wildcards, since it says nothing about what a controller is for.
func mayWrite(rules []rbacv1.PolicyRule, resource Resource, wildcards bool) bool {
	return slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool {
		return (slices.Contains(rule.APIGroups, resource.Group) || (wildcards && slices.Contains(rule.APIGroups, "*"))) &&
			covers(rule.Resources, resource.Resource, resource.Resource+"/finalizers") && covers(rule.Verbs, "update", "patch")
	})
}

// roleBoundTo returns the role that an object grants, if it is a binding that names the user.
func roleBoundTo(user authenticationv1.UserInfo, ref object.Ref, o *object.Object) (role object.Ref, binds bool) {
	if !ref.Is(object.RoleBinding, object.ClusterRoleBinding) {
		return role, false
	}
	binding, _ := object.As[rbacv1.RoleBinding](o.Object)
	return roleOf(binding), slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool {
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

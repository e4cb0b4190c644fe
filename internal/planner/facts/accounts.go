package facts

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/object"
)

// readOnlyRoles are those of Kubernetes' own roles that releases bind to, and that allow no write.
var readOnlyRoles = []string{"view", "system:auth-delegator", "extension-apiserver-authentication-reader"}

// AccountMayWrite reports whether a workload's service account may be able to write one of the resources.
func (f *Facts) AccountMayWrite(workload *object.Object, resources ...string) bool {
	return f.accountMayHave(workload, func(rule rbacv1.PolicyRule) bool {
		return object.MayAllow(rule, resources, "create", "update", "patch")
	})
}

// AccountMayRegisterWebhooks reports whether a workload's service account may be able to make a configuration that the release does not ship.
func (f *Facts) AccountMayRegisterWebhooks(workload *object.Object) bool {
	return f.accountMayHave(workload, f.allowsRegistration)
}

// AccountIsMeantToRegisterWebhooks reports whether the release gives it that right by the resource's name, and not by a wildcard.
func (f *Facts) AccountIsMeantToRegisterWebhooks(workload *object.Object) bool {
	isMeant := func(rule rbacv1.PolicyRule) bool {
		return f.allowsRegistration(rule) && slices.ContainsFunc(configurationResources, func(name string) bool { return slices.Contains(rule.Resources, name) })
	}
	return slices.ContainsFunc(f.rolesOf(workload), func(ref object.Ref) bool {
		role := f.shippedRole(ref)
		return role != nil && slices.ContainsFunc(f.rulesOf(role), isMeant)
	})
}

func (f *Facts) allowsRegistration(rule rbacv1.PolicyRule) bool {
	isNotShipped := func(name string) bool {
		return f.Shipped(object.NewRef(object.ValidatingWebhooks, "", name)) == nil && f.Shipped(object.NewRef(object.MutatingWebhooks, "", name)) == nil
	}
	inGroup := slices.Contains(rule.APIGroups, admissionv1.GroupName) || slices.Contains(rule.APIGroups, rbacv1.APIGroupAll)
	return inGroup && object.MayAllow(rule, configurationResources, "create") &&
		(len(rule.ResourceNames) == 0 || slices.ContainsFunc(rule.ResourceNames, isNotShipped))
}

// accountMayHave goes by the release's own roles. An account or a role from elsewhere may have any rule.
func (f *Facts) accountMayHave(workload *object.Object, isWanted func(rbacv1.PolicyRule) bool) bool {
	account := object.NewRef(object.ServiceAccount, workload.GetNamespace(), object.ServiceAccountOf(workload))
	if f.Shipped(account) == nil && account.Name != "default" {
		return true
	}
	return slices.ContainsFunc(f.rolesOf(workload), func(ref object.Ref) bool {
		if role := f.shippedRole(ref); role != nil {
			return role.AggregationRule != nil || slices.ContainsFunc(role.Rules, isWanted)
		}
		return !slices.Contains(readOnlyRoles, ref.Name)
	})
}

// rolesOf returns the roles to which the release binds a workload's account.
func (f *Facts) rolesOf(workload *object.Object) (roles []object.Ref) {
	user := authenticationv1.UserInfo{Username: object.AccountOf(workload)}
	for _, d := range f.Desired {
		if role, binds := object.RoleBoundTo(user, d.Ref, d.Object); binds {
			roles = append(roles, role)
		}
	}
	return roles
}

// shippedRole returns a Role or ClusterRole of the release, or nil.
func (f *Facts) shippedRole(ref object.Ref) *rbacv1.ClusterRole {
	shipped := f.Shipped(ref)
	if shipped == nil {
		return nil
	}
	role, _ := object.As[rbacv1.ClusterRole](shipped.Object)
	return &role
}

// rulesOf adds to a role's rules those of the release's roles that it aggregates, as Kyverno's does.
func (f *Facts) rulesOf(role *rbacv1.ClusterRole) []rbacv1.PolicyRule {
	rules := slices.Clone(role.Rules)
	for _, terms := range ptr.Deref(role.AggregationRule, rbacv1.AggregationRule{}).ClusterRoleSelectors {
		selector, err := metav1.LabelSelectorAsSelector(&terms)
		for _, d := range f.Desired {
			if err == nil && d.Ref.Is(object.ClusterRole) && selector.Matches(labels.Set(d.Object.GetLabels())) {
				part, _ := object.As[rbacv1.ClusterRole](d.Object.Object)
				rules = append(rules, part.Rules...)
			}
		}
	}
	return rules
}

// AccountMayWriteWebhooks is AccountMayWrite for webhook configurations.
func (f *Facts) AccountMayWriteWebhooks(workload *object.Object) bool {
	return f.AccountMayWrite(workload, configurationResources...)
}

var configurationResources = []string{"mutatingwebhookconfigurations", "validatingwebhookconfigurations"}

// ownAccess returns the objects through which the installer's own user has its rights.
func ownAccess(snapshot Snapshot) map[object.Ref]bool {
	access, user := map[object.Ref]bool{}, ptr.Deref(snapshot.User, authenticationv1.UserInfo{})
	if namespace, name, err := serviceaccount.SplitUsername(user.Username); err == nil {
		access[object.NewRef(object.ServiceAccount, namespace, name)] = true
	}
	for ref, live := range snapshot.Live {
		if user.Username == "" && (ref.Group == object.Role.Group || ref.Is(object.ServiceAccount)) {
			access[ref] = true // Any of these could be the installer's.
		}
		if role, binds := object.RoleBoundTo(user, ref, live); binds {
			access[ref], access[role] = true, true
		}
	}
	return access
}

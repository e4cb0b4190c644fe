package facts

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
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
	isNotShipped := func(name string) bool {
		return f.Shipped(object.NewRef(object.ValidatingWebhooks, "", name)) == nil && f.Shipped(object.NewRef(object.MutatingWebhooks, "", name)) == nil
	}
	return f.accountMayHave(workload, func(rule rbacv1.PolicyRule) bool {
		inGroup := slices.Contains(rule.APIGroups, admissionv1.GroupName) || slices.Contains(rule.APIGroups, rbacv1.APIGroupAll)
		return inGroup && object.MayAllow(rule, configurationResources, "create") &&
			(len(rule.ResourceNames) == 0 || slices.ContainsFunc(rule.ResourceNames, isNotShipped))
	})
}

// accountMayHave goes by the release's own roles. An account or a role from elsewhere may have any rule.
func (f *Facts) accountMayHave(workload *object.Object, isWanted func(rbacv1.PolicyRule) bool) bool {
	account := object.NewRef(object.ServiceAccount, workload.GetNamespace(), object.ServiceAccountOf(workload))
	if f.Shipped(account) == nil && account.Name != "default" {
		return true
	}
	user := authenticationv1.UserInfo{Username: object.AccountOf(workload)}
	return slices.ContainsFunc(f.Desired, func(d Desired) bool {
		role, binds := object.RoleBoundTo(user, d.Ref, d.Object)
		if shipped := f.Shipped(role); binds && shipped != nil {
			typed, _ := object.As[rbacv1.ClusterRole](shipped.Object)
			return typed.AggregationRule != nil || slices.ContainsFunc(typed.Rules, isWanted)
		}
		return binds && !slices.Contains(readOnlyRoles, role.Name)
	})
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

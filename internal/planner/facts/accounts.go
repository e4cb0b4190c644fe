package facts

import (
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/object"
)

// readOnlyRoles are those of Kubernetes' own roles that releases bind to, and that allow no write.
var readOnlyRoles = []string{"view", "system:auth-delegator", "extension-apiserver-authentication-reader"}

// AccountMayWrite reports whether a workload's service account may be able to write one of the resources.
// It goes by the release's own roles. An account or a role from elsewhere may be able to do anything.
func (f *Facts) AccountMayWrite(workload *object.Object, resources ...string) bool {
	account := object.NewRef(object.ServiceAccount, workload.GetNamespace(), object.ServiceAccountOf(workload))
	if f.Shipped(account) == nil && account.Name != "default" {
		return true
	}
	user := authenticationv1.UserInfo{Username: object.AccountOf(workload)}
	return slices.ContainsFunc(f.Desired, func(d Desired) bool {
		role, binds := object.RoleBoundTo(user, d.Ref, d.Object)
		if shipped := f.Shipped(role); binds && shipped != nil {
			return grantsWrite(shipped, resources)
		}
		return binds && !slices.Contains(readOnlyRoles, role.Name)
	})
}

// AccountMayWriteWebhooks is AccountMayWrite for webhook configurations.
func (f *Facts) AccountMayWriteWebhooks(workload *object.Object) bool {
	return f.AccountMayWrite(workload, configurationResources...)
}

var configurationResources = []string{"mutatingwebhookconfigurations", "validatingwebhookconfigurations"}

func grantsWrite(shipped *object.Object, resources []string) bool {
	role, _ := object.As[rbacv1.ClusterRole](shipped.Object)
	return role.AggregationRule != nil || slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
		return object.MayAllow(rule, resources, "create", "update", "patch")
	})
}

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

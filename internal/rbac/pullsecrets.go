package rbac

import "github.com/staged-installer/installer/internal/object"

// AddPullSecrets allows reading the Secrets with which sources log in.
func (n *Needs) AddPullSecrets(secrets []object.Ref) {
	for _, secret := range secrets {
		n.allow(secret.Namespace, "secrets", "get", secret.Name)
	}
}

package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/staged-installer/installer/internal/object"
)

// tearsDown reports whether the pass starts by deleting the release's objects.
func (p *Plan) tearsDown() bool {
	if p.Options.Strategy != Replacing || p.History.TornDown == p.Digest {
		return false
	}
	// With another revision torn down, whatever runs now is that revision's.
	return p.Options.Force || p.History.Installed != p.Digest || p.History.TornDown != ""
}

// TearingDown is the value of History.TornDown while a teardown has begun and not finished.
const TearingDown = "begun"

func (p *Plan) planReplace() {
	if !p.tearsDown() {
		return
	}
	access := p.ownAccess()
	for _, t := range p.Targets {
		if t.Live != nil && t.Owner == "" && t.Action != Postpone && !access[t.Ref] && p.replaceable(t) {
			p.add(Teardown, Step{Action: Delete, Object: t.Ref, Live: t.Live, Target: t, Reason: "replaced"})
			p.recreate(t, Create, "replaced")
		}
	}
	p.Replaces = len(p.Steps[Teardown]) > 0 || p.History.TornDown == TearingDown
	if !p.Replaces {
		return
	}
	// A killed run may have deleted a workload whose pods are still stopping.
	workloads := map[object.Ref]*object.Object{}
	for ref, previous := range p.History.Previous {
		if p.Snapshot.Live[ref] == nil {
			workloads[ref] = previous
		}
	}
	for _, t := range p.Targets {
		if t.Live == nil {
			workloads[t.Ref] = t.Object
		}
	}
	for _, step := range p.Steps[Teardown] {
		workloads[step.Object] = step.Live
	}
	for _, ref := range object.SortedRefs(workloads) {
		if ref.IsWorkload() {
			p.drain(workloads[ref])
		}
	}
}

func (p *Plan) replaceable(t *Target) bool {
	ref := t.Ref
	switch {
	case !ref.IsBuiltIn(), ref.Group == object.ValidatingWebhooks.Group, ref.Is(object.APIService, object.Job):
		return false // Custom resources are user data, admission stays in force, and Jobs have their own rule.
	case ref.Is(object.Service):
		return object.String(t.Live.Object, "spec", "type") != "LoadBalancer" && p.whyKept(t.Live) == ""
	case ref.Is(object.Secret) && isFilledIn(t), ref.Is(object.ServiceAccount) && p.hasTokenSecret(ref):
		return false
	}
	return p.whyKept(t.Live) == ""
}

// hasTokenSecret reports whether the release has a Secret that Kubernetes would delete with the account.
func (p *Plan) hasTokenSecret(account object.Ref) bool {
	return slices.ContainsFunc(p.Targets, func(t *Target) bool {
		return t.Ref.Is(object.Secret) && t.Ref.Namespace == account.Namespace && t.Object.GetAnnotations()[corev1.ServiceAccountNameKey] == account.Name
	})
}

// isFilledIn reports whether a Secret holds values that the release does not ship.
func isFilledIn(t *Target) bool {
	for key, value := range object.StringMap(t.Live.Object, "data") {
		if value != "" && object.String(t.Object.Object, "data", key) == "" {
			return true
		}
	}
	return false
}

// ownAccess returns the objects through which the installer's own user has its rights.
func (p *Plan) ownAccess() map[object.Ref]bool {
	access := map[object.Ref]bool{}
	if namespace, name, err := serviceaccount.SplitUsername(p.Snapshot.User.Username); err == nil {
		access[object.NewRef(object.ServiceAccount, namespace, name)] = true
	}
	for ref, live := range p.Snapshot.Live {
		if p.Snapshot.User.Username == "" && (ref.Group == object.Role.Group || ref.Is(object.ServiceAccount)) {
			access[ref] = true // Any of these could be the installer's.
		}
		if !ref.Is(object.RoleBinding, object.ClusterRoleBinding) {
			continue
		}
		binding, _ := object.As[rbacv1.RoleBinding](live.Object)
		if !slices.ContainsFunc(binding.Subjects, p.isOwnUser) {
			continue
		}
		role := object.NewRef(object.ClusterRole, "", binding.RoleRef.Name)
		if binding.RoleRef.Kind == object.Role.Kind {
			role = object.NewRef(object.Role, ref.Namespace, binding.RoleRef.Name)
		}
		access[ref], access[role] = true, true
	}
	return access
}

func (p *Plan) isOwnUser(subject rbacv1.Subject) bool {
	switch user := p.Snapshot.User; subject.Kind {
	case rbacv1.ServiceAccountKind:
		return serviceaccount.MatchesUsername(subject.Namespace, subject.Name, user.Username)
	case rbacv1.GroupKind:
		return slices.Contains(user.Groups, subject.Name)
	default:
		return subject.Name == user.Username
	}
}

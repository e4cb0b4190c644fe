package gather

import (
	"cmp"
	"context"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// operator finds the program behind the owners of objects to be adopted. It is whatever a role lets write their API group by name.
func (r Reader) operator(ctx context.Context, input facts.Input) (operator facts.Operator, err error) {
	owned := input.OwnedByOperator()
	if len(owned) == 0 {
		return operator, nil
	}
	accounts, err := r.accountsThatWrite(ctx, input.Snapshot.APIs, input.OperatorGroups(owned))
	if err == nil {
		operator.Running, err = r.runningAs(ctx, accounts)
	}
	if cluster.LacksRight(err) {
		return facts.Operator{Doubt: err.Error()}, nil
	} else if err != nil {
		return operator, err
	}
	// What the release itself ships or the operator has made may have such a role too.
	if operator.Others, err = r.alsoOwned(ctx, input, owned); err != nil {
		return operator, err
	}
	operands := slices.Concat(owned, operator.Others)
	operator.Running = slices.DeleteFunc(operator.Running, func(ref object.Ref) bool {
		return slices.ContainsFunc(operands, func(o *object.Object) bool { return object.RefOf(o) == ref })
	})
	return operator, nil
}

func (r Reader) accountsThatWrite(ctx context.Context, apis object.APIs, groups []string) (accounts []object.Ref, err error) {
	var all []*object.Object
	for _, kind := range []schema.GroupKind{object.Role, object.ClusterRole, object.RoleBinding, object.ClusterRoleBinding} {
		resource, _ := apis.Preferred(kind)
		listed, err := r.Client.List(ctx, resource, "", "")
		if err != nil {
			return nil, err
		}
		all = append(all, listed...)
	}
	writes := map[object.Ref]bool{}
	for _, o := range all {
		// Aggregated roles such as edit are for people, and for programs that are not the operator.
		if role, _ := object.As[rbacv1.ClusterRole](o.Object); role.AggregationRule == nil {
			writes[object.RefOf(o)] = slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
				return object.MayAllow(rule, rule.Resources, "update", "patch") &&
					slices.ContainsFunc(rule.APIGroups, func(group string) bool { return slices.Contains(groups, group) })
			})
		}
	}
	for _, o := range all {
		binding, _ := object.As[rbacv1.RoleBinding](o.Object)
		role, _ := object.RoleBoundTo(authenticationv1.UserInfo{}, object.RefOf(o), o)
		for _, subject := range binding.Subjects {
			if writes[role] && subject.Kind == rbacv1.ServiceAccountKind {
				accounts = append(accounts, object.NewRef(object.ServiceAccount, cmp.Or(subject.Namespace, binding.Namespace), subject.Name))
			}
		}
	}
	return object.Unique(accounts), nil
}

// runningAs returns the workloads, or bare pods, that have a pod with one of the accounts.
func (r Reader) runningAs(ctx context.Context, accounts []object.Ref) (running []object.Ref, err error) {
	for _, account := range accounts {
		pods, err := r.Client.Pods(ctx, account.Namespace, "")
		if err != nil {
			return nil, err
		}
		for _, pod := range pods {
			if cmp.Or(pod.Spec.ServiceAccountName, "default") == account.Name && !health.PodEnded(&pod) {
				running = append(running, object.WorkloadOf(&pod))
			}
		}
	}
	return object.Unique(running), nil
}

// alsoOwned returns the other objects of built-in kinds that have one of the same owners.
func (r Reader) alsoOwned(ctx context.Context, input facts.Input, owned []*object.Object) ([]*object.Object, error) {
	owners := map[types.UID]bool{}
	for _, live := range owned {
		for _, reference := range input.OperatorsOf(live) {
			owners[reference.UID] = true
		}
	}
	search := cluster.Search{Matches: func(o *metav1.PartialObjectMetadata) bool {
		return slices.ContainsFunc(o.OwnerReferences, func(reference metav1.OwnerReference) bool { return owners[reference.UID] })
	}}
	for kind := range input.Snapshot.APIs.Kinds {
		if resource, _ := input.Snapshot.APIs.Preferred(kind); object.NewRef(kind, "", "").IsBuiltIn() && kind.Kind != "Event" {
			search.Resources = append(search.Resources, resource)
		}
	}
	found, _, err := r.Client.Search(ctx, search)
	slices.SortFunc(found, func(a, b *object.Object) int { return object.RefOf(a).Compare(object.RefOf(b)) })
	return slices.DeleteFunc(found, func(o *object.Object) bool {
		return slices.ContainsFunc(owned, func(adopted *object.Object) bool { return adopted.GetUID() == o.GetUID() }) ||
			slices.ContainsFunc(input.Desired, func(d facts.Desired) bool { return d.Ref == object.RefOf(o) })
	}), err
}

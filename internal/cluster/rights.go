package cluster

import (
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// Lacking returns the rights that a plan needs and the user is known to lack. A question that
// gets no answer, as when a silent webhook covers it, refuses nothing: the write itself will tell.
func (c *Client) Lacking(ctx context.Context, p *plan.Plan) []plan.Right {
	if !c.denies(ctx, plan.Right{Verb: "*", Group: "*", Resource: "*"}) {
		return nil
	}
	names := p.Rights()
	rights, steps := slices.Collect(maps.Keys(names)), p.AllSteps(plan.Create, plan.Update, plan.Adopt, plan.Recreate)
	lacking := make([]plan.Right, len(rights)+len(steps))
	var group errgroup.Group
	group.SetLimit(Parallelism)
	for i := range lacking {
		group.Go(func() error {
			if i >= len(rights) {
				lacking[i] = c.lacksToGrant(ctx, p, steps[i-len(rights)].Target)
			} else if c.denies(ctx, rights[i]) && c.deniesByName(ctx, rights[i], names[rights[i]]) {
				lacking[i] = rights[i]
			}
			return nil
		})
	}
	_ = group.Wait()
	return slices.DeleteFunc(lacking, func(right plan.Right) bool { return right.Verb == "" })
}

func (c *Client) denies(ctx context.Context, right plan.Right) bool {
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &right}}
	review, err := c.Typed.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
	return err == nil && !review.Status.Allowed
}

// deniesByName is false if a role grants the right for just the objects that the plan names.
func (c *Client) deniesByName(ctx context.Context, right plan.Right, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		right.Name = name
		return name == "" || c.denies(ctx, right)
	})
}

// lacksToGrant returns escalate or bind if a role or binding needs it: that is, if the user lacks what it grants.
func (c *Client) lacksToGrant(ctx context.Context, p *plan.Plan, t *plan.Target) plan.Right {
	role, right := t.Object, plan.Right{Verb: "escalate", Group: rbacv1.GroupName, Resource: t.Resource.Resource, Namespace: t.Ref.Namespace, Name: t.Ref.Name}
	if t.Ref.Is(object.RoleBinding, object.ClusterRoleBinding) {
		ref := object.Ref{Group: rbacv1.GroupName, Kind: object.String(role.Object, "roleRef", "kind"), Name: object.String(role.Object, "roleRef", "name")}
		if ref.Is(object.Role) {
			ref.Namespace = t.Ref.Namespace
		}
		right.Verb, right.Resource, right.Name = "bind", strings.ToLower(ref.Kind)+"s", ref.Name
		if !c.denies(ctx, right) {
			return plan.Right{}
		}
		if shipped := p.Target(ref); shipped != nil {
			role = shipped.Object
		} else if resource, served := p.APIs.Preferred(ref.GroupKind()); served {
			role, _ = c.Get(ctx, resource, ref)
		}
	} else if !t.Ref.Is(object.Role, object.ClusterRole) || !c.denies(ctx, right) {
		return plan.Right{}
	}
	// An aggregation rule can gather any right, so only those who hold all may write one.
	aggregates := t.Ref.Is(object.ClusterRole) && object.Value(t.Object.Object, "aggregationRule") != nil
	if role == nil || (!aggregates && c.holds(ctx, role, t.Ref.Namespace)) {
		return plan.Right{}
	}
	return right
}

func (c *Client) holds(ctx context.Context, role *object.Object, namespace string) bool {
	if namespace == "" {
		namespace = "staged-installer-none" // No Role adds to the cluster-wide rights there.
	}
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace}}
	review, err := c.Typed.AuthorizationV1().SelfSubjectRulesReviews().Create(ctx, review, metav1.CreateOptions{})
	if err != nil {
		return true
	}
	var held []rbacv1.PolicyRule
	for _, rule := range review.Status.ResourceRules {
		held = append(held, rbacv1.PolicyRule{Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames})
	}
	for _, rule := range review.Status.NonResourceRules {
		held = append(held, rbacv1.PolicyRule{Verbs: rule.Verbs, NonResourceURLs: rule.NonResourceURLs})
	}
	granted, _ := object.As[rbacv1.ClusterRole](role.Object)
	covered, _ := validation.Covers(held, granted.Rules)
	return covered
}

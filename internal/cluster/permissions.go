package cluster

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/rbac"
)

// Lacking returns the permissions that a plan needs and the user is known to lack. A question that
// gets no answer, as when a silent webhook covers it, refuses nothing: the write itself will tell.
func (c *Client) Lacking(ctx context.Context, p *plan.Plan, a *planner.Analysis) []rbac.Permission {
	if !c.denies(ctx, rbac.Permission{Verb: "*", Group: "*", Resource: "*"}) {
		return nil
	}
	var mu sync.Mutex
	var lacking []rbac.Permission
	var group errgroup.Group
	group.SetLimit(Parallelism)
	ask := func(permission rbac.Permission, lacks func() bool) {
		group.Go(func() error {
			if c.denies(ctx, permission) && lacks() {
				mu.Lock()
				defer mu.Unlock()
				lacking = append(lacking, permission)
			}
			return nil
		})
	}
	for permission, names := range rbac.Needed(p, a.StateNamespace) {
		ask(permission, func() bool { return c.deniesByName(ctx, permission, names) })
	}
	for _, t := range slices.Concat(a.Targets, a.HookTargets()) {
		if permission, role, grants := rbac.ToGrant(t); grants && t.Action.Writes() {
			ask(permission, func() bool { return c.cannotGrant(ctx, a, t, role) })
		}
	}
	_ = group.Wait()
	return lacking
}

func (c *Client) denies(ctx context.Context, permission rbac.Permission) bool {
	review := &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &permission},
	}
	review, err := c.Typed.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
	return err == nil && !review.Status.Allowed
}

// deniesByName is false if a role grants the permission for just the objects that the plan names.
func (c *Client) deniesByName(ctx context.Context, permission rbac.Permission, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		permission.Name = name
		return name == "" || c.denies(ctx, permission)
	})
}

// cannotGrant reports whether the user lacks some of what a role or a binding grants.
func (c *Client) cannotGrant(ctx context.Context, a *planner.Analysis, t *order.Target, ref object.Ref) bool {
	// An aggregation rule can gather any right, so only those who hold all may write one.
	if t.Ref.Is(object.ClusterRole) && object.Value(t.Object.Object, "aggregationRule") != nil {
		return true
	}
	var role *object.Object
	if at := slices.IndexFunc(a.Desired, func(d facts.Desired) bool { return d.Ref == ref }); at >= 0 {
		role = a.Desired[at].Object
	} else if resource, served := a.APIs.Preferred(ref.GroupKind()); served {
		role, _ = c.Get(ctx, resource, ref)
	}
	return role != nil && !c.holds(ctx, role, t.Ref.Namespace)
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
		held = append(held, rbacv1.PolicyRule{Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources,
			ResourceNames: rule.ResourceNames})
	}
	for _, rule := range review.Status.NonResourceRules {
		held = append(held, rbacv1.PolicyRule{Verbs: rule.Verbs, NonResourceURLs: rule.NonResourceURLs})
	}
	granted, _ := object.As[rbacv1.ClusterRole](role.Object)
	covered, _ := validation.Covers(held, granted.Rules)
	return covered
}

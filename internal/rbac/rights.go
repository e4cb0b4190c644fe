package rbac

import (
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/order"
)

// NewRights says in words what the write of a role or a binding grants that the live one does not.
func NewRights(t *order.Target) []string {
	if !t.Action.Writes() {
		return nil
	}
	var live map[string]any
	if t.Live != nil {
		live = t.Live.Object
	}
	switch {
	case t.Ref.Is(object.Role, object.ClusterRole):
		before, _ := object.As[rbacv1.ClusterRole](live)
		after, _ := object.As[rbacv1.ClusterRole](t.Object.Object)
		return newRules(before, after)
	case t.Ref.Is(object.RoleBinding, object.ClusterRoleBinding):
		before, _ := object.As[rbacv1.RoleBinding](live)
		after, _ := object.As[rbacv1.RoleBinding](t.Object.Object)
		return newSubjects(before, after)
	}
	return nil
}

func newRules(before, after rbacv1.ClusterRole) (rights []string) {
	_, uncovered := validation.Covers(before.Rules, after.Rules)
	verbs := map[string][]string{}
	for _, rule := range uncovered {
		// Each has been broken down to one verb on one thing.
		resource := schema.GroupResource{Group: strings.Join(rule.APIGroups, ""), Resource: strings.Join(rule.Resources, "")}
		what := strings.TrimSpace(resource.String() + strings.Join(rule.NonResourceURLs, "") + " " + strings.Join(rule.ResourceNames, ""))
		verbs[what] = append(verbs[what], rule.Verbs...)
	}
	things := map[string][]string{}
	for _, what := range slices.Sorted(maps.Keys(verbs)) {
		slices.Sort(verbs[what])
		key := strings.Join(slices.Compact(verbs[what]), ", ")
		things[key] = append(things[key], what)
	}
	for _, key := range slices.Sorted(maps.Keys(things)) {
		rights = append(rights, key+" on "+strings.Join(things[key], ", "))
	}
	if after.AggregationRule != nil && after.AggregationRule.String() != before.AggregationRule.String() {
		rights = append(rights, "whatever its aggregationRule gathers")
	}
	for _, label := range slices.Sorted(maps.Keys(after.Labels)) {
		if _, role, aggregates := strings.Cut(label, "/aggregate-to-"); aggregates && after.Labels[label] != before.Labels[label] {
			rights = append(rights, "all this also for the role "+role)
		}
	}
	return rights
}

func newSubjects(before, after rbacv1.RoleBinding) (rights []string) {
	sameRole := before.RoleRef.Kind == after.RoleRef.Kind && before.RoleRef.Name == after.RoleRef.Name
	for _, subject := range after.Subjects {
		had := func(old rbacv1.Subject) bool {
			return old.Kind == subject.Kind && old.Namespace == subject.Namespace && old.Name == subject.Name
		}
		if !sameRole || !slices.ContainsFunc(before.Subjects, had) {
			who := object.Ref{Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name}
			rights = append(rights, after.RoleRef.Kind+"/"+after.RoleRef.Name+" for "+who.String())
		}
	}
	return rights
}

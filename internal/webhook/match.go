package webhook

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	"k8s.io/utils/ptr"
)

// Operation is what a request does to an object.
type Operation = admission.Operation

// The operations that the installer makes.
const (
	Create = admission.Create
	Update = admission.Update
	Delete = admission.Delete
)

// Request is as much of a write as decides which webhooks it calls.
type Request struct {
	Operation Operation
	Resource  schema.GroupVersionResource
	// Subresource is "" for a write to the object itself.
	Subresource string
	// Namespace is "" for a cluster-scoped object.
	Namespace       string
	NamespaceLabels labels.Set
	// Labels holds the labels of the object before and after the write; either may select it.
	Labels []labels.Set
}

// Guards reports whether the webhook's rules and selectors cover the request. Match conditions are left out.
func (w Webhook) Guards(request Request) bool {
	// The API server shields its admission settings, so that a broken webhook can always be mended.
	if w.Disabled() || request.Resource.Group == admissionv1.GroupName {
		return false
	}
	return w.selectorsCover(request) && w.HasRuleFor(request)
}

// SinglesOut reports whether the webhook has selectors, and they cover the request.
func (w Webhook) SinglesOut(request Request) bool {
	takesAll := selects(w.Spec.ObjectSelector, nil) && selects(w.Spec.NamespaceSelector, nil)
	return !takesAll && w.selectorsCover(request)
}

func (w Webhook) selectorsCover(request Request) bool {
	selected := slices.ContainsFunc(request.Labels, func(set labels.Set) bool { return selects(w.Spec.ObjectSelector, set) })
	return selected && w.coversNamespace(request)
}

// HasRuleFor reports whether a rule covers the request, whatever the selectors say.
func (w Webhook) HasRuleFor(request Request) bool {
	attributes := admission.NewAttributesRecord(nil, nil, schema.GroupVersionKind{}, request.Namespace, "",
		request.Resource, request.Subresource, request.Operation, nil, false, nil)
	return slices.ContainsFunc(w.Spec.Rules, func(rule admissionv1.RuleWithOperations) bool {
		if ptr.Deref(w.Spec.MatchPolicy, admissionv1.Equivalent) == admissionv1.Equivalent {
			rule.APIVersions = []string{"*"}
		}
		return (&rules.Matcher{Rule: rule, Attr: attributes}).Matches()
	})
}

// GuardsDeletes reports whether any rule covers DELETE.
func (w Webhook) GuardsDeletes() bool {
	return slices.ContainsFunc(w.Spec.Rules, func(rule admissionv1.RuleWithOperations) bool {
		return slices.Contains(rule.Operations, admissionv1.Delete) ||
			slices.Contains(rule.Operations, admissionv1.OperationAll)
	})
}

// Exactly returns the webhook as if it covered only the API versions that its rules name.
func (w Webhook) Exactly() Webhook {
	w.Spec.MatchPolicy = new(admissionv1.Exact)
	return w
}

func (w Webhook) coversNamespace(request Request) bool {
	if request.Resource.GroupResource() == (schema.GroupResource{Resource: "namespaces"}) {
		return selects(w.Spec.NamespaceSelector, request.Labels[0])
	}
	return request.Namespace == "" || selects(w.Spec.NamespaceSelector, request.NamespaceLabels)
}

// SelectedLabels returns labels that the webhook's object selector asks for.
func (w Webhook) SelectedLabels() labels.Set {
	selector := ptr.Deref(w.Spec.ObjectSelector, metav1.LabelSelector{})
	set := labels.Merge(selector.MatchLabels, nil)
	for _, requirement := range selector.MatchExpressions {
		switch {
		case set.Has(requirement.Key):
		case requirement.Operator == metav1.LabelSelectorOpIn && len(requirement.Values) > 0:
			set[requirement.Key] = requirement.Values[0]
		case requirement.Operator == metav1.LabelSelectorOpExists:
			set[requirement.Key] = "probe"
		}
	}
	return set
}

// LacksSelectors names the selectors in which the webhook lacks a term that asked has.
func (w Webhook) LacksSelectors(asked Webhook) (fields []string) {
	if !hasTerms(w.Spec.NamespaceSelector, asked.Spec.NamespaceSelector) {
		fields = append(fields, "webhooks["+w.Name+"].namespaceSelector")
	}
	if !hasTerms(w.Spec.ObjectSelector, asked.Spec.ObjectSelector) {
		fields = append(fields, "webhooks["+w.Name+"].objectSelector")
	}
	return fields
}

// LacksRules reports whether asked names a resource and an operation that none of the webhook's rules has.
// Groups and versions are left out, since a controller may narrow those to the ones that exist.
func (w Webhook) LacksRules(asked Webhook) bool {
	for _, rule := range asked.Spec.Rules {
		for _, resource := range rule.Resources {
			for _, operation := range rule.Operations {
				if !slices.ContainsFunc(w.Spec.Rules, func(held admissionv1.RuleWithOperations) bool {
					return covers(held.Resources, resource) && covers(held.Operations, operation)
				}) {
					return true
				}
			}
		}
	}
	return false
}

func covers[T ~string](held []T, item T) bool {
	return slices.ContainsFunc(held, func(other T) bool { return other == item || other == item+"/*" || other == "*" })
}

func hasTerms(selector, asked *metav1.LabelSelector) bool {
	termsOf := func(selector *metav1.LabelSelector) labels.Requirements {
		compiled, err := metav1.LabelSelectorAsSelector(selector)
		if err != nil {
			return nil
		}
		terms, _ := compiled.Requirements()
		return terms
	}
	held := termsOf(selector)
	return !slices.ContainsFunc(termsOf(asked), func(term labels.Requirement) bool {
		return !slices.ContainsFunc(held, func(other labels.Requirement) bool { return other.String() == term.String() })
	})
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	if selector == nil {
		return true
	}
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && compiled.Matches(set)
}

package order

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
	"github.com/staged-installer/installer/internal/webhook"
)

// isPolicy reports whether an object makes the API server refuse or change other writes, without a webhook.
func isPolicy(ref object.Ref) bool {
	return ref.Is(object.Quota, object.LimitRange) ||
		(ref.Group == object.ValidatingWebhooks.Group && !ref.IsWebhookConfiguration())
}

// policiesFirst moves the release's policies and quotas, and the objects that its policies take parameters from,
// ahead of the writes that they may refuse.
func policiesFirst(d *decide.Decisions, before places, dropped []Dropped) (places, []Dropped) {
	parameters, first := parametersOf(d), plan.Config
	if policyCoversCRDsStage(d, before) {
		first = plan.CRDs
	}
	after := places{}
	for _, t := range d.Targets {
		place := before[t.Ref]
		place.Policy = isPolicy(t.Ref) || slices.ContainsFunc(parameters, func(p parameter) bool { return p.selects(t) })
		switch {
		case !place.Policy || !t.Writes():
		case t.OwnKind && place.Stage == plan.Resources:
			place.Stage, place.Early = plan.Config, true
		case place.Stage == plan.Config && t.Live != nil:
			place.Stage = first
		}
		after[t.Ref] = place
	}
	dropped = slices.Clone(dropped)
	for n := range dropped {
		if deletesPolicy(dropped[n].Dropped) {
			dropped[n].Stage = first
		}
	}
	return after, dropped
}

func deletesPolicy(dropped decide.Dropped) bool {
	return isPolicy(dropped.Ref) && dropped.Action == plan.Delete
}

func changesPolicies(d *decide.Decisions, placed places) bool {
	return slices.ContainsFunc(d.Prune.Dropped, deletesPolicy) ||
		slices.ContainsFunc(d.Targets, func(t *decide.Target) bool { return placed[t.Ref].Policy && t.Writes() })
}

// parameter says which objects a binding gives to its policy.
type parameter struct {
	admissionv1.ParamRef
	// kind is "" for a policy from elsewhere.
	kind string
}

func parametersOf(d *decide.Decisions) (parameters []parameter) {
	for _, t := range d.Targets {
		if !isPolicy(t.Ref) {
			continue
		}
		binding, _ := object.As[admissionv1.ValidatingAdmissionPolicyBinding](t.Object.Object)
		if binding.Spec.ParamRef == nil {
			continue
		}
		p := parameter{ParamRef: *binding.Spec.ParamRef}
		for _, policy := range d.Targets {
			if isPolicy(policy.Ref) && policy.Ref.Kind+"Binding" == t.Ref.Kind && policy.Ref.Name == binding.Spec.PolicyName {
				p.kind = object.String(policy.Object.Object, "spec", "paramKind", "kind")
			}
		}
		parameters = append(parameters, p)
	}
	return parameters
}

func (p parameter) selects(t *decide.Target) bool {
	selector, err := metav1.LabelSelectorAsSelector(p.Selector)
	named := p.Name == t.Ref.Name || (err == nil && selector.Matches(labels.Set(t.Object.GetLabels())))
	return named && (p.Namespace == "" || p.Namespace == t.Ref.Namespace) && (p.kind == "" || p.kind == t.Ref.Kind)
}

// policyCoversCRDsStage reports whether a live policy of the release has a rule for a Namespace or a CRD that the run writes.
func policyCoversCRDsStage(d *decide.Decisions, placed places) bool {
	var rules webhook.Webhook
	for ref, live := range d.Snapshot.Live {
		if !isPolicy(ref) || live == nil {
			continue
		}
		constraints, _ := object.As[admissionv1.MatchResources](object.Map(live.Object, "spec", "matchConstraints"))
		for _, rule := range constraints.ResourceRules {
			rules.Spec.Rules = append(rules.Spec.Rules, rule.RuleWithOperations)
		}
	}
	return slices.ContainsFunc(d.Targets, func(t *decide.Target) bool {
		return placed[t.Ref].Stage == plan.CRDs && t.Writes() && rules.HasRuleFor(d.RequestOf(t))
	})
}

// changesQuota reports whether the run changes what a quota allows in a namespace.
func changesQuota(d *decide.Decisions, namespace string) bool {
	isQuota := func(ref object.Ref) bool { return ref.Is(object.Quota) && ref.Namespace == namespace }
	return slices.ContainsFunc(d.Prune.Dropped, func(dropped decide.Dropped) bool { return isQuota(dropped.Ref) && dropped.Action == plan.Delete }) ||
		slices.ContainsFunc(d.Targets, func(t *decide.Target) bool {
			return isQuota(t.Ref) && t.Changes("spec")
		})
}

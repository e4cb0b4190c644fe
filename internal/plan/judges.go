package plan

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// isPolicy reports whether an object makes the API server refuse or change other writes, without a webhook.
func isPolicy(ref object.Ref) bool {
	return ref.Is(object.Quota, object.LimitRange) ||
		(ref.Group == object.ValidatingWebhooks.Group && !ref.IsWebhookConfiguration())
}

// findJudges marks the release's policies and quotas, and the objects that its policies take parameters from.
func findJudges(a *Analysis) {
	parameters, stage := parametersOf(a), Config
	if judgesCRDsStage(a) {
		stage = CRDs
	}
	for _, t := range a.Targets {
		t.judges = isPolicy(t.Ref) || slices.ContainsFunc(parameters, func(p parameter) bool { return p.selects(t) })
		if !t.judges || !t.writes() {
			continue
		}
		a.changesJudges = true
		if t.OwnKind && t.Stage == Resources {
			t.Stage, t.advanced = Config, true
		} else if t.Stage == Config && t.Live != nil {
			t.Stage = stage
		}
	}
	for i := range a.Dropped {
		if dropped := &a.Dropped[i]; isPolicy(dropped.Ref) && dropped.Action == Delete {
			dropped.Stage, a.changesJudges = stage, true
		}
	}
}

// parameter says which objects a binding gives to its policy.
type parameter struct {
	admissionv1.ParamRef
	// kind is "" for a policy from elsewhere.
	kind string
}

func parametersOf(a *Analysis) (parameters []parameter) {
	for _, t := range a.Targets {
		if !isPolicy(t.Ref) {
			continue
		}
		binding, _ := object.As[admissionv1.ValidatingAdmissionPolicyBinding](t.Object.Object)
		if binding.Spec.ParamRef == nil {
			continue
		}
		p := parameter{ParamRef: *binding.Spec.ParamRef}
		for _, policy := range a.Targets {
			if isPolicy(policy.Ref) && policy.Ref.Kind+"Binding" == t.Ref.Kind && policy.Ref.Name == binding.Spec.PolicyName {
				p.kind = object.String(policy.Object.Object, "spec", "paramKind", "kind")
			}
		}
		parameters = append(parameters, p)
	}
	return parameters
}

func (p parameter) selects(t *Target) bool {
	selector, err := metav1.LabelSelectorAsSelector(p.Selector)
	named := p.Name == t.Ref.Name || (err == nil && selector.Matches(labels.Set(t.Object.GetLabels())))
	return named && (p.Namespace == "" || p.Namespace == t.Ref.Namespace) && (p.kind == "" || p.kind == t.Ref.Kind)
}

// judgesCRDsStage reports whether a live policy of the release has a rule for a Namespace or a CRD that the run writes.
func judgesCRDsStage(a *Analysis) bool {
	var rules webhook.Webhook
	for ref, live := range a.Snapshot.Live {
		if !isPolicy(ref) || live == nil {
			continue
		}
		constraints, _ := object.As[admissionv1.MatchResources](object.Map(live.Object, "spec", "matchConstraints"))
		for _, rule := range constraints.ResourceRules {
			rules.Spec.Rules = append(rules.Spec.Rules, rule.RuleWithOperations)
		}
	}
	return slices.ContainsFunc(a.Targets, func(t *Target) bool {
		return t.Stage == CRDs && t.writes() && rules.HasRuleFor(a.writeRequest(t))
	})
}

// changesQuota reports whether the run changes what a quota allows in a namespace.
func (a *Analysis) changesQuota(namespace string) bool {
	isQuota := func(ref object.Ref) bool { return ref.Is(object.Quota) && ref.Namespace == namespace }
	return slices.ContainsFunc(a.Dropped, func(d Dropped) bool { return isQuota(d.Ref) && d.Action == Delete }) ||
		slices.ContainsFunc(a.Targets, func(t *Target) bool {
			return isQuota(t.Ref) && t.writes() && t.Live != nil && t.changes("spec")
		})
}

package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/staged-installer/installer/internal/object"
)

// isPolicy reports whether an object makes the API server refuse or change other writes, without a webhook.
func isPolicy(ref object.Ref) bool {
	return ref.Is(object.Quota, object.LimitRange) ||
		(ref.Group == object.ValidatingWebhooks.Group && !ref.IsWebhookConfiguration())
}

// findJudges marks the release's policies and quotas, and the objects that its policies take parameters from.
func findJudges(a *Analysis) {
	var parameters []admissionv1.ParamRef
	for _, t := range a.Targets {
		if t.judges = isPolicy(t.Ref); t.judges && object.Map(t.Object.Object, "spec", "paramRef") != nil {
			ref, _ := object.As[admissionv1.ParamRef](object.Map(t.Object.Object, "spec", "paramRef"))
			parameters = append(parameters, ref)
		}
	}
	for _, t := range a.Targets {
		t.judges = t.judges || slices.ContainsFunc(parameters, func(ref admissionv1.ParamRef) bool {
			selector, err := metav1.LabelSelectorAsSelector(ref.Selector)
			named := ref.Name == t.Ref.Name || (err == nil && selector.Matches(labels.Set(t.Object.GetLabels())))
			return named && (ref.Namespace == "" || ref.Namespace == t.Ref.Namespace)
		})
		a.changesJudges = a.changesJudges || (t.judges && t.writes())
	}
	for i := range a.Dropped {
		if dropped := &a.Dropped[i]; isPolicy(dropped.Ref) && dropped.Action == Delete {
			dropped.Stage, a.changesJudges = Config, true
		}
	}
}

// hasRival reports whether an object that the run prunes could hold what the target needs.
func (a *Analysis) hasRival(t *Target) bool {
	return slices.ContainsFunc(a.Dropped, func(dropped Dropped) bool {
		return dropped.Action == Delete && dropped.Stage == Prune && dropped.Ref.GroupKind() == t.Ref.GroupKind()
	})
}

// orderByNeed moves a delete or a write ahead of a write that the server refuses for what the other object holds.
func orderByNeed(a *Analysis) {
	for _, t := range a.Targets {
		refusal := a.Snapshot.Replies[t.Ref].Refusal
		if refusal == "" || !t.writes() || !slices.Contains(MovableStages, t.Stage) {
			continue
		}
		// A quota that the run changes may have the room.
		lacksRoom := strings.Contains(refusal, "exceeded quota") && !a.changesJudges
		at := slices.IndexFunc(a.Dropped, func(dropped Dropped) bool {
			if dropped.Action != Delete || dropped.Ref.GroupKind() != t.Ref.GroupKind() {
				return false
			}
			return isHeldBy(dropped.Live, refusal) ||
				(lacksRoom && dropped.Ref.Namespace == t.Ref.Namespace && t.Stage.Before(dropped.Stage))
		})
		if t.follows = at >= 0; t.follows && t.Stage.Before(a.Dropped[at].Stage) {
			a.Dropped[at].Stage = t.Stage
			a.Dropped[at].Reason += fmt.Sprintf("; %s needs what it holds", t.Ref)
		}
		orderAfterHolder(a, t, refusal)
	}
}

// orderAfterHolder covers an object that stays, and whose own write frees what the target needs.
func orderAfterHolder(a *Analysis, t *Target, refusal string) {
	for _, other := range a.Targets {
		if other == t || other.Ref.GroupKind() != t.Ref.GroupKind() || !other.writes() || !isHeldBy(other.Live, refusal) {
			continue
		}
		if t.goesSecond, t.follows = true, true; isHeldBy(t.Live, a.Snapshot.Replies[other.Ref].Refusal) {
			t.Stuck = fmt.Sprintf("it and %s each need what the other holds, so one must move to a free value first", other.Ref)
		}
	}
}

var (
	allocatedValue = regexp.MustCompile(`Invalid value: (?:\[\]string\{|\[)?"?([^\s"]+?)"?[\]}]?: .*?already allocated`)
	conflict       = regexp.MustCompile(`(?i)already (marked|defined|exists|in use|used|taken|claimed)|conflicts? with`)
)

// AllocatedValue returns the port or address that a refusal says is taken, or "".
func AllocatedValue(refusal string) string {
	if match := allocatedValue.FindStringSubmatch(refusal); match != nil {
		return match[1]
	}
	return ""
}

// isHeldBy reports whether a refusal is about a conflict with a live object, which may be nil.
// Any other refusal is a fault of the new object, and must never cost the old one.
func isHeldBy(live *object.Object, refusal string) bool {
	if live == nil {
		return false
	}
	if value := AllocatedValue(refusal); value != "" {
		return hasValue(live.Object["spec"], value)
	}
	named := regexp.MustCompile(`[\s"'/]` + regexp.QuoteMeta(live.GetName()) + `([\s"',]|\.?$)`)
	return conflict.MatchString(refusal) && named.MatchString(refusal)
}

// hasValue reports whether a text or a number lies anywhere in decoded JSON.
func hasValue(content any, value string) bool {
	switch typed := content.(type) {
	case map[string]any:
		for _, nested := range typed {
			if hasValue(nested, value) {
				return true
			}
		}
		return false
	case []any:
		return slices.ContainsFunc(typed, func(nested any) bool { return hasValue(nested, value) })
	}
	return fmt.Sprint(content) == value
}

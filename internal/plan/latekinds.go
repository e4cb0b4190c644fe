package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/object"
)

// Describes reports whether an object is a custom resource that names another's kind, as a template does
// from which a controller makes that kind's CRD.
func (d Desired) Describes(other Desired) bool {
	return !d.Ref.IsBuiltIn() && d.Ref.GroupKind() != other.Ref.GroupKind() && d.mentions(other.Ref.Kind)
}

func (d Desired) mentions(text string) bool { return hasValue(d.Object.Object["spec"], text) }

// findTemplates notes the updates from which a controller may make a new schema for another kind of the release.
func findTemplates(a *Analysis) {
	a.templates = map[schema.GroupKind][]*Target{}
	for _, t := range a.Targets {
		if _, seen := a.templates[t.Ref.GroupKind()]; seen || t.Ref.IsBuiltIn() || t.OwnKind || !t.writes() {
			continue
		}
		a.templates[t.Ref.GroupKind()] = slices.DeleteFunc(slices.Clone(a.Targets), func(other *Target) bool {
			return !other.writes() || other.Live == nil || !other.Describes(t.Desired)
		})
	}
}

func (a *Analysis) mayBeRedefined(t *Target) bool { return len(a.templates[t.Ref.GroupKind()]) > 0 }

// orderAfterTemplates is for a write that the present schema of its kind refuses.
func orderAfterTemplates(a *Analysis, t *Target) {
	for _, template := range a.templates[t.Ref.GroupKind()] {
		if a.refusalOf(template.Ref) == nil {
			t.goesAfter(template)
		}
	}
}

// MayBeServedLater reports whether a controller may yet define the kind and version of a custom resource.
func (a *Analysis) MayBeServedLater(t *Target) bool {
	_, kindKnown := a.Admission.APIs.Preferred(t.Ref.GroupKind())
	groupKnown := false
	for kind := range a.Admission.APIs.Kinds {
		groupKnown = groupKnown || kind.Group == t.Ref.Group
	}
	return (!kindKnown && len(a.Release.DependsOn) > 0) || slices.ContainsFunc(a.Targets, func(other *Target) bool {
		switch {
		case other.Ref.IsWorkload(), other.Ref.Is(object.APIService):
			return true
		case other.Describes(t.Desired):
			return !kindKnown || other.mentions(t.Object.GroupVersionKind().Version)
		}
		// A custom resource can make another's controller install a whole group, as a subscription to an operator does.
		return !groupKnown && other.Served() && !other.Ref.IsBuiltIn() && !other.OwnKind
	})
}

// servedNext drops the waits for kinds that only a postponed object will bring, since a later plan writes that.
func servedNext(a *Analysis, waits []Step) []Step {
	next := slices.DeleteFunc(slices.Clone(waits), func(wait Step) bool {
		t := a.Target(wait.Object)
		return !t.Served() && slices.ContainsFunc(waits, func(other Step) bool {
			return a.Target(other.Object).Describes(t.Desired)
		})
	})
	if len(next) == 0 {
		return waits
	}
	return next
}

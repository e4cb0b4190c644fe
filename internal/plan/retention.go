package plan

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
)

// retention knows which objects must not be deleted.
type retention struct {
	history    History
	siblings   Siblings
	dependents []*object.Object
	shipped    map[object.Ref]*Target
	// uninstalls means that filled Secrets go too, and the webhook configurations and APIServices that pods have made.
	uninstalls bool
}

// whyKept says why an object is neither pruned nor replaced, or returns "".
func (r retention) whyKept(live *object.Object) string {
	return cmp.Or(r.whyClaimed(live), r.whatIsLost(live), whyMarked(live))
}

// whyNotPruned adds what a replace would carry over, and a prune would lose.
func (r retention) whyNotPruned(live *object.Object) string {
	if object.IsHook(live) {
		// Charts render a hook for one event only, and count on Helm to leave its object.
		return cmp.Or(r.whyKept(live), "it is a hook")
	}
	return cmp.Or(r.whyKept(live), r.whatNoRevisionHas(live))
}

// whyClaimed says who wants an object to stay, or returns "". Not even a purge overrules that.
func (r retention) whyClaimed(live *object.Object) string {
	other := r.history.UsedElsewhere[object.RefOf(live)]
	if other == "" && object.KindOf(live) == object.CRD {
		other = r.history.UsedElsewhere[object.NewRef(DefinedKind(live), "", "")]
	}
	switch heir := r.siblings.heirOf(object.RefOf(live)); {
	case heir != "" && r.shipped[object.RefOf(live)] == nil:
		return "it moves to release " + heir
	case other != "":
		return "release " + other + " uses it"
	case isPinned(live):
		return "it is annotated " + object.PruneAnnotation + ": disabled"
	}
	return ""
}

func isPinned(live *object.Object) bool {
	return live.GetAnnotations()[object.PruneAnnotation] == "disabled"
}

// whatIsLost says what user data would go with an object, or returns "".
func (r retention) whatIsLost(live *object.Object) string {
	if object.RefOf(live).HoldsUserData() {
		return "it may hold user data"
	}
	if object.String(live.Object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete" {
		return "deleting it would delete its volumes"
	}
	isLive := func(owner metav1.OwnerReference) bool { return owner.UID == live.GetUID() }
	for _, dependent := range r.dependents {
		if slices.ContainsFunc(dependent.GetOwnerReferences(), isLive) && !r.goesAnyway(dependent) {
			return "deleting it would delete " + object.RefOf(dependent).String()
		}
	}
	return ""
}

// goesAnyway reports whether the run itself deletes a dependent.
func (r retention) goesAnyway(dependent *object.Object) bool {
	ref := object.RefOf(dependent)
	_, listed := r.history.Inventory[ref]
	// It may stay for what it owns in turn. Owners can form a cycle, so it is not looked at twice.
	r.dependents = slices.DeleteFunc(slices.Clone(r.dependents), func(o *object.Object) bool { return object.RefOf(o) == ref })
	switch {
	case r.uninstalls && isCaller(ref):
		return true
	case !listed, r.shipped[ref] != nil, r.whyKept(dependent) != "":
		return false
	case r.uninstalls:
		return !ref.Is(object.Secret) || !object.IsHook(dependent)
	}
	return r.whatNoRevisionHas(dependent) == "" && !object.IsHook(dependent)
}

// isCaller reports whether an object does nothing but make the API server call a Service.
func isCaller(ref object.Ref) bool { return ref.IsWebhookConfiguration() || ref.Is(object.APIService) }

// LosesData reports whether deleting a live object would destroy user data.
func (a *Analysis) LosesData(live *object.Object) bool {
	return a.retention.whatIsLost(live) != "" || (whyMarked(live) != "" && !isCaller(object.RefOf(live)))
}

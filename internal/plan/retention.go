package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
)

// retention knows which objects must not be deleted.
type retention struct {
	history    History
	dependents []*object.Object
	shipped    map[object.Ref]*Target
	// callersGo means that the run deletes the webhook configurations and APIServices that pods have made.
	callersGo bool
}

// whyKept says why an object that leaves the release is not deleted, or returns "".
func (r retention) whyKept(live *object.Object) string {
	if why := r.whyClaimed(live); why != "" {
		return why
	}
	return r.whatIsLost(live)
}

// whyClaimed says who wants an object to stay, or returns "". Not even a purge overrules that.
func (r retention) whyClaimed(live *object.Object) string {
	other := r.history.UsedElsewhere[object.RefOf(live)]
	if other == "" && object.KindOf(live) == object.CRD {
		other = r.history.UsedElsewhere[object.NewRef(DefinedKind(live), "", "")]
	}
	switch {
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
		if !r.goesAnyway(object.RefOf(dependent)) && slices.ContainsFunc(dependent.GetOwnerReferences(), isLive) {
			return "deleting it would delete " + object.RefOf(dependent).String()
		}
	}
	return ""
}

// goesAnyway reports whether the run itself deletes a dependent.
func (r retention) goesAnyway(dependent object.Ref) bool {
	_, listed := r.history.Inventory[dependent]
	return (listed && r.shipped[dependent] == nil && !dependent.HoldsUserData()) || (r.callersGo && isCaller(dependent))
}

// isCaller reports whether an object does nothing but make the API server call a Service.
func isCaller(ref object.Ref) bool { return ref.IsWebhookConfiguration() || ref.Is(object.APIService) }

// LosesData reports whether deleting a live object would destroy user data.
func (a *Analysis) LosesData(live *object.Object) bool { return a.retention.whatIsLost(live) != "" }

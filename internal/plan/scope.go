package plan

import (
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// Scope is what probes are made of. A plan cannot hold the probes themselves,
// because many webhooks get their rules only from their running pod.
type Scope struct {
	Admission
	// Existing holds the names and labels of the release's objects.
	Existing []*object.Object `json:"existing,omitempty"`
	// Samples holds a least valid object for each version of the release's own kinds.
	Samples []*object.Object `json:"samples,omitempty"`
	// ProbeNamespaces are the namespaces that exist, the release's own first.
	ProbeNamespaces []string `json:"probeNamespaces,omitempty"`
}

// ScopeNow describes the cluster as the snapshot shows it.
func (a *Analysis) ScopeNow() Scope {
	admission := Admission{APIs: a.Snapshot.APIs, Namespaces: a.Snapshot.Namespaces}
	return newScope(a, admission, func(t *Target) *object.Object { return t.Live })
}

// scopeAtWebhooks describes the cluster once the stages before webhooks have run.
func scopeAtWebhooks(a *Analysis) Scope {
	return newScope(a, a.Admission, func(t *Target) *object.Object {
		if t.writes() && t.Stage.Before(Webhooks) {
			return t.Send
		}
		return t.Live
	})
}

func newScope(a *Analysis, admission Admission, stateOf func(*Target) *object.Object) Scope {
	scope := Scope{Admission: admission}
	for _, t := range a.Targets {
		if t.Ref.Is(object.CRD) {
			scope.Samples = append(scope.Samples, samplesOf(t.Final)...)
		}
		// A Job may be gone by the time of the probe.
		if o := stateOf(t); o != nil && !t.Ref.Is(object.Job) {
			existing := object.Like(o)
			existing.SetLabels(o.GetLabels())
			scope.Existing = append(scope.Existing, existing)
		}
	}
	own := slices.DeleteFunc(Namespaces(a.Desired), func(name string) bool {
		_, exists := admission.Namespaces[name]
		return !exists
	})
	scope.ProbeNamespaces = slices.Concat(own, slices.Sorted(maps.Keys(a.Snapshot.Namespaces)))
	return scope
}

package facts

import (
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/crd"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// ScopeNow describes the cluster as the snapshot shows it.
func (f *Facts) ScopeNow() plan.Scope {
	admission := webhook.Admission{APIs: f.Snapshot.APIs, Namespaces: f.Snapshot.Namespaces}
	return f.ScopeWith(admission, func(t *Target) *object.Object { return t.Live })
}

// ScopeWith describes the cluster at another time. StateOf returns a target as it is then, or nil.
func (f *Facts) ScopeWith(admission webhook.Admission, stateOf func(*Target) *object.Object) plan.Scope {
	scope := plan.Scope{Admission: admission}
	for _, t := range f.Targets {
		if t.Ref.Is(object.CRD) {
			scope.Samples = append(scope.Samples, crd.Samples(t.Final)...)
		}
		// A Job may be gone by the time of the probe.
		if o := stateOf(t); o != nil && !t.Ref.Is(object.Job) {
			existing := object.Like(o)
			existing.SetLabels(o.GetLabels())
			scope.Existing = append(scope.Existing, existing)
		}
	}
	own := slices.DeleteFunc(Namespaces(f.Desired), func(name string) bool {
		_, exists := admission.Namespaces[name]
		return !exists
	})
	scope.ProbeNamespaces = slices.Concat(own, slices.Sorted(maps.Keys(f.Snapshot.Namespaces)))
	return scope
}

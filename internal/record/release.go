// Package record holds the types that are stored in a cluster. It is pure; package state reads and writes them.
// docs/contributing/state.md describes the format.
package record

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
	kjson "sigs.k8s.io/json"

	"github.com/staged-installer/installer/internal/object"
)

// Release is what one installation should consist of. It is stored as a revision.
type Release struct {
	Name string `json:"name"`
	// Namespace is for objects that name none.
	Namespace string `json:"namespace"`
	// ReleaseName is the name that a chart and Helm's record have, or "" for Name.
	ReleaseName string            `json:"releaseName,omitempty"`
	Sources     []string          `json:"sources,omitempty"`
	Documents   []object.Document `json:"documents"`
	Checks      []object.Check    `json:"checks,omitempty"`
	DependsOn   []string          `json:"dependsOn,omitempty"`
	// LeastKubernetes is the oldest cluster version that the release runs on, or "".
	LeastKubernetes string `json:"leastKubernetes,omitempty"`
	// Stepwise has the version of each project that is upgraded one minor version at a time.
	Stepwise map[string]*version.Version `json:"-"`
	// InputDigest identifies the bytes and options that the documents were decoded from, or is "".
	InputDigest string `json:"-"`
	// Chart is nil unless one of the sources is a chart.
	Chart *object.Chart `json:"chart,omitempty"`
	// Secrets are the texts that were encrypted in the manifests.
	Secrets object.Secrets `json:"secrets,omitzero"`
}

// Teach has a redactor learn what is secret in the release by its origin.
func (r Release) Teach(redactor *object.Redactor) {
	if redactor.LearnSecrets(&r.Secrets); r.Chart != nil {
		redactor.LearnSecrets(r.Chart.Secrets)
	}
}

// HelmName returns the name that a chart sees.
func (r Release) HelmName() string { return cmp.Or(r.ReleaseName, r.Name) }

// CRDs returns the release's CRDs.
func (r Release) CRDs() []*object.Object {
	var crds []*object.Object
	for _, document := range r.Documents {
		if object.KindOf(document.Object) == object.CRD {
			crds = append(crds, document.Object)
		}
	}
	return crds
}

// Objects returns the release's objects, each in its place. An ordinary object wins over a hook of its name.
func (r Release) Objects(served object.APIs) map[object.Ref]*object.Object {
	apis, objects := served.WithCRDs(r.CRDs()), map[object.Ref]*object.Object{}
	for _, document := range slices.Backward(r.Documents) {
		o := r.Place(document.Object, apis)
		if ref := object.RefOf(o); objects[ref] == nil || !object.IsHook(o) {
			objects[ref] = o
		}
	}
	return objects
}

// Place returns an object with its namespace and the release's label.
func (r Release) Place(shipped *object.Object, apis object.APIs) *object.Object {
	o := object.CopyMetadata(shipped)
	object.Set(o.Object, r.Name, "metadata", "labels", object.ReleaseLabel)
	switch {
	case !namespaced(object.RefOf(o), apis):
		o.SetNamespace("")
	case o.GetNamespace() == "":
		o.SetNamespace(r.Namespace)
	}
	return o
}

func namespaced(ref object.Ref, apis object.APIs) bool {
	if resource, known := apis.Preferred(ref.GroupKind()); known {
		return resource.Namespaced
	}
	return !ref.IsBuiltInClusterScoped()
}

// releaseFields is a Release without its methods.
type releaseFields Release

// storedDocument decodes an object in one pass. An Object's own method would take four.
type storedDocument struct {
	object.Document
	Fields map[string]any `json:"object"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Release) UnmarshalJSON(data []byte) error {
	var stored struct {
		releaseFields
		Documents []storedDocument `json:"documents"`
		// Some revisions have the hooks of rollbacks and uninstalls apart.
		LaterHooks []storedDocument `json:"laterHooks"`
	}
	err := kjson.UnmarshalCaseSensitivePreserveInts(data, &stored)
	*r = Release(stored.releaseFields)
	for _, document := range slices.Concat(stored.Documents, stored.LaterHooks) {
		document.Object = &object.Object{Object: document.Fields}
		r.Documents = append(r.Documents, document.Document)
	}
	return err
}

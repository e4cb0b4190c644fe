package object

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Resource is how the API server serves one version of a kind.
type Resource struct {
	schema.GroupVersionResource
	Kind       string
	Namespaced bool
}

// GroupKind returns the kind that the resource holds.
func (r Resource) GroupKind() schema.GroupKind { return schema.GroupKind{Group: r.Group, Kind: r.Kind} }

// Served is false for the zero value, which stands for a kind that the cluster does not know.
func (r Resource) Served() bool { return r.Resource != "" }

// APIs are the kinds that a cluster serves.
type APIs struct {
	// Kinds lists each kind's versions, the preferred one first.
	Kinds map[schema.GroupKind][]Resource
	// Failed holds the groups whose discovery failed: their kinds are unknown, not gone.
	Failed map[string]bool
}

// Find returns the resource for one version of a kind.
func (a APIs) Find(kind schema.GroupVersionKind) (Resource, bool) {
	for _, resource := range a.Kinds[kind.GroupKind()] {
		if resource.Version == kind.Version {
			return resource, true
		}
	}
	return Resource{}, false
}

// Preferred returns the resource for the preferred version of a kind.
func (a APIs) Preferred(kind schema.GroupKind) (Resource, bool) {
	if versions := a.Kinds[kind]; len(versions) > 0 {
		return versions[0], true
	}
	return Resource{}, false
}

// WithCRDs returns the APIs as they are once the CRDs are established.
func (a APIs) WithCRDs(crds []*Object) APIs {
	kinds := map[schema.GroupKind][]Resource{}
	maps.Copy(kinds, a.Kinds)
	for _, crd := range crds {
		kinds[DefinedKind(crd)] = DefinedResources(crd)
	}
	return APIs{Kinds: kinds, Failed: a.Failed}
}

// SortedKinds returns the served kinds in a repeatable order.
func (a APIs) SortedKinds() []schema.GroupKind {
	return slices.SortedFunc(maps.Keys(a.Kinds), func(x, y schema.GroupKind) int {
		return cmp.Or(cmp.Compare(x.Group, y.Group), cmp.Compare(x.Kind, y.Kind))
	})
}

// encodedAPIs is the JSON form of APIs, since a kind cannot be a key there.
type encodedAPIs struct {
	Resources []Resource      `json:"resources,omitempty"`
	Failed    map[string]bool `json:"failed,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (a APIs) MarshalJSON() ([]byte, error) {
	encoded := encodedAPIs{Failed: a.Failed}
	for _, kind := range a.SortedKinds() {
		encoded.Resources = append(encoded.Resources, a.Kinds[kind]...)
	}
	return json.Marshal(encoded)
}

// UnmarshalJSON implements json.Unmarshaler.
func (a *APIs) UnmarshalJSON(data []byte) error {
	var encoded encodedAPIs
	err := json.Unmarshal(data, &encoded)
	a.Kinds, a.Failed = map[schema.GroupKind][]Resource{}, encoded.Failed
	for _, resource := range encoded.Resources {
		a.Kinds[resource.GroupKind()] = append(a.Kinds[resource.GroupKind()], resource)
	}
	return err
}

// DefinedResources returns the versions that a CRD serves. The stored one is first, as it needs no conversion.
func DefinedResources(crd *Object) []Resource {
	kind := DefinedKind(crd)
	var resources []Resource
	for _, version := range Maps(crd.Object, "spec", "versions") {
		if !Bool(version, "served") {
			continue
		}
		resource := Resource{Kind: kind.Kind, Namespaced: String(crd.Object, "spec", "scope") != "Cluster"}
		resource.Group, resource.Version = kind.Group, String(version, "name")
		resource.Resource = String(crd.Object, "spec", "names", "plural")
		if Bool(version, "storage") {
			resources = slices.Insert(resources, 0, resource)
		} else {
			resources = append(resources, resource)
		}
	}
	return resources
}

// StorageVersion returns the version in which a CRD's objects are written.
func StorageVersion(crd *Object) string {
	for _, version := range Maps(crd.Object, "spec", "versions") {
		if Bool(version, "storage") {
			return String(version, "name")
		}
	}
	return ""
}

// Package object holds the vocabulary that all other packages share: how a
// Kubernetes object is named, compared and owned.
package object

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is a Kubernetes object of any kind.
type Object = unstructured.Unstructured

// Ref names an object. It has no version, because an object outlives the API version that wrote it.
type Ref struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// RefOf returns the name of o.
func RefOf(o *Object) Ref {
	return NewRef(KindOf(o), o.GetNamespace(), o.GetName())
}

// NewRef names an object of the given kind.
func NewRef(kind schema.GroupKind, namespace, name string) Ref {
	return Ref{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}
}

// KindOf returns the group and kind of o.
func KindOf(o *Object) schema.GroupKind { return o.GroupVersionKind().GroupKind() }

// GroupKind returns the group and kind of the named object.
func (r Ref) GroupKind() schema.GroupKind { return schema.GroupKind{Group: r.Group, Kind: r.Kind} }

// Is reports whether the named object has one of the kinds.
func (r Ref) Is(kinds ...schema.GroupKind) bool { return slices.Contains(kinds, r.GroupKind()) }

// String returns Kind/namespace/name, or Kind/name.
func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Kind + "/" + r.Name
	}
	return r.Kind + "/" + r.Namespace + "/" + r.Name
}

// Compare orders refs by kind, namespace and name.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Kind, other.Kind), cmp.Compare(r.Group, other.Group),
		cmp.Compare(r.Namespace, other.Namespace), cmp.Compare(r.Name, other.Name))
}

// SortedRefs returns the keys of a map in a repeatable order.
func SortedRefs[V any](m map[Ref]V) []Ref { return slices.SortedFunc(maps.Keys(m), Ref.Compare) }

// Digest identifies the content of o.
func Digest(o *Object) string {
	hash := sha256.New()
	// Decoded JSON always encodes, and a hash never refuses a write.
	_ = json.NewEncoder(hash).Encode(o.Object)
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// As converts o, or a part of it, to an API type.
func As[T any](fields map[string]any) (T, error) {
	var typed T
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &typed)
	return typed, err
}

// Document is an object and the place where it was written.
type Document struct {
	Object *Object `json:"object"`
	Origin string  `json:"origin,omitempty"`
	Rules  Rules   `json:"rules,omitzero"`
	// Plain is the object before the config's overrides, or nil if there are none. It is not stored.
	Plain *Object `json:"-"`
}

// Distinct drops identical repeats, and returns an error for each object that is given in two forms.
func Distinct(documents []Document) ([]Document, []error) {
	var distinct []Document
	var conflicts []error
	// A chart may have one name for an object and a hook, or for the hooks of two phases.
	type identity struct {
		ref    Ref
		phases string
	}
	seen := map[identity]Document{}
	for _, document := range documents {
		ref := RefOf(document.Object)
		id := identity{ref: ref}
		if IsHook(document.Object) {
			id.phases = fmt.Sprint(HookPhases(document.Object))
		}
		first, repeated := seen[id]
		switch {
		case !repeated:
			seen[id] = document
			distinct = append(distinct, document)
		case Digest(first.Object) != Digest(document.Object):
			conflicts = append(conflicts, fmt.Errorf("%s: %s is also at %s, with other content; keep one of them",
				document.Origin, ref, first.Origin))
		}
	}
	return distinct, conflicts
}

// DigestOf returns the checksum of texts, bytes and decoded JSON.
func DigestOf(parts ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(parts) // Those always encode.
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// CopyMetadata returns an object that shares all other content, since a CRD's schema can be large.
func CopyMetadata(from *Object) *Object {
	o := &Object{Object: maps.Clone(from.Object)}
	o.Object["metadata"] = (&Object{Object: Map(from.Object, "metadata")}).DeepCopy().Object
	return o
}

// WithoutReleaseLabel copies only the metadata.
func WithoutReleaseLabel(o *Object) *Object {
	o = CopyMetadata(o)
	Remove(o.Object, "metadata", "labels", ReleaseLabel)
	return o
}

package plan

import (
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// HasNullField reports whether a custom resource has a field that is null.
func (d Desired) HasNullField() bool { return !d.Ref.IsBuiltIn() && hasNullField(d.Object.Object) }

func hasNullField(value any) bool {
	items, _ := value.([]any)
	fields, _ := value.(map[string]any)
	for field := range maps.Values(fields) {
		if field == nil || hasNullField(field) {
			return true
		}
	}
	return slices.ContainsFunc(items, hasNullField)
}

// WithoutRefusedNulls drops the null fields that a CRD does not allow, as the server does for every write but an apply.
// The others stay, since they may mean something, as in a chart's values. So does the digest.
func (d Desired) WithoutRefusedNulls(crd *object.Object) Desired {
	version := object.Named(crd.Object, d.Object.GroupVersionKind().Version, "spec", "versions")
	d.Object = d.Object.DeepCopy()
	dropNulls(d.Object.Object, object.Map(version, "schema", "openAPIV3Schema"))
	return d
}

func dropNulls(value any, schema map[string]any) {
	if schema == nil {
		return
	}
	items, _ := value.([]any)
	for _, item := range items {
		dropNulls(item, object.Map(schema, "items"))
	}
	fields, _ := value.(map[string]any)
	for name, field := range fields {
		own := object.Map(schema, "properties", name)
		if own == nil {
			own = object.Map(schema, "additionalProperties")
		}
		isFree := own == nil && (object.Bool(schema, "x-kubernetes-preserve-unknown-fields") || object.Bool(schema, "additionalProperties"))
		if dropNulls(field, own); field == nil && !isFree && !object.Bool(own, "nullable") {
			delete(fields, name)
		}
	}
}

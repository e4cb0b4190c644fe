package crd

import (
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// HasNullField reports whether decoded JSON has a field that is null.
func HasNullField(value any) bool {
	items, _ := value.([]any)
	fields, _ := value.(map[string]any)
	for field := range maps.Values(fields) {
		if field == nil || HasNullField(field) {
			return true
		}
	}
	return slices.ContainsFunc(items, HasNullField)
}

// WithoutRefusedNulls drops the null fields that a CRD does not allow, as the server does for every write but an apply.
// The others stay, since they may mean something, as in a chart's values.
func WithoutRefusedNulls(o, crd *object.Object) *object.Object {
	o = o.DeepCopy()
	dropNulls(o.Object, SchemaOf(crd, o.GroupVersionKind().Version).OpenAPI)
	return o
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
		dropNulls(field, own)
		if field == nil && !isFree && !object.Bool(own, "nullable") {
			delete(fields, name)
		}
	}
}

package crd

import (
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// Samples returns, for each version that a CRD serves, the least object that its schema may accept.
func Samples(crd *object.Object) (samples []*object.Object) {
	for _, resource := range object.DefinedResources(crd) {
		root := object.Map(object.Named(crd.Object, resource.Version, "spec", "versions"), "schema", "openAPIV3Schema")
		sample := &object.Object{Object: leastObject(root)}
		// Many webhooks assume a spec that their schema does not demand.
		if spec := object.Map(root, "properties", "spec"); spec != nil {
			sample.Object["spec"] = leastValue(spec)
		}
		sample.SetGroupVersionKind(resource.GroupVersion().WithKind(resource.Kind))
		samples = append(samples, sample)
	}
	return samples
}

func leastObject(schema map[string]any) map[string]any {
	fields := map[string]any{}
	for _, name := range object.Strings(schema, "required") {
		fields[name] = leastValue(object.Map(schema, "properties", name))
	}
	return fields
}

func leastValue(schema map[string]any) any {
	if choices, _ := schema["enum"].([]any); len(choices) > 0 {
		return choices[0]
	}
	const plenty = 64
	switch object.String(schema, "type") {
	case "string":
		return strings.Repeat("a", int(min(max(object.Int(schema, 1, "minLength"), 1), plenty)))
	case "integer", "number":
		return object.Int(schema, min(1, object.Int(schema, 1, "maximum")), "minimum")
	case "boolean":
		return false
	case "array":
		items := []any{}
		for range min(object.Int(schema, 0, "minItems"), plenty) {
			items = append(items, leastValue(object.Map(schema, "items")))
		}
		return items
	}
	if object.Bool(schema, "x-kubernetes-int-or-string") {
		return int64(1)
	}
	return leastObject(schema)
}

package render

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// withGenerated returns a copy of an object in which replace has set each field that follows from a generated value.
func withGenerated(o *object.Object, generated []object.Generated, replace func(path string, f field)) *object.Object {
	if len(generated) == 0 {
		return o
	}
	o = o.DeepCopy()
	for path, f := range fieldsOf(o) {
		name := fieldName(o, path)
		if f.set != nil && slices.ContainsFunc(generated, func(value object.Generated) bool { return slices.Contains(value.Fields, name) }) {
			replace(path, f)
		}
	}
	return o
}

// WithoutGenerated returns what is the same in every rendering of an object.
func WithoutGenerated(o *object.Object, generated []object.Generated) *object.Object {
	o = withGenerated(o, generated, func(_ string, f field) { f.set("generated") })
	if HasGeneratedName(object.RefOf(o), generated) {
		o.SetName("generated")
	}
	return o
}

// WithGeneratedOf returns an object with the generated fields that its live form has.
func WithGeneratedOf(o, live *object.Object, generated []object.Generated) *object.Object {
	theirs := fieldsOf(live)
	return withGenerated(o, generated, func(path string, f field) {
		if kept, exists := theirs[path]; exists {
			f.set(kept.text)
		}
	})
}

// HasGeneratedName reports whether another rendering may give an object another name.
func HasGeneratedName(ref object.Ref, generated []object.Generated) bool {
	return slices.ContainsFunc(generated, func(value object.Generated) bool { return slices.Contains(value.Fields, ref.Kind+" name") })
}

package crd

import (
	"reflect"

	"github.com/staged-installer/installer/internal/object"
)

// Schema is one version of a CRD, before or after the run.
type Schema struct {
	Version string
	OpenAPI map[string]any
	// KeepsUnknown is the CRD's spec.preserveUnknownFields.
	KeepsUnknown bool
}

// SchemaOf returns one version of a CRD.
func SchemaOf(crd *object.Object, version string) Schema {
	return Schema{
		Version: version, KeepsUnknown: object.Bool(crd.Object, "spec", "preserveUnknownFields"),
		OpenAPI: object.Map(object.Named(crd.Object, version, "spec", "versions"), "schema", "openAPIV3Schema"),
	}
}

func (s Schema) equal(other Schema) bool {
	return s.KeepsUnknown == other.KeepsUnknown && sameButForProse(s.OpenAPI, other.OpenAPI)
}

// sameButForProse ignores descriptions, which change in most releases and refuse nothing.
func sameButForProse(a, b map[string]any) bool {
	for _, key := range keysOfBoth(a, b) {
		left, right := object.Map(a, key), object.Map(b, key)
		switch {
		case left != nil && right != nil:
			if !sameButForProse(left, right) {
				return false
			}
		case key == "description" && left == nil && right == nil:
		case !reflect.DeepEqual(a[key], b[key]):
			return false
		}
	}
	return true
}

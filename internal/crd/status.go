package crd

import "github.com/staged-installer/installer/internal/object"

// KeepsStatus reports whether a controller could give objects of a version a status. A CRD may have the subresource, as
// Tekton's Task does, while its schema drops all that is written there.
func KeepsStatus(crd *object.Object, version string) bool {
	defined := object.Named(crd.Object, version, "spec", "versions")
	schema := object.Map(defined, "schema", "openAPIV3Schema")
	keepsUnknown := object.Bool(schema, "x-kubernetes-preserve-unknown-fields") || object.Bool(crd.Object, "spec", "preserveUnknownFields")
	return object.Map(schema, "properties", "status") != nil || (keepsUnknown && object.Map(defined, "subresources", "status") != nil)
}

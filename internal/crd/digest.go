package crd

import (
	"crypto/sha256"
	"encoding/hex"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/staged-installer/installer/internal/object"
)

// DigestOfVersions identifies a CRD's versions with their schemas. It costs far less than reading those as JSON.
func DigestOfVersions(crd *apiextensionsv1.CustomResourceDefinition) string {
	spec := apiextensionsv1.CustomResourceDefinitionSpec{Versions: crd.Spec.Versions}
	encoded, err := spec.Marshal()
	if err != nil {
		return ""
	}
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:8])
}

// DigestOfVersionsIn is DigestOfVersions for an object of any kind. It is "" for all but a CRD.
func DigestOfVersionsIn(o *object.Object) string {
	if object.KindOf(o) != object.CRD {
		return ""
	}
	typed, err := object.As[apiextensionsv1.CustomResourceDefinition](o.Object)
	if err != nil {
		return ""
	}
	return DigestOfVersions(&typed)
}

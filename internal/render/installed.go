package render

import (
	"strings"

	"github.com/staged-installer/installer/internal/chart"
	"github.com/staged-installer/installer/internal/object"
)

// The annotations by which Helm knows its objects.
const (
	HelmName      = "meta.helm.sh/release-name"
	HelmNamespace = "meta.helm.sh/release-namespace"
)

// AsHelmInstalled returns the objects and hooks of the revision that Helm last deployed, marked as Helm marks them.
func AsHelmInstalled(name string, helm *object.HelmRelease) ([]object.Document, error) {
	manifests := append([]string{helm.Manifests[len(helm.Manifests)-1]}, helm.Hooks...)
	decoded, err := Decode("Helm's record", []byte(chart.SplitAsHelm(strings.Join(manifests, "\n---\n"))))
	for _, document := range decoded.Documents {
		if fields := document.Object.Object; !object.IsHook(document.Object) {
			object.Set(fields, "Helm", "metadata", "labels", "app.kubernetes.io/managed-by")
			object.Set(fields, name, "metadata", "annotations", HelmName)
			object.Set(fields, helm.Namespace, "metadata", "annotations", HelmNamespace)
		}
	}
	return decoded.Documents, err
}

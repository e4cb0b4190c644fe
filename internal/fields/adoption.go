package fields

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
)

// InstallersOf returns the field managers that have made some of the objects, whatever they call themselves.
// Only such a one owns a tool's mark, or a field that nobody can change later.
func InstallersOf(objects ...*object.Object) (managers []string) {
	annotations, labels := object.FieldPath{}.Field("metadata", "annotations"), object.FieldPath{}.Field("metadata", "labels")
	for _, live := range objects {
		signs := []object.FieldPath{
			annotations.Field("meta.helm.sh/release-name"), annotations.Field("argocd.argoproj.io/tracking-id"), annotations.Field(corev1.LastAppliedConfigAnnotation),
			labels.Field(object.FluxKustomization.Group + "/name"), labels.Field(object.FluxHelmRelease.Group + "/name"),
		}
		switch ref := object.RefOf(live); {
		case ref.KeepsPodsRunning():
			signs = append(signs, object.FieldPath{}.Field("spec", "selector"))
		case ref.Is(object.RoleBinding, object.ClusterRoleBinding):
			signs = append(signs, object.FieldPath{}.Field("roleRef"))
		}
		for _, sign := range signs {
			managers = append(managers, slices.DeleteFunc(object.Owners(live, sign), func(manager string) bool { return !object.IsController(manager) })...)
		}
	}
	slices.Sort(managers)
	return slices.Compact(managers)
}

// adopts reports whether adoption makes a manager's fields the release's.
func (o Owners) adopts(manager string) bool {
	isTool := object.ToolOf(manager) != "" || slices.Contains(o.Installers, manager)
	switch {
	case strings.HasPrefix(manager, object.ManagerPrefix):
		return true
	case object.ReleaseOf(o.Live) != "":
		// It moves between releases or comes back from Helm, so what kubectl has written since its install is a hand edit.
		return object.HelmReleaseOf(o.Live) != "" && isTool && object.ToolOf(manager) != object.Kubectl
	case object.ToolOf(manager) == object.Kubectl && !object.RefOf(o.Live).IsBuiltIn():
		// A custom resource holds users' data, so kubectl counts as its installer only where it must have been.
		return manager != object.Untracked && !slices.ContainsFunc(object.Owners(o.Live, nil), func(other string) bool {
			return slices.Contains(o.Installers, other) || (object.ToolOf(other) != "" && object.ToolOf(other) != object.Kubectl && other != object.RepairManager)
		})
	}
	return isTool
}

// WasGivenBackToHelm reports whether Helm has marked an object that still has a release's label. Adoption removes that mark.
func WasGivenBackToHelm(live *object.Object) bool {
	owners := Owners{Live: live, Installers: InstallersOf(live)}
	return object.HelmReleaseOf(live) != "" && slices.ContainsFunc(object.Owners(live, nil), func(manager string) bool {
		return !strings.HasPrefix(manager, object.ManagerPrefix) && owners.adopts(manager)
	})
}

// ToTakeOver returns the entries of managedFields that must become the release's: those of the tools
// that it adopts from, and its own patches. An apply can remove a field only if no other entry holds it.
func (o Owners) ToTakeOver() (entries []metav1.ManagedFieldsEntry) {
	// GetManagedFields would encode every field set.
	for _, fields := range object.Maps(o.Live.Object, "metadata", "managedFields") {
		entry := metav1.ManagedFieldsEntry{
			Manager:   object.String(fields, "manager"),
			Operation: metav1.ManagedFieldsOperationType(object.String(fields, "operation")),
		}
		ownPatch := entry.Manager == o.Manager && entry.Operation == metav1.ManagedFieldsOperationUpdate
		adopted := entry.Manager != o.Manager && o.isUs(entry.Manager)
		if object.String(fields, "subresource") == "" && (ownPatch || adopted) {
			entries = append(entries, entry)
		}
	}
	return entries
}

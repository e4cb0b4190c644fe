package fields

import (
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
)

// Adopts reports whether adoption makes a manager's fields of a live object the release's.
func Adopts(live *object.Object, manager string) bool {
	switch {
	case strings.HasPrefix(manager, object.ManagerPrefix):
		return true
	case object.ReleaseOf(live) != "":
		// It moves between releases or comes back from Helm, so what kubectl has written since its install is a hand edit.
		return object.HelmReleaseOf(live) != "" && object.ToolOf(manager) != "" && object.ToolOf(manager) != object.Kubectl
	case object.ToolOf(manager) == object.Kubectl && !object.RefOf(live).IsBuiltIn():
		// A custom resource holds users' data, so kubectl counts as its installer only where it must have been.
		return manager != object.Untracked && !slices.ContainsFunc(object.Owners(live, nil), func(other string) bool {
			return object.ToolOf(other) != "" && object.ToolOf(other) != object.Kubectl && other != object.RepairManager
		})
	}
	return object.ToolOf(manager) != ""
}

// ManagersToTakeOver returns the entries of managedFields that must become the release's: those of the tools
// that it adopts from, and its own patches. An apply can remove a field only if no other entry holds it.
func ManagersToTakeOver(live *object.Object, manager string, adopting bool) (entries []metav1.ManagedFieldsEntry) {
	// GetManagedFields would encode every field set.
	for _, fields := range object.Maps(live.Object, "metadata", "managedFields") {
		entry := metav1.ManagedFieldsEntry{
			Manager:   object.String(fields, "manager"),
			Operation: metav1.ManagedFieldsOperationType(object.String(fields, "operation")),
		}
		ownPatch := entry.Manager == manager && entry.Operation == metav1.ManagedFieldsOperationUpdate
		adopted := adopting && entry.Manager != manager && Adopts(live, entry.Manager)
		if object.String(fields, "subresource") == "" && (ownPatch || adopted) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// registryChanges finds containers whose image would come from another place than now.
func (in Input) registryChanges() []Setting {
	var changes []Setting
	for _, container := range object.Containers(in.Shipped) {
		for _, live := range object.Containers(in.Live) {
			from, to := repository(object.String(container, "image")), repository(object.String(live, "image"))
			if object.String(live, "name") != object.String(container, "name") || path.Dir(from) == path.Dir(to) {
				continue
			}
			// Shorten both to the prefix that a mirror replaces.
			for path.Base(from) == path.Base(to) && strings.Contains(from, "/") && strings.Contains(to, "/") {
				from, to = path.Dir(from), path.Dir(to)
			}
			changes = append(changes, Setting{Shipped: from, Live: to})
		}
	}
	return changes
}

func repository(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon]
	}
	return image
}

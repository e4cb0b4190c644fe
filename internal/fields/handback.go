package fields

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
)

// Manager is a field manager, with the way in which it writes. It is zero if none is known.
type Manager struct {
	Name      string                            `json:"name,omitempty"`
	Operation metav1.ManagedFieldsOperationType `json:"operation,omitempty"`
}

// InstallerOf returns the manager that has made a workload or a Service among the objects, or else a known tool that has written one.
// No controller changes a selector, so its owner gives away any tool, whatever that calls itself.
func InstallerOf(objects []*object.Object) (found Manager) {
	selector := object.FieldPath{}.Field("spec", "selector")
	for _, live := range objects {
		owners := object.Owners(live, selector)
		for _, entry := range live.GetManagedFields() {
			manager := Manager{entry.Manager, entry.Operation}
			switch {
			case entry.Manager == object.RepairManager, entry.Manager == object.Untracked, entry.Subresource != "":
			case object.RefOf(live).KeepsPodsRunning() && slices.Contains(owners, entry.Manager):
				return manager
			case object.IsInstallTool(entry.Manager):
				found = cmp.Or(found, manager)
			}
		}
	}
	return found
}

// HandedBack returns an object's managedFields without the repair's manager, and whether that changes them.
// What the repair has created becomes the heir's. What it has patched becomes nobody's, since the heir would
// remove a field that it does not ship.
func HandedBack(live *object.Object, heir Manager) (entries []metav1.ManagedFieldsEntry, changed bool) {
	all := live.GetManagedFields()
	hasHeir := slices.ContainsFunc(all, func(entry metav1.ManagedFieldsEntry) bool { return Manager{entry.Manager, entry.Operation} == heir })
	for _, entry := range all {
		created := entry.Operation == metav1.ManagedFieldsOperationApply
		switch {
		case entry.Manager != object.RepairManager, created && heir == Manager{}:
			entries = append(entries, entry)
		case created && !hasHeir:
			entry.Manager, entry.Operation = heir.Name, heir.Operation
			entries, changed = append(entries, entry), true
		default:
			changed = true
		}
	}
	return entries, changed && len(entries) > 0
}

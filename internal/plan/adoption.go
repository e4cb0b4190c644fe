package plan

import (
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
)

// adopts reports whether adoption makes a manager's fields of a live object the release's.
func adopts(live *object.Object, manager string) bool {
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

// whyAdopted says whose a live object has been.
func whyAdopted(live *object.Object) string {
	if release := object.ReleaseOf(live); release != "" {
		return "it moves from release " + release
	}
	managers := object.Owners(live, nil)
	for _, manager := range managers {
		if release, ours := strings.CutPrefix(manager, object.ManagerPrefix); ours {
			return "left in the cluster by release " + release
		}
	}
	for _, manager := range managers {
		if tool := object.ToolOf(manager); tool != "" {
			return "installed by " + tool
		}
	}
	return "installed by another tool"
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
		adopted := adopting && entry.Manager != manager && adopts(live, entry.Manager)
		if object.String(fields, "subresource") == "" && (ownPatch || adopted) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// needsAdoption is true only until the release has once applied the object.
func (t *Target) needsAdoption() bool {
	if t.Live == nil {
		return false
	} else if object.ReleaseOf(t.Live) == t.release {
		return t.entry.Digest == "" && wasGivenBackToHelm(t.Live)
	}
	return t.entry.Digest == "" || writtenByAnotherRelease(t.Live, t.manager)
}

func writtenByAnotherRelease(live *object.Object, ours string) bool {
	return slices.ContainsFunc(object.Owners(live, nil), func(manager string) bool {
		return manager != ours && strings.HasPrefix(manager, object.ManagerPrefix)
	})
}

// owners tells the release's fields from others' in one live object.
type owners struct {
	live     *object.Object
	manager  string
	adopting bool
}

func (t *Target) owners() owners {
	return owners{live: t.Live, manager: t.manager, adopting: t.Adopting}
}

func (o owners) isUs(manager string) bool {
	return manager == o.manager || (o.adopting && adopts(o.live, manager))
}

func (o owners) fields() map[string]any {
	if o.live == nil {
		return nil
	}
	return o.live.Object
}

func (o owners) all(path object.FieldPath) []string {
	if o.live == nil {
		return nil
	}
	return object.Holders(o.live, path)
}

func (o owners) ourManagers() []string {
	return slices.DeleteFunc(append(o.all(nil), o.manager), func(manager string) bool { return !o.isUs(manager) })
}

func (o owners) ours(path object.FieldPath) bool { return slices.ContainsFunc(o.all(path), o.isUs) }

func (o owners) foreign(path object.FieldPath) []string {
	return slices.DeleteFunc(o.all(path), o.isUs)
}

// registryChanges finds containers whose image would come from another place than now.
func registryChanges(t *Target) []Setting {
	var changes []Setting
	for _, container := range object.Containers(t.Object) {
		for _, live := range object.Containers(t.Live) {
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

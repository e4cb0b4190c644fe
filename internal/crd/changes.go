package crd

import (
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// Change is a schema that live objects will pass through, and that may drop what they hold now.
type Change struct {
	// Read is the resource that shows the objects as Old has them. It is zero if none does.
	Read object.Resource
	// Partial means that Read is another version than Old, and may hide some of its fields.
	Partial  bool
	Old, New Schema
	// Reaches reports whether a live object will pass through the new schema.
	Reaches func(live *object.Object) bool
}

// SchemaChanges returns what the live objects must be checked against. Most runs have none.
// Rewritten holds the resource through which the run may write over each of the release's objects.
func (u Update) SchemaChanges(rewritten map[object.Ref]object.Resource) []Change {
	changes := u.changedSchemas()
	if u.willConvertByWebhook() {
		return changes
	}
	// Without a webhook, a write in any version drops the stored fields that this version lacks.
	stored, written := object.StorageVersion(u.Live), slices.Collect(maps.Values(rewritten))
	for n, resource := range object.DefinedResources(u.Sent) {
		takesOver := n == 0 && !servesAll(u.Sent, object.DefinedResources(u.Live))
		if resource.Version == stored || (!slices.Contains(written, resource) && !takesOver) {
			continue
		}
		changes = append(changes, u.schemaChange(stored, SchemaOf(u.Sent, resource.Version), func(live *object.Object) bool {
			return rewritten[object.RefOf(live)] == resource || (takesOver && !servesAll(u.Sent, writtenThrough(live, u.Live)))
		})...)
	}
	return changes
}

// writtenThrough returns the resources of a CRD that an object has been written in, or all if that is not known.
func writtenThrough(live, crd *object.Object) []object.Resource {
	entries := object.Maps(live.Object, "metadata", "managedFields")
	lost := len(entries) == 0 || slices.Contains(object.Owners(live, nil), object.Untracked)
	return slices.DeleteFunc(object.DefinedResources(crd), func(resource object.Resource) bool {
		return !lost && !slices.ContainsFunc(entries, func(entry map[string]any) bool {
			return object.String(entry, "apiVersion") == resource.GroupVersion().String()
		})
	})
}

func servesAll(crd *object.Object, resources []object.Resource) bool {
	served := object.DefinedResources(crd)
	return !slices.ContainsFunc(resources, func(resource object.Resource) bool { return !slices.Contains(served, resource) })
}

// changedSchemas covers what the write of a CRD changes: each version's schema, and the version that is stored.
func (u Update) changedSchemas() (changes []Change) {
	if !u.Changes {
		return nil
	}
	next, all := u.Sent, func(*object.Object) bool { return true }
	storage, oldStorage := object.StorageVersion(next), object.StorageVersion(u.Live)
	stored := append(object.Strings(u.Live.Object, "status", "storedVersions"), oldStorage)
	if len(u.DroppedVersions()) > 0 {
		// A migration rewrites every object under the live CRD, so afterwards one version is stored.
		version := u.MigrationVersion()
		if !convertsByWebhook(u.Live) && version != oldStorage {
			changes = u.schemaChange(oldStorage, SchemaOf(u.Live, version), all)
		}
		if SchemaOf(u.Live, version).OpenAPI != nil {
			oldStorage = version
		}
		stored = []string{version}
	}
	for _, entry := range object.Maps(u.Live.Object, "spec", "versions") {
		version := object.String(entry, "name")
		if slices.Contains(stored, version) || object.Bool(entry, "served") {
			changes = append(changes, u.schemaChange(version, SchemaOf(next, version), func(live *object.Object) bool {
				// Objects pass through a version that stores nothing only when someone writes them in it.
				return slices.Contains(stored, version) || version == storage ||
					slices.Contains(writtenThrough(live, u.Live), u.resourceShowing(version))
			})...)
		}
	}
	// Without a webhook, the next write stores an object's fields as they are under the new storage version.
	if storage != oldStorage && !u.willConvertByWebhook() {
		changes = append(changes, u.schemaChange(oldStorage, SchemaOf(next, storage), all)...)
	}
	return changes
}

// schemaChange returns the step from a version of the live CRD to a schema, or none if that can drop nothing.
func (u Update) schemaChange(from string, to Schema, reaches func(*object.Object) bool) []Change {
	change := Change{Read: u.resourceShowing(from), Old: SchemaOf(u.Live, from), New: to, Reaches: reaches}
	if to.OpenAPI == nil || change.Old.equal(to) {
		return nil
	}
	change.Partial = change.Read.Version != from && !change.Old.equal(SchemaOf(u.Live, change.Read.Version))
	return []Change{change}
}

// resourceShowing returns where objects can be read as a version of the live CRD has them.
func (u Update) resourceShowing(version string) object.Resource {
	served := object.DefinedResources(u.Live)
	if at := slices.IndexFunc(served, func(r object.Resource) bool { return r.Version == version }); at >= 0 {
		return served[at]
	}
	if len(served) > 0 && !convertsByWebhook(u.Live) {
		return served[0]
	}
	return object.Resource{}
}

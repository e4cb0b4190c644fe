package plan

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Schema is one version of a CRD, before or after the run.
type Schema struct {
	Version string
	OpenAPI map[string]any
	// KeepsUnknown is the CRD's spec.preserveUnknownFields.
	KeepsUnknown bool
}

// SchemaChange is a schema that live objects will pass through, and that may drop what they hold now.
type SchemaChange struct {
	// Read is the resource that shows the objects as Old has them. It is zero if none does.
	Read Resource
	// Partial means that Read is another version than Old, and may hide some of its fields.
	Partial  bool
	Old, New Schema
	// Reaches reports whether a live object will pass through the new schema.
	Reaches func(live *object.Object) bool
}

// SchemaChanges returns what the live objects of a CRD must be checked against. Most runs have none.
func (a *Analysis) SchemaChanges(crd *Target) []SchemaChange {
	if !crd.Ref.Is(object.CRD) || crd.Live == nil {
		return nil
	}
	changes, next := crd.changedSchemas(), cmp.Or(crd.Send, crd.Object)
	if crd.willConvertByWebhook() {
		return changes
	}
	// Without a webhook, a write in any version drops the stored fields that this version lacks.
	for _, resource := range DefinedResources(next) {
		rewritten := map[object.Ref]bool{}
		for _, t := range a.Targets {
			if t.Resource == resource && t.mayRewrite() {
				rewritten[t.Ref] = true
			}
		}
		takesOver := resource == DefinedResources(next)[0] && !servesAll(next, DefinedResources(crd.Live))
		if resource.Version != StorageVersion(crd.Live) && (len(rewritten) > 0 || takesOver) {
			changes = append(changes, crd.schemaChange(StorageVersion(crd.Live), SchemaOf(next, resource.Version),
				func(live *object.Object) bool {
					return rewritten[object.RefOf(live)] || (takesOver && !servesAll(next, writtenThrough(live, crd.Live)))
				})...)
		}
	}
	return changes
}

// OthersCRDs names the CRDs from outside the release that decide whether its writes drop a field.
func (a *Analysis) OthersCRDs() []object.Ref {
	crds := map[object.Ref]bool{}
	for _, t := range a.Targets {
		if !t.Ref.IsBuiltIn() && !t.OwnKind && t.Served() && t.mayRewrite() && len(a.Snapshot.APIs.Kinds[t.Ref.GroupKind()]) > 1 {
			crds[object.NewRef(object.CRD, "", t.Resource.GroupResource().String())] = true
		}
	}
	return object.SortedRefs(crds)
}

// UnchangedCRD returns a target for a live CRD that the run leaves alone.
func UnchangedCRD(live *object.Object) *Target {
	return &Target{Desired: Desired{Ref: object.RefOf(live), Object: live}, Live: live}
}

// mayRewrite reports whether the run may write over an object that exists.
func (t *Target) mayRewrite() bool {
	return t.Action == Update || t.Action == Adopt || t.Action == Postpone
}

// writtenThrough returns the resources of a CRD that an object has been written in, or all if that is not known.
func writtenThrough(live, crd *object.Object) []Resource {
	entries := object.Maps(live.Object, "metadata", "managedFields")
	lost := len(entries) == 0 || slices.Contains(object.Owners(live, nil), object.Untracked)
	return slices.DeleteFunc(DefinedResources(crd), func(resource Resource) bool {
		return !lost && !slices.ContainsFunc(entries, func(entry map[string]any) bool {
			return object.String(entry, "apiVersion") == resource.GroupVersion().String()
		})
	})
}

func servesAll(crd *object.Object, resources []Resource) bool {
	served := DefinedResources(crd)
	return !slices.ContainsFunc(resources, func(resource Resource) bool { return !slices.Contains(served, resource) })
}

// changedSchemas covers what the write of a CRD changes: each version's schema, and the version that is stored.
func (t *Target) changedSchemas() (changes []SchemaChange) {
	if t.Action == "" {
		return nil
	}
	next, all := cmp.Or(t.Send, t.Object), func(*object.Object) bool { return true }
	storage, oldStorage := StorageVersion(next), StorageVersion(t.Live)
	stored := append(object.Strings(t.Live.Object, "status", "storedVersions"), oldStorage)
	if len(t.DroppedVersions()) > 0 {
		// A migration rewrites every object under the live CRD, so afterwards one version is stored.
		version := t.migrationVersion()
		if !convertsByWebhook(t.Live) && version != oldStorage {
			changes = t.schemaChange(oldStorage, SchemaOf(t.Live, version), all)
		}
		if SchemaOf(t.Live, version).OpenAPI != nil {
			oldStorage = version
		}
		stored = []string{version}
	}
	for _, entry := range object.Maps(t.Live.Object, "spec", "versions") {
		version := object.String(entry, "name")
		if slices.Contains(stored, version) || object.Bool(entry, "served") {
			changes = append(changes, t.schemaChange(version, SchemaOf(next, version), func(live *object.Object) bool {
				// Objects pass through a version that stores nothing only when someone writes them in it.
				return slices.Contains(stored, version) || version == storage ||
					slices.Contains(writtenThrough(live, t.Live), t.resourceShowing(version))
			})...)
		}
	}
	// Without a webhook, the next write stores an object's fields as they are under the new storage version.
	if storage != oldStorage && !t.willConvertByWebhook() {
		changes = append(changes, t.schemaChange(oldStorage, SchemaOf(next, storage), all)...)
	}
	return changes
}

// schemaChange returns the step from a version of the live CRD to a schema, or none if that can drop nothing.
func (t *Target) schemaChange(from string, to Schema, reaches func(*object.Object) bool) []SchemaChange {
	change := SchemaChange{Read: t.resourceShowing(from), Old: SchemaOf(t.Live, from), New: to, Reaches: reaches}
	if to.OpenAPI == nil || change.Old.equal(to) {
		return nil
	}
	change.Partial = change.Read.Version != from && !change.Old.equal(SchemaOf(t.Live, change.Read.Version))
	return []SchemaChange{change}
}

// resourceShowing returns where objects can be read as a version of the live CRD has them.
func (t *Target) resourceShowing(version string) Resource {
	served := DefinedResources(t.Live)
	if at := slices.IndexFunc(served, func(r Resource) bool { return r.Version == version }); at >= 0 {
		return served[at]
	}
	if len(served) > 0 && !convertsByWebhook(t.Live) {
		return served[0]
	}
	return Resource{}
}

func convertsByWebhook(crd *object.Object) bool {
	return object.String(crd.Object, "spec", "conversion", "strategy") == "Webhook"
}

// willConvertByWebhook also covers a conversion that a controller has added, and that the write leaves alone.
func (t *Target) willConvertByWebhook() bool {
	strategy := []string{"spec", "conversion", "strategy"}
	if object.String(t.Object.Object, strategy...) != "" {
		return convertsByWebhook(t.Object)
	}
	return convertsByWebhook(t.Live) && len(t.owners().foreign(object.FieldPath{}.Field(strategy...))) > 0
}

// NeedsDeadConversion reports whether reading a live CRD's objects in a version calls a webhook without endpoints.
func (s Snapshot) NeedsDeadConversion(crd *object.Object, version string) bool {
	service, _, converts := webhook.CalledService(crd)
	stored := object.Strings(crd.Object, "status", "storedVersions")
	return converts && s.LacksEndpoints(service) && !slices.Equal(stored, []string{version})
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

// sameButForProse ignores descriptions, which change in most releases and judge nothing.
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

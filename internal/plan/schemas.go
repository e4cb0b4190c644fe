package plan

import (
	"maps"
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

// SchemaChange is a schema that live objects will pass through, and have not passed through so far.
type SchemaChange struct {
	// Read is the resource that shows the objects as Old has them. It is zero if none does.
	Read     Resource
	Old, New Schema
	// Stores is false for a version that objects only pass through when someone writes them in it.
	Stores bool
}

// Reaches reports whether a live object will pass through the new schema.
func (c SchemaChange) Reaches(live *object.Object) bool {
	return c.Stores || slices.ContainsFunc(object.Maps(live.Object, "metadata", "managedFields"),
		func(entry map[string]any) bool {
			return object.String(entry, "apiVersion") == c.Read.Group+"/"+c.New.Version
		})
}

// SchemaChanges returns what the live objects of a CRD must be checked against. Most runs have none.
func (t *Target) SchemaChanges() (changes []SchemaChange) {
	if !t.Ref.Is(object.CRD) || t.Live == nil || t.Action == "" {
		return nil
	}
	next := t.Object
	if t.Send != nil {
		next = t.Send
	}
	add := func(from string, to Schema, stores bool) {
		change := SchemaChange{Read: t.resourceShowing(from), Old: schemaOf(t.Live, from), New: to, Stores: stores}
		if to.OpenAPI != nil && !change.Old.equal(to) {
			changes = append(changes, change)
		}
	}
	storage, oldStorage := StorageVersion(next), StorageVersion(t.Live)
	stored := append(object.Strings(t.Live.Object, "status", "storedVersions"), oldStorage)
	if len(t.DroppedVersions()) > 0 {
		// A migration rewrites every object under the live CRD, so afterwards one version is stored.
		version := t.migrationVersion()
		if !convertsByWebhook(t.Live) && version != oldStorage {
			add(oldStorage, schemaOf(t.Live, version), true)
		}
		if schemaOf(t.Live, version).OpenAPI != nil {
			oldStorage = version
		}
		stored = []string{version}
	}
	for _, entry := range object.Maps(t.Live.Object, "spec", "versions") {
		version := object.String(entry, "name")
		stores := slices.Contains(stored, version) || version == storage
		if slices.Contains(stored, version) || object.Bool(entry, "served") {
			add(version, schemaOf(next, version), stores)
		}
	}
	// Without a webhook, the next write stores an object's fields as they are under the new storage version.
	if storage != oldStorage && !t.willConvertByWebhook() {
		add(oldStorage, schemaOf(next, storage), true)
	}
	return changes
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

func schemaOf(crd *object.Object, version string) Schema {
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
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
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

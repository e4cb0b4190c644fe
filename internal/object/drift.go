package object

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// Drift returns the fields of sent that manager does not own in live.
//
// Whoever changes or removes a field takes it from its manager. So ownership shows drift exactly,
// without a dry-run, and whatever the server's defaults and mutating webhooks made of the value.
func Drift(sent, live *Object, manager string) []string {
	walk := driftWalk{}
	var applied *fieldpath.Set
	for _, entry := range managedFields(live) {
		fields := Map(entry, "fieldsV1")
		switch {
		case String(entry, "manager") != manager:
			walk.others = append(walk.others, fields)
		case String(entry, "operation") == "Apply":
			applied = decodeFieldSet(fields)
		default:
			walk.patched = fields
		}
	}
	walk.fields(nil, withoutIdentity(sent), live.Object, applied)
	return walk.drifted
}

// decodeFieldSet returns nil for a malformed set, so that all fields count as drifted and are applied again.
func decodeFieldSet(fieldsV1 map[string]any) *fieldpath.Set {
	set := &fieldpath.Set{}
	encoded, err := json.Marshal(fieldsV1)
	if err != nil || set.FromJSON(bytes.NewReader(encoded)) != nil {
		return nil
	}
	return set
}

// withoutIdentity leaves out the fields that name an object, since no manager owns them.
func withoutIdentity(o *Object) map[string]any {
	fields, metadata := maps.Clone(o.Object), maps.Clone(Map(o.Object, "metadata"))
	for _, name := range []string{"name", "namespace", "generateName"} {
		delete(metadata, name)
	}
	fields["metadata"] = metadata
	delete(fields, "apiVersion")
	delete(fields, "kind")
	return fields
}

// driftWalk descends through a sent object, its live form and the manager's field set together.
// In its methods, owned is nil for a field that the manager lost, and empty for one that it owns as a whole.
type driftWalk struct {
	// patched is the fieldsV1 of what the manager itself set by a patch, such as a scale-up.
	patched map[string]any
	// others holds the fieldsV1 of each other manager.
	others  []map[string]any
	drifted []string
}

func (w *driftWalk) value(path FieldPath, sent, live any, owned *fieldpath.Set) {
	switch typed := sent.(type) {
	case nil:
	case map[string]any:
		w.mapValue(path, typed, live, owned)
	case []any:
		w.listValue(path, typed, live, owned)
	default:
		if owned == nil && (Map(w.patched, path.Keys()...) == nil || !Matches(sent, live)) {
			w.report(path)
		}
	}
}

func (w *driftWalk) mapValue(path FieldPath, sent map[string]any, live any, owned *fieldpath.Set) {
	switch {
	case owned == nil && (w.replacedWhole(path) || (len(sent) > 0 && live == nil)):
		w.report(path)
	case owned != nil && owned.Empty():
		// An atomic map looks the same as one whose every field was taken; the value tells them apart.
		if len(sent) > 0 && !Matches(sent, live) {
			w.report(path)
		}
	default:
		liveFields, _ := live.(map[string]any)
		w.fields(path, sent, liveFields, owned)
	}
}

func (w *driftWalk) fields(path FieldPath, sent, live map[string]any, owned *fieldpath.Set) {
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		element := fieldpath.FieldNameElement(name)
		w.value(path.with(element), sent[name], live[name], ownedBelow(owned, element))
	}
}

func (w *driftWalk) listValue(path FieldPath, sent []any, live any, owned *fieldpath.Set) {
	switch {
	case owned == nil && (len(sent) > 0 || w.replacedWhole(path)):
		w.report(path)
	case owned != nil && !owned.Empty():
		w.items(path, sent, itemsOf[map[string]any](live), owned)
	}
}

func (w *driftWalk) items(path FieldPath, sent []any, live []map[string]any, owned *fieldpath.Set) {
	elements := slices.AppendSeq(slices.Collect(owned.Members.All()), owned.Children.All())
	for _, item := range sent {
		at := slices.IndexFunc(elements, func(element fieldpath.PathElement) bool { return selectsItem(element, item) })
		if at < 0 {
			w.report(path)
			return
		}
		if element := elements[at]; element.Key != nil {
			w.value(path.with(element), item, findItem(live, element), ownedBelow(owned, element))
		}
	}
}

func (w *driftWalk) report(path FieldPath) { w.drifted = append(w.drifted, path.String()) }

// replacedWhole reports whether another manager owns path as one atomic value.
func (w *driftWalk) replacedWhole(path FieldPath) bool {
	keys := path.Keys()
	return slices.ContainsFunc(w.others, func(fields map[string]any) bool {
		node := Map(fields, keys...)
		return node != nil && len(node) == 0
	})
}

// ownedBelow returns the part of a set under one element, or nil if the set has nothing there.
func ownedBelow(set *fieldpath.Set, element fieldpath.PathElement) *fieldpath.Set {
	if set == nil {
		return nil
	}
	if below, found := set.Children.Get(element); found {
		return below
	}
	if set.Members.Has(element) {
		return &fieldpath.Set{}
	}
	return nil
}

func findItem(items []map[string]any, element fieldpath.PathElement) map[string]any {
	for _, item := range items {
		if selectsItem(element, item) {
			return item
		}
	}
	return nil
}

// selectsItem reports whether a path element stands for a list item.
func selectsItem(element fieldpath.PathElement, item any) bool {
	if element.Value != nil {
		return value.Equals(*element.Value, value.NewValueInterface(item))
	}
	fields, isMap := item.(map[string]any)
	if !isMap || element.Key == nil {
		return false
	}
	for _, key := range *element.Key {
		given, present := fields[key.Name]
		if !present && key.Name == "protocol" {
			given, present = "TCP", true
		}
		// A key field that the item leaves out has its default, which only the server knows.
		if present && !value.Equals(key.Value, value.NewValueInterface(given)) {
			return false
		}
	}
	return true
}

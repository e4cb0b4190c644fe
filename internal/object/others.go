package object

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// OwnedField is a field, and a manager that has set it.
type OwnedField struct {
	Path    FieldPath
	Manager string
}

// FieldsOfOthers returns the list items and values under a path that other managers own, and that the given one has no part in.
func FieldsOfOthers(live *Object, manager string, under FieldPath) (fields []OwnedField) {
	ours, others := &fieldpath.Set{}, map[string]*fieldpath.Set{}
	for _, entry := range managedFields(live) {
		name := String(entry, "manager")
		switch set := decodeFieldSet(Map(Map(entry, "fieldsV1"), under.Keys()...)); {
		case set == nil:
		case name == manager:
			ours = ours.Union(set)
		case others[name] != nil:
			others[name] = others[name].Union(set)
		default:
			others[name] = set
		}
	}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		for _, path := range beyond(under, others[name], ours) {
			fields = append(fields, OwnedField{path, name})
		}
	}
	return fields
}

// beyond descends through theirs, and stops at each list item and value that ours, which may be nil, lacks.
func beyond(path FieldPath, theirs, ours *fieldpath.Set) (paths []FieldPath) {
	elements := slices.AppendSeq(slices.Collect(theirs.Members.All()), theirs.Children.All())
	slices.SortFunc(elements, fieldpath.PathElement.Compare)
	for _, element := range slices.CompactFunc(elements, fieldpath.PathElement.Equals) {
		theirsBelow, oursBelow := ownedBelow(theirs, element), ownedBelow(ours, element)
		if oursBelow == nil && (element.FieldName == nil || theirsBelow.Empty()) {
			paths = append(paths, path.with(element))
		} else {
			paths = append(paths, beyond(path.with(element), theirsBelow, oursBelow)...)
		}
	}
	return paths
}

// NamedItems returns the named list items that paths lead to, or whose list they lead to.
func NamedItems(o *Object, paths []FieldPath) (items []FieldPath) {
	for _, path := range paths {
		if path[len(path)-1].FieldName == nil {
			items = append(items, path)
		}
		list, _ := path.In(o).([]any)
		for _, name := range slices.Sorted(maps.Keys(byName(list))) {
			items = append(items, path.Item(name))
		}
	}
	return items
}

// IsOwned reports whether any manager has a named item, whatever the key of its list is.
func IsOwned(live *Object, item FieldPath) bool {
	list, value := item[:len(item)-1], item.In(live)
	entries := managedFields(live)
	return len(entries) == 0 || slices.ContainsFunc(entries, func(entry map[string]any) bool {
		fields := Map(Map(entry, "fieldsV1"), list.Keys()...)
		set := decodeFieldSet(fields)
		if fields == nil || set == nil {
			return false
		}
		elements := slices.AppendSeq(slices.Collect(set.Members.All()), set.Children.All())
		return len(fields) == 0 || slices.ContainsFunc(elements, func(element fieldpath.PathElement) bool { return selectsItem(element, value) })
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

// decodeFieldSet returns nil for a malformed set.
func decodeFieldSet(fieldsV1 map[string]any) *fieldpath.Set {
	set := &fieldpath.Set{}
	encoded, err := json.Marshal(fieldsV1)
	if err != nil || set.FromJSON(bytes.NewReader(encoded)) != nil {
		return nil
	}
	return set
}

package object

import (
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// holder is what one entry of managedFields has of one field.
type holder struct {
	manager string
	applied bool
	// fields is the entry's fieldsV1 below the field. It is empty if the entry has the field as one value.
	fields map[string]any
}

// holders are the managers of one field. They also tell how the server merges it, which spares reading the schema.
type holders []holder

func holdersOf(live *Object) (all holders) {
	for _, entry := range managedFields(live) {
		if String(entry, "subresource") != "status" {
			all = append(all, holder{String(entry, "manager"), String(entry, "operation") == "Apply", Map(entry, "fieldsV1")})
		}
	}
	return all
}

// below takes a key of fieldsV1.
func (h holders) below(key string) (below holders) {
	for _, one := range h {
		if one.fields = Map(one.fields, key); one.fields != nil {
			below = append(below, one)
		}
	}
	return below
}

// isWhole reports whether the field is held, and by each manager as one value.
func (h holders) isWhole() bool {
	return len(h) > 0 && !slices.ContainsFunc(h, func(one holder) bool { return len(one.fields) > 0 })
}

func (h holders) include(manager string) bool {
	return slices.ContainsFunc(h, func(one holder) bool { return one.manager == manager })
}

func (h holders) areControllers() bool {
	return len(h) > 0 && !slices.ContainsFunc(h, func(one holder) bool { return !IsController(one.manager) })
}

// heldPart is a field or an item that some manager holds.
type heldPart struct {
	key     string
	element fieldpath.PathElement
}

// parts returns those that one of the holders has, in order. The key "." is the field itself, and is left out.
func (h holders) parts() (parts []heldPart) {
	var keys []string
	for _, one := range h {
		keys = slices.AppendSeq(keys, maps.Keys(one.fields))
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if name, isField := strings.CutPrefix(key, "f:"); isField {
			parts = append(parts, heldPart{key, fieldpath.FieldNameElement(name)})
		} else if element, err := fieldpath.DeserializePathElement(key); err == nil {
			parts = append(parts, heldPart{key, element})
		}
	}
	return parts
}

// in returns the part's value within that of its parent, or nil.
func (c heldPart) in(parent any) any {
	if fields, _ := parent.(map[string]any); c.element.FieldName != nil {
		return fields[*c.element.FieldName]
	}
	items, _ := parent.([]any)
	if at := slices.IndexFunc(items, func(item any) bool { return selectsItem(c.element, item) }); at >= 0 {
		return items[at]
	}
	return nil
}

// Unsent returns the fields and keyed items that some manager holds and that are not sent, apart from metadata and status.
func Unsent(live, sent *Object) (paths []FieldPath) {
	var walk func(path FieldPath, live, sent any, held holders)
	walk = func(path FieldPath, live, sent any, held holders) {
		for _, part := range held.parts() {
			switch below := path.with(part.element); {
			case below.Under("metadata"), below.Under("status"), part.in(live) == nil:
			case part.in(sent) == nil && !isShared(held.below(part.key)):
				paths = append(paths, below)
			default:
				walk(below, part.in(live), part.in(sent), held.below(part.key))
			}
		}
	}
	walk(nil, live.Object, sent.Object, holdersOf(live))
	return paths
}

// isShared reports whether several managers hold parts of a field, so that each part may have another fate.
func isShared(held holders) bool { return len(held) > 1 && !held.isWhole() }

// IsApplied reports whether a manager holds a field through a server-side apply.
func IsApplied(live *Object, path FieldPath) bool {
	return slices.ContainsFunc(holdersOf(live), func(one holder) bool { return one.applied && Map(one.fields, path.Keys()...) != nil })
}

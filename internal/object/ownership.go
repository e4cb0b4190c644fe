package object

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// FieldPath names a field as managedFields does.
type FieldPath fieldpath.Path

// Field extends the path by field names.
func (p FieldPath) Field(names ...string) FieldPath {
	path := append(make(FieldPath, 0, len(p)+len(names)), p...)
	for _, name := range names {
		path = append(path, fieldpath.FieldNameElement(name))
	}
	return path
}

// Item extends the path by the list item with the given name.
func (p FieldPath) Item(name string) FieldPath {
	return p.with(fieldpath.KeyElementByFields("name", name))
}

func (p FieldPath) with(element fieldpath.PathElement) FieldPath {
	return append(slices.Clip(p), element)
}

// LastName returns the name of the field, or "" for a list's item.
func (p FieldPath) LastName() string {
	if len(p) == 0 || p[len(p)-1].FieldName == nil {
		return ""
	}
	return *p[len(p)-1].FieldName
}

// Keys returns the keys that lead to the field in the fieldsV1 of a managedFields entry.
func (p FieldPath) Keys() []string {
	keys := make([]string, len(p))
	for i, element := range p {
		keys[i] = serialize(element)
	}
	return keys
}

// String returns the path as people write it, such as spec.containers[web].image.
func (p FieldPath) String() string {
	var text strings.Builder
	for _, element := range p {
		if element.FieldName != nil {
			text.WriteString("." + *element.FieldName)
		} else {
			text.WriteString("[" + itemLabel(element) + "]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// itemLabel returns a list item's name, or else its whole key as JSON.
func itemLabel(element fieldpath.PathElement) string {
	if element.Key != nil {
		for _, field := range *element.Key {
			if field.Name == "name" && field.Value.IsString() && field.Value.AsString() != "" {
				return field.Value.AsString()
			}
		}
	}
	_, key, _ := strings.Cut(serialize(element), ":")
	return key
}

func serialize(element fieldpath.PathElement) string {
	// Only an element that selects nothing fails to serialize.
	key, _ := fieldpath.SerializePathElement(element)
	return key
}

// Owners returns the field managers that own the field at path, or something below it.
func Owners(live *Object, path FieldPath) []string {
	// Callers ask about every key of a ConfigMap, so this looks one path up and decodes no field set.
	keys := path.Keys()
	var owners []string
	for _, entry := range managedFields(live) {
		if Map(Map(entry, "fieldsV1"), keys...) != nil {
			owners = append(owners, String(entry, "manager"))
		}
	}
	return owners
}

func managedFields(live *Object) []map[string]any {
	return Maps(live.Object, "metadata", "managedFields")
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

// Under reports whether the path starts with these field names.
func (p FieldPath) Under(names ...string) bool {
	return len(p) >= len(names) && slices.Equal(p[:len(names)].Keys(), FieldPath{}.Field(names...).Keys())
}

// PointerIn returns the pointer to the field in an object. It ends at the first part that the object lacks, and also returns
// the path up to there. An item that is lacking is the one after the last.
func (p FieldPath) PointerIn(o *Object) (pointer Pointer, reached FieldPath) {
	var value any = o.Object
	for n, element := range p {
		key := "-"
		items, _ := value.([]any)
		if element.FieldName != nil {
			key = *element.FieldName
		} else if at := slices.IndexFunc(items, func(item any) bool { return selectsItem(element, item) }); at >= 0 {
			key = strconv.Itoa(at)
		}
		if pointer, value = pointer.Below(key), child(value, key); value == nil {
			return pointer, p[:n+1]
		}
	}
	return pointer, p
}

// IndexIn returns the place in its list of the item that the path names, or -1.
func (p FieldPath) IndexIn(o *Object) int {
	items, _ := p[:len(p)-1].In(o).([]any)
	return slices.IndexFunc(items, func(item any) bool { return selectsItem(p[len(p)-1], item) })
}

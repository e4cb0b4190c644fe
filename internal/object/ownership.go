package object

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"
)

// FieldPath is a path in the notation of managedFields: "f:name" for a field, "k:{...}" for a list item.
type FieldPath []string

// Field extends the path by field names.
func (p FieldPath) Field(names ...string) FieldPath {
	path := slices.Clone(p)
	for _, name := range names {
		path = append(path, "f:"+name)
	}
	return path
}

// Item extends the path by the list item with the given DNS name.
func (p FieldPath) Item(name string) FieldPath {
	return append(slices.Clone(p), `k:{"name":"`+name+`"}`)
}

// String returns the path as people write it.
func (p FieldPath) String() string {
	var text strings.Builder
	for _, element := range p {
		if name, isField := strings.CutPrefix(element, "f:"); isField {
			text.WriteString("." + name)
			continue
		}
		key := itemKey(element)
		if name := String(key, "name"); name != "" {
			text.WriteString("[" + name + "]")
		} else {
			text.WriteString("[" + element[2:] + "]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// Owners returns the field managers that own the field at path, or something below it.
func Owners(live *Object, path FieldPath) []string {
	var owners []string
	for _, entry := range Maps(live.Object, "metadata", "managedFields") {
		if Map(Map(entry, "fieldsV1"), path...) != nil {
			owners = append(owners, String(entry, "manager"))
		}
	}
	return owners
}

// Drift returns the fields of sent that manager does not own in live.
//
// Whoever changes or removes a field takes it from its manager. So ownership shows drift exactly,
// without a dry-run, and whatever the server's defaults and mutating webhooks made of the value.
func Drift(sent, live *Object, manager string) []string {
	walk := driftWalk{}
	var owned map[string]any
	for _, entry := range Maps(live.Object, "metadata", "managedFields") {
		switch {
		case String(entry, "manager") != manager:
			walk.others = append(walk.others, Map(entry, "fieldsV1"))
		case String(entry, "operation") == "Apply":
			owned = Map(entry, "fieldsV1")
		default:
			walk.patched = Map(entry, "fieldsV1")
		}
	}
	want := maps.Clone(sent.Object)
	metadata := maps.Clone(Map(want, "metadata"))
	want["metadata"] = metadata
	for _, identity := range []string{"name", "namespace", "generateName"} {
		delete(metadata, identity)
	}
	delete(want, "apiVersion")
	delete(want, "kind")
	walk.fields(nil, want, live.Object, owned)
	return walk.drifted
}

type driftWalk struct {
	// patched holds what the manager itself set by a patch, such as a scale-up.
	patched map[string]any
	others  []map[string]any
	drifted []string
}

func (w *driftWalk) value(path FieldPath, want, have any, owned map[string]any) {
	wantMap, isMap := want.(map[string]any)
	wantList, isList := want.([]any)
	switch {
	case want == nil, !isMap && !isList && Map(w.patched, path...) != nil && Matches(want, have):
	case isMap && len(wantMap) == 0, isList && len(wantList) == 0:
		if owned == nil && w.replacedWhole(path) {
			w.found(path)
		}
	case owned == nil && (!isMap || have == nil || w.replacedWhole(path)):
		w.found(path)
	case isMap && owned != nil && len(owned) == 0:
		// An atomic map looks the same as one whose every field was taken; the value tells them apart.
		if !Matches(want, have) {
			w.found(path)
		}
	case isMap:
		haveMap, _ := have.(map[string]any)
		w.fields(path, wantMap, haveMap, owned)
	case isList && len(owned) > 0:
		w.items(path, wantList, itemsOf[map[string]any](have), owned)
	}
}

func (w *driftWalk) fields(path FieldPath, want, have, owned map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		w.value(path.Field(name), want[name], have[name], Map(owned, "f:"+name))
	}
}

func (w *driftWalk) items(path FieldPath, want []any, have []map[string]any, owned map[string]any) {
	for _, item := range want {
		element, key := ownedElement(item, owned)
		if element == "" {
			w.found(path)
			return
		}
		if fields, isMap := item.(map[string]any); isMap && key != nil {
			var live map[string]any
			if at := slices.IndexFunc(have, func(h map[string]any) bool { return Matches(key, h) }); at >= 0 {
				live = have[at]
			}
			w.value(append(slices.Clone(path), element), fields, live, Map(owned, element))
		}
	}
}

func (w *driftWalk) found(path FieldPath) { w.drifted = append(w.drifted, path.String()) }

// replacedWhole reports whether another manager owns path as one atomic value.
func (w *driftWalk) replacedWhole(path FieldPath) bool {
	return slices.ContainsFunc(w.others, func(fields map[string]any) bool {
		node := Map(fields, path...)
		return node != nil && len(node) == 0
	})
}

// ownedElement finds the managedFields element that stands for a list item.
func ownedElement(item any, owned map[string]any) (string, map[string]any) {
	fields, _ := item.(map[string]any)
	for element := range owned {
		if key := itemKey(element); key != nil && hasKey(fields, key) {
			return element, key
		}
		var value any
		if encoded, isValue := strings.CutPrefix(element, "v:"); isValue &&
			json.Unmarshal([]byte(encoded), &value) == nil && Matches(item, value) {
			return element, nil
		}
	}
	return "", nil
}

func hasKey(item, key map[string]any) bool {
	for name, value := range key {
		given, present := item[name]
		if !present && name == "protocol" {
			given, present = "TCP", true
		}
		// A key field that the item leaves out has its default, which only the server knows.
		if present && !Matches(value, given) {
			return false
		}
	}
	return item != nil
}

func itemKey(element string) map[string]any {
	var key map[string]any
	if encoded, isKey := strings.CutPrefix(element, "k:"); !isKey || json.Unmarshal([]byte(encoded), &key) != nil {
		return nil
	}
	return key
}

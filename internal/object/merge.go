package object

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

// Overlay returns live with the values of sent. Lists of named items merge by name; any other list is replaced.
func Overlay(live, sent *Object) *Object {
	merged, _ := overlay(live.DeepCopy().Object, runtime.DeepCopyJSON(sent.Object)).(map[string]any)
	return &Object{Object: merged}
}

func overlay(live, sent any) any {
	switch wanted := sent.(type) {
	case nil:
		return live
	case map[string]any:
		if fields, isMap := live.(map[string]any); isMap {
			for key, value := range wanted {
				fields[key] = overlay(fields[key], value)
			}
			return fields
		}
	case []any:
		list, _ := live.([]any)
		if had, named := byName(list), byName(wanted); had != nil && named != nil {
			for i, item := range itemsOf[map[string]any](wanted) {
				wanted[i] = overlay(had[String(item, "name")], item)
			}
			for _, item := range itemsOf[map[string]any](list) {
				if named[String(item, "name")] == nil {
					wanted = append(wanted, item)
				}
			}
			return wanted
		}
	}
	return sent
}

// Extras returns the outermost fields and named items that live has and sent lacks or leaves blank,
// apart from metadata and status.
func Extras(live, sent *Object) []FieldPath {
	fields := maps.Clone(live.Object)
	delete(fields, "metadata")
	delete(fields, "status")
	return extras(nil, fields, sent.Object)
}

func extras(path FieldPath, live, sent any) (found []FieldPath) {
	if sent == nil || (sent == "" && live != "") {
		return []FieldPath{path}
	}
	switch had := live.(type) {
	case map[string]any:
		wanted, _ := sent.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(had)) {
			found = append(found, extras(path.Field(key), had[key], wanted[key])...)
		}
	case []any:
		list, _ := sent.([]any)
		if items, wanted := byName(had), byName(list); items != nil && wanted != nil {
			for _, name := range slices.Sorted(maps.Keys(items)) {
				found = append(found, extras(path.Item(name), items[name], wanted[name])...)
			}
		}
	}
	return found
}

// In returns the value at a path that Field and Item have made, or nil. The object may be nil.
func (p FieldPath) In(o *Object) any {
	if o == nil {
		return nil
	}
	var value any = o.Object
	for _, element := range p {
		if fields, _ := value.(map[string]any); element.FieldName != nil {
			value = fields[*element.FieldName]
		} else if value = (heldPart{element: element}).in(value); value == nil {
			return nil
		}
	}
	return value
}

// Without returns a copy of an object that lacks the fields and items that Extras has named.
func Without(o *Object, paths []FieldPath) *Object {
	o = o.DeepCopy()
	for _, path := range paths {
		last := len(path) - 1
		if name := path[last].FieldName; name != nil {
			parent, _ := path[:last].In(o).(map[string]any)
			delete(parent, *name)
		} else if holder, found := path[:last-1].In(o).(map[string]any); found {
			list, _ := path[:last].In(o).([]any)
			holder[*path[last-1].FieldName] = slices.DeleteFunc(list, func(item any) bool {
				return selectsItem(path[last], item)
			})
		}
	}
	return o
}

// NotApplied lists the fields of sent that the server's reply lacks, or has another value in.
// It passes over what others have added to a list, another spelling of a quantity, and a blank that got a default.
func NotApplied(sent, reply *Object) (paths []string) {
	for _, change := range Compare(sent.Object, reply.Object) {
		if change.isNoSpelling() && !holdsAll(change.From, change.To) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// holdsAll reports whether have is a list with each item of want.
func holdsAll(have, want any) bool {
	had, isList := have.([]any)
	wanted, _ := want.([]any)
	return isList && !slices.ContainsFunc(wanted, func(item any) bool {
		return !slices.ContainsFunc(had, func(other any) bool { return Matches(item, other) })
	})
}

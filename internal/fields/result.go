package fields

import (
	"reflect"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// Result returns a live custom resource as the write of its shipped form leaves it.
// Whole is false if that is in another version: then only what others have set is returned.
func (in Input) Result() (after *object.Object, whole bool) {
	after, whole = in.Live.DeepCopy(), in.Shipped.GetAPIVersion() == in.Live.GetAPIVersion()
	shipped := in.Shipped.DeepCopy()
	keepIgnored(shipped, in.Live, in.Rules.Ignored)
	delete(after.Object, "metadata")
	delete(shipped.Object, "metadata")
	in.removeOwn(after.Object, nil)
	if whole {
		overlay(after.Object, shipped.Object)
	}
	after.Object["metadata"] = in.Live.Object["metadata"]
	after.SetGroupVersionKind(in.Live.GroupVersionKind())
	return after, whole
}

// removeOwn removes the fields that only the release has set. A list that others have a part in stays whole.
func (in Input) removeOwn(fields map[string]any, at object.FieldPath) {
	for key := range fields {
		path := at.Field(key)
		others := in.Owners().Others(path)
		// Where managedFields are lost, the last revision tells what the release has set.
		asShipped := slices.Equal(others, []string{object.Untracked}) && reflect.DeepEqual(fields[key], path.In(in.Previous))
		if asShipped || (in.Owners().Ours(path) && len(others) == 0) {
			delete(fields, key)
		} else {
			in.removeOwn(object.Map(fields, key), path)
		}
	}
}

// overlay sets the shipped fields, but replaces no list that is left, since that holds others' values.
func overlay(fields, shipped map[string]any) {
	for key, value := range shipped {
		_, isList := fields[key].([]any)
		if below := object.Map(fields, key); below != nil {
			overlay(below, object.Map(shipped, key))
		} else if !isList {
			fields[key] = value
		}
	}
}

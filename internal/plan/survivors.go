package plan

import (
	"reflect"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// AfterRun returns a live custom resource as the run means to leave it, or nil if it goes.
// Whole is false if the release rewrites it in another version: then only what others have set is returned.
func (a *Analysis) AfterRun(live *object.Object) (after *object.Object, whole bool) {
	ref := object.RefOf(live)
	t := a.Target(ref)
	switch {
	case a.deletes(ref), live.GetDeletionTimestamp() != nil:
		return nil, false
	case t == nil || t.Action == "":
		return live, true
	}
	// A postponed target has no live object of its own yet.
	held := owners{live: live, manager: a.Manager, adopting: t.Adopting || object.ReleaseOf(live) != t.release}
	after, whole = live.DeepCopy(), t.Object.GetAPIVersion() == live.GetAPIVersion()
	shipped := t.Object.DeepCopy()
	keepIgnored(shipped, live, t.Rules.Ignored)
	for _, o := range []*object.Object{after, shipped} {
		delete(o.Object, "metadata")
	}
	t.removeOwn(after.Object, held, nil)
	if whole {
		overlay(after.Object, shipped.Object)
	}
	after.Object["metadata"] = live.Object["metadata"]
	after.SetGroupVersionKind(live.GroupVersionKind())
	return after, whole
}

func (a *Analysis) deletes(ref object.Ref) bool {
	return slices.ContainsFunc(a.Dropped, func(d Dropped) bool { return d.Ref == ref && d.Action == Delete })
}

// removeOwn removes the fields that only the release has set. A list that others have a part in stays whole.
func (t *Target) removeOwn(fields map[string]any, held owners, at object.FieldPath) {
	for key := range fields {
		path := at.Field(key)
		others := held.foreign(path)
		// Where managedFields are lost, the last revision tells what the release has set.
		asShipped := slices.Equal(others, []string{object.Untracked}) && reflect.DeepEqual(fields[key], path.In(t.previous))
		if asShipped || (held.ours(path) && len(others) == 0) {
			delete(fields, key)
		} else {
			t.removeOwn(object.Map(fields, key), held, path)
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

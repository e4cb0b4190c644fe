package fields

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// Changes lists how the write changes the live object, as far as that is known without the server.
func (w *Write) Changes() []object.Change {
	if w.Live == nil || w.Send == nil {
		return nil
	}
	changes := object.Compare(w.Send.Object, w.Live.Object)
	if w.PreviousUnknown && !w.Adopting {
		for _, path := range w.DroppedFields() {
			changes = append(changes, object.Change{Path: path.String(), From: path.In(w.Live)})
		}
	}
	if w.Previous == nil {
		return changes
	}
	for _, dropped := range object.Compare(w.WithoutIgnored(w.Previous).Object, w.WithoutIgnored(w.Shipped).Object) {
		kept := slices.ContainsFunc(w.Edits, func(edit record.Edit) bool { return edit.Field+"."+edit.Key == dropped.Path })
		if dropped.From == nil && !kept {
			changes = append(changes, object.Change{Path: dropped.Path, From: dropped.To})
		}
	}
	return changes
}

// ChangesField reports whether the write sets a field to something new, or drops a part of it.
func (w *Write) ChangesField(field string) bool {
	path := strings.Split(field, ".")
	sent, live := object.Value(w.Send.Object, path...), object.Value(w.Live.Object, path...)
	switch {
	case sent != "" && !object.Matches(sent, live):
		return true
	case field == "spec.selector":
		return !object.Matches(live, sent)
	case w.Previous == nil:
		return slices.ContainsFunc(w.Overwrites, func(setting Setting) bool { return strings.HasPrefix(setting.Path.String(), field) })
	}
	before := object.Value(w.Previous.Object, path...)
	return object.Matches(before, live) && !object.Matches(before, object.Value(w.Shipped.Object, path...))
}

// DroppedFields returns the fields that the release has set, and now leaves out or empty.
func (w *Write) DroppedFields() []object.FieldPath {
	held := w.Owners()
	return slices.DeleteFunc(object.Extras(w.Live, w.Send), func(path object.FieldPath) bool {
		shippedBefore := path.In(w.Previous) != nil && object.Matches(path.In(w.Previous), path.In(w.Live))
		others := slices.DeleteFunc(held.Others(path), func(manager string) bool { return manager == object.Untracked })
		shipped := path.In(w.Shipped) != nil && path.In(w.Shipped) != ""
		return len(others) > 0 || shipped || (!held.Ours(path) && !shippedBefore)
	})
}

// DefaultedFields returns what the server has filled in, if the release changes the spec that this may follow from.
func (w *Write) DefaultedFields() []object.FieldPath {
	if w.Previous == nil || !w.ref().IsBuiltIn() || reflect.DeepEqual(w.Previous.Object["spec"], w.Shipped.Object["spec"]) {
		return nil
	}
	return slices.DeleteFunc(object.Extras(w.Live, w.Send), func(path object.FieldPath) bool {
		return len(w.Owners().All(path)) > 0
	})
}

// Leftovers describes the fields that an object has although they were not sent, with their values.
func Leftovers(stored, sent *object.Object) []string {
	return Describe(stored, object.Extras(stored, sent))
}

// Describe names fields of an object, with their values.
func Describe(o *object.Object, paths []object.FieldPath) (fields []string) {
	for _, path := range paths {
		fields = append(fields, fmt.Sprintf("%s: %v", path, path.In(o)))
	}
	return fields
}

// TakesOver reports whether entries of managedFields must be merged into the release's before the apply.
func (w *Write) TakesOver() bool {
	return w.Before != nil || len(w.Owners().ToTakeOver()) > 0
}

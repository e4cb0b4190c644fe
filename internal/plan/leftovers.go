package plan

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// droppedFields returns the fields that the release has set, and now leaves out or empty.
func (t *Target) droppedFields() []object.FieldPath {
	held := t.owners()
	return slices.DeleteFunc(object.Extras(t.Live, t.Send), func(path object.FieldPath) bool {
		shippedBefore := path.In(t.previous) != nil && object.Matches(path.In(t.previous), path.In(t.Live))
		others := slices.DeleteFunc(held.foreign(path), func(manager string) bool { return manager == object.Untracked })
		shipped := path.In(t.Object) != nil && path.In(t.Object) != ""
		return len(others) > 0 || shipped || (!held.ours(path) && !shippedBefore)
	})
}

// defaultedFields returns what the server has filled in, if the release changes the spec that this may follow from.
func (t *Target) defaultedFields() []object.FieldPath {
	if t.previous == nil || !t.Ref.IsBuiltIn() || reflect.DeepEqual(t.previous.Object["spec"], t.Object.Object["spec"]) {
		return nil
	}
	return slices.DeleteFunc(object.Extras(t.Live, t.Send), func(path object.FieldPath) bool {
		return len(t.owners().all(path)) > 0
	})
}

// uncheckedDrops describes the dropped fields of an update that no dry-run has accepted.
func (a *Analysis) uncheckedDrops(t *Target) []string {
	if !a.isWorthAsking(t) || t.Ref.HasKeys() ||
		(!a.isBlocked(t) && a.refusalOf(t.Ref) == nil) {
		return nil
	}
	return describeFields(t.Live, t.droppedFields())
}

// Leftovers describes the fields that an object has although they were not sent, with their values.
func Leftovers(stored, sent *object.Object) []string {
	return describeFields(stored, object.Extras(stored, sent))
}

func describeFields(o *object.Object, paths []object.FieldPath) (fields []string) {
	for _, path := range paths {
		fields = append(fields, fmt.Sprintf("%s: %v", path, path.In(o)))
	}
	return fields
}

package record

import (
	"slices"
	"strconv"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// Edit is a ConfigMap or Secret key that someone else set.
type Edit struct {
	Object object.Ref `json:"object"`
	// Field is data or binaryData.
	Field string `json:"field"`
	Key   string `json:"key"`
	Value string `json:"value"`
}

// IsData reports whether the edit is of a ConfigMap's or Secret's key. Any other is of a field that guards a volume.
func (e Edit) IsData() bool { return slices.Contains(object.DataFields, e.Field) }

// keys lead to the edited field. Only a key of data may hold a dot itself.
func (e Edit) keys() []string {
	if e.IsData() {
		return []string{e.Field, e.Key}
	}
	return strings.Split(e.Field+"."+e.Key, ".")
}

// Path returns the edit's place in its object.
func (e Edit) Path() object.FieldPath { return object.FieldPath{}.Field(e.keys()...) }

// SetIn makes the edit in an object.
func (e Edit) SetIn(o *object.Object) {
	if number, err := strconv.ParseInt(e.Value, 10, 64); err == nil && !e.IsData() {
		object.Set(o.Object, number, e.keys()...)
	} else {
		object.Set(o.Object, e.Value, e.keys()...)
	}
}

package object

import (
	"maps"
	"slices"
)

// DataFields are those in which a ConfigMap or Secret has its keys.
var DataFields = []string{"data", "binaryData"}

// Key is one key of a ConfigMap or Secret, with its value.
type Key struct {
	Object Ref
	// Field is one of DataFields.
	Field, Key, Value string
}

// HasKeys reports whether r names a ConfigMap or a Secret.
func (r Ref) HasKeys() bool { return r.Is(ConfigMap, Secret) }

// KeysOf returns the keys of a ConfigMap or Secret in order. Any other object, or nil, has none.
func KeysOf(o *Object) (keys []Key) {
	if o == nil || !RefOf(o).HasKeys() {
		return nil
	}
	for _, field := range DataFields {
		values := StringMap(o.Object, field)
		for _, key := range slices.Sorted(maps.Keys(values)) {
			keys = append(keys, Key{Object: RefOf(o), Field: field, Key: key, Value: values[key]})
		}
	}
	return keys
}

// Path returns the key's place in its object.
func (k Key) Path() FieldPath { return FieldPath{}.Field(k.Field, k.Key) }

// IsIn reports whether an object, which may be nil, has the key with the same value.
func (k Key) IsIn(o *Object) bool { return k.Path().In(o) == k.Value }

// IsFilledIn reports whether an object, which may be nil, has a value for the key that is not empty.
func (k Key) IsFilledIn(o *Object) bool { return o != nil && String(o.Object, k.Field, k.Key) != "" }

func (k Key) String() string { return k.Field + "." + k.Key }

// LeafPath returns the key's path as a Leaf has it.
func (k Key) LeafPath() string { return "." + k.String() }

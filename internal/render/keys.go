package render

import (
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	merge "sigs.k8s.io/structured-merge-diff/v6/schema"

	"github.com/staged-installer/installer/internal/object"
)

// fieldType is a place in the schema by which server-side apply tells the items of a list apart.
type fieldType struct {
	schema *merge.Schema
	merge.Atom
}

var builtInTypes = sync.OnceValue(func() func(schema.GroupVersionKind) (fieldType, bool) {
	converter := applyconfigurations.NewTypeConverter(scheme.Scheme)
	return func(kind schema.GroupVersionKind) (fieldType, bool) {
		empty := &object.Object{}
		empty.SetGroupVersionKind(kind)
		typed, err := converter.ObjectToTyped(empty)
		if err != nil {
			return fieldType{}, false
		}
		return fieldType{schema: typed.Schema()}.resolve(typed.TypeRef()), true
	}
})

// typeOf returns a kind's schema. For a custom kind that is only the metadata: the server refuses other repeats from anyone.
func typeOf(kind schema.GroupVersionKind) fieldType {
	if known, found := builtInTypes()(kind); found {
		return known
	}
	configMap, _ := builtInTypes()(object.ConfigMap.WithVersion("v1"))
	metadata, _ := configMap.Map.FindField("metadata")
	return fieldType{configMap.schema, merge.Atom{Map: &merge.Map{Fields: []merge.StructField{metadata}}}}
}

func (t fieldType) resolve(ref merge.TypeRef) fieldType {
	atom, _ := t.schema.Resolve(ref)
	return fieldType{t.schema, atom}
}

func (t fieldType) field(name string) fieldType {
	if field, found := t.Map.FindField(name); found {
		return t.resolve(field.Type)
	}
	return t.resolve(t.Map.ElementType)
}

// firstKeys are the fields that keyed lists have as their first key. A test compares them with the schema.
var firstKeys = []string{"containerPort", "devicePath", "ip", "mountPath", "name", "port", "topologyKey", "type", "uid"}

// mayRepeat rules out most objects without the schema, which takes longer to load than a small run.
func mayRepeat(value any) bool {
	switch typed := value.(type) {
	case map[string]any:
		for _, field := range typed {
			if mayRepeat(field) {
				return true
			}
		}
	case []any:
		return sharesAKey(typed) || slices.ContainsFunc(typed, mayRepeat)
	}
	return false
}

func sharesAKey(items []any) bool {
	type key struct {
		field string
		value any
	}
	seen := map[key]bool{}
	again := func(field string, value any) bool {
		if value == nil || !reflect.TypeOf(value).Comparable() {
			return false
		}
		was := seen[key{field, value}]
		seen[key{field, value}] = true
		return was
	}
	return len(items) > 1 && slices.ContainsFunc(items, func(item any) bool {
		fields, isMap := item.(map[string]any)
		// An empty item has the default for its key.
		return again("", item) || (isMap && len(fields) == 0) ||
			slices.ContainsFunc(firstKeys, func(field string) bool { return again(field, fields[field]) })
	})
}

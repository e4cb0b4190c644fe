package render

import (
	"fmt"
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

// typeOf returns a kind's schema. For a custom kind that is only the metadata,
// since the server refuses its other repeats from any client.
func typeOf(kind schema.GroupVersionKind) fieldType {
	if known, found := builtInTypes()(kind); found {
		return known
	}
	configMap, _ := builtInTypes()(object.ConfigMap.WithVersion("v1"))
	metadata, _ := configMap.FindField("metadata")
	return fieldType{configMap.schema, merge.Atom{Map: &merge.Map{Fields: []merge.StructField{metadata}}}}
}

func (t fieldType) resolve(ref merge.TypeRef) fieldType {
	atom, _ := t.schema.Resolve(ref)
	return fieldType{t.schema, atom}
}

func (t fieldType) field(name string) fieldType {
	if field, found := t.FindField(name); found {
		return t.resolve(field.Type)
	}
	return t.resolve(t.Map.ElementType)
}

// firstKeys holds, by its field's name, the first key of each keyed list; "" is for a set.
// It is an extract of the schema, and a test prints it anew when that changes.
var firstKeys = map[string][]string{
	"addresses": {""}, "apiGroups": {""}, "bindMountOptions": {""}, "claims": {"name"},
	"compositePodGroupTemplates": {"name"}, "conditions": {"type"}, "containers": {"name"},
	"disableResizePreemption": {""}, "drivers": {"name"}, "env": {"name"}, "ephemeralContainers": {"name"},
	"evictionResponders": {"name"}, "finalizers": {""}, "hostAliases": {"ip"}, "imagePullSecrets": {"name"},
	"initContainers": {"name"}, "matchConditions": {"name"}, "namespaces": {""}, "nonResourceURLs": {""},
	"ownerReferences": {"uid"}, "podCIDRs": {""}, "podGroupTemplates": {"name"}, "ports": {"containerPort", "port"},
	"resourceClaims": {"name"}, "resources": {""}, "schedulingGates": {"name"}, "secrets": {"name"},
	"skipNodeOperations": {""}, "topologySpreadConstraints": {"topologyKey"}, "validationActions": {""},
	"values": {""}, "variables": {"name"}, "verbs": {""}, "volumeDevices": {"devicePath"},
	"volumeLifecycleModes": {""}, "volumeMounts": {"mountPath"}, "volumes": {"name"}, "webhooks": {"name"},
}

// mayRepeat rules out most objects without the schema, which takes longer to load than a small run.
func mayRepeat(value any) bool {
	items, _ := value.([]any)
	fields, _ := value.(map[string]any)
	for name, field := range fields {
		list, _ := field.([]any)
		if keys := firstKeys[name]; (keys != nil && (slices.Contains(list, nil) || repeats(list, keys))) || mayRepeat(field) {
			return true
		}
	}
	return slices.ContainsFunc(items, mayRepeat)
}

// repeats reports whether two items agree in all the keys, of which a list uses one.
// To leave a key out is the same as to leave it empty.
func repeats(items []any, keys []string) bool {
	seen := map[string]bool{}
	for _, item := range items {
		identity := ""
		for _, key := range keys {
			value := item
			if fields, isMap := item.(map[string]any); isMap {
				value = fields[key]
			}
			if value != nil {
				identity += fmt.Sprint(value)
			}
		}
		seen[identity] = true
	}
	return len(seen) < len(items)
}

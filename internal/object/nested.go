package object

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// The readers below return a zero value for a field that is absent or has another type.
// The API server is the judge of malformed objects. They return the stored value, not a copy.

// Value returns the value at path.
func Value(fields map[string]any, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
	return value
}

// String returns the text at path.
func String(fields map[string]any, path ...string) string {
	text, _ := Value(fields, path...).(string)
	return text
}

// Bool returns the flag at path.
func Bool(fields map[string]any, path ...string) bool {
	flag, _ := Value(fields, path...).(bool)
	return flag
}

// Int returns the number at path, or fallback.
func Int(fields map[string]any, fallback int64, path ...string) int64 {
	if number, ok := Value(fields, path...).(int64); ok {
		return number
	}
	return fallback
}

// Map returns the map at path.
func Map(fields map[string]any, path ...string) map[string]any {
	nested, _ := Value(fields, path...).(map[string]any)
	return nested
}

// Maps returns the maps in the list at path.
func Maps(fields map[string]any, path ...string) []map[string]any {
	return itemsOf[map[string]any](Value(fields, path...))
}

// Strings returns the texts in the list at path.
func Strings(fields map[string]any, path ...string) []string {
	return itemsOf[string](Value(fields, path...))
}

// StringMap returns a copy of the map of texts at path.
func StringMap(fields map[string]any, path ...string) map[string]string {
	texts := map[string]string{}
	for key, value := range Map(fields, path...) {
		texts[key], _ = value.(string)
	}
	return texts
}

// Named returns the item with the given name in the list at path.
func Named(fields map[string]any, name string, path ...string) map[string]any {
	for _, item := range Maps(fields, path...) {
		if String(item, "name") == name {
			return item
		}
	}
	return nil
}

// Set stores value at path, and makes the maps that lead there.
func Set(fields map[string]any, value any, path ...string) {
	for _, key := range path[:len(path)-1] {
		next, ok := fields[key].(map[string]any)
		if !ok {
			next = map[string]any{}
			fields[key] = next
		}
		fields = next
	}
	fields[path[len(path)-1]] = value
}

// SetMaps stores a list of maps at path.
func SetMaps(fields map[string]any, items []map[string]any, path ...string) {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = item
	}
	Set(fields, list, path...)
}

// Remove deletes the field at path.
func Remove(fields map[string]any, path ...string) { unstructured.RemoveNestedField(fields, path...) }

// Condition returns the status condition of the given type if it is True.
func Condition(o *Object, conditionType string) map[string]any {
	for _, condition := range Maps(o.Object, "status", "conditions") {
		if String(condition, "type") == conditionType && String(condition, "status") == "True" {
			return condition
		}
	}
	return nil
}

// StripServerFields removes what the API server adds, so that o can be sent again.
func StripServerFields(o *Object) {
	delete(o.Object, "status")
	for _, field := range []string{
		"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp",
		"deletionGracePeriodSeconds", "managedFields", "selfLink",
	} {
		Remove(o.Object, "metadata", field)
	}
}

func itemsOf[T any](value any) []T {
	list, _ := value.([]any)
	var items []T
	for _, entry := range list {
		if item, ok := entry.(T); ok {
			items = append(items, item)
		}
	}
	return items
}

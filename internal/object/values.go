package object

import (
	"fmt"
	"slices"
)

// NamedValue is a text or a number, with the name of its field or list.
type NamedValue struct{ Field, Value string }

// NamedValues returns every text and number in decoded JSON.
func NamedValues(content any) []NamedValue { return namedValues("", content) }

func namedValues(field string, content any) (values []NamedValue) {
	switch typed := content.(type) {
	case map[string]any:
		for name, nested := range typed {
			values = append(values, namedValues(name, nested)...)
		}
	case []any:
		for _, nested := range typed {
			values = append(values, namedValues(field, nested)...)
		}
	default:
		values = []NamedValue{{field, fmt.Sprint(content)}}
	}
	return values
}

// HasValue reports whether a text or a number lies anywhere in decoded JSON.
func HasValue(content any, value string) bool {
	return slices.ContainsFunc(NamedValues(content), func(found NamedValue) bool { return found.Value == value })
}

package plan

import (
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// lacks reports whether a write is refused for something that a live object, which may be nil, holds.
// Any other refusal is a fault of the new object, and must never cost the old one.
func (t *Target) lacks(live *object.Object, refusal *Refusal) bool {
	if live == nil {
		return false
	}
	taken := refusal.Taken
	if taken == "" {
		return slices.Contains(refusal.Rivals, live.GetName())
	}
	// The server names only the first value that is taken, so each other one in such a field counts too.
	wanted, held := valuesOf("", t.Object.Object["spec"]), valuesOf("", live.Object["spec"])
	return slices.ContainsFunc(wanted, func(want fieldValue) bool {
		return slices.Contains(wanted, fieldValue{want.field, taken}) && slices.Contains(held, want)
	})
}

// fieldValue is a text or a number, with the name of its field or list.
type fieldValue struct{ field, value string }

func valuesOf(field string, content any) (values []fieldValue) {
	switch typed := content.(type) {
	case map[string]any:
		for name, nested := range typed {
			values = append(values, valuesOf(name, nested)...)
		}
	case []any:
		for _, nested := range typed {
			values = append(values, valuesOf(field, nested)...)
		}
	default:
		values = []fieldValue{{field, fmt.Sprint(content)}}
	}
	return values
}

// hasValue reports whether a text or a number lies anywhere in decoded JSON.
func hasValue(content any, value string) bool {
	return slices.ContainsFunc(valuesOf("", content), func(found fieldValue) bool { return found.value == value })
}

package plan

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

var (
	allocatedValue = regexp.MustCompile(`Invalid value: (?:\[\]string\{|\[)?"?([^\s"]+?)"?[\]}]?: .*?already allocated`)
	conflict       = regexp.MustCompile(`(?i)already (marked|defined|exists|in use|used|taken|claimed)|conflicts? with`)
)

// AllocatedValue returns the port or address that a refusal says is taken, or "".
func AllocatedValue(refusal string) string {
	if match := allocatedValue.FindStringSubmatch(refusal); match != nil {
		return match[1]
	}
	return ""
}

// NamesHolder reports whether a refusal is about a conflict with the object of that name.
func NamesHolder(refusal, name string) bool {
	named := regexp.MustCompile(`[\s"'/]` + regexp.QuoteMeta(name) + `([\s"',]|\.?$)`)
	return conflict.MatchString(refusal) && named.MatchString(refusal)
}

// lacks reports whether a write is refused for something that a live object, which may be nil, holds.
// Any other refusal is a fault of the new object, and must never cost the old one.
func (t *Target) lacks(live *object.Object, refusal string) bool {
	if live == nil {
		return false
	}
	taken := AllocatedValue(refusal)
	if taken == "" {
		return NamesHolder(refusal, live.GetName())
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

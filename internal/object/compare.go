package object

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Change is a field whose value differs. A nil side means that the field is absent there.
type Change struct {
	Path string `json:"path"`
	From any    `json:"from,omitempty"`
	To   any    `json:"to,omitempty"`
}

// Compare lists the fields of want that have another value in have.
// Fields that only have holds are passed over, since the server adds defaults.
func Compare(want, have any) []Change { return compare("", want, have) }

// Matches reports whether have holds everything in want.
func Matches(want, have any) bool { return len(Compare(want, have)) == 0 }

func compare(path string, want, have any) []Change {
	if want == nil || (have == nil && isEmpty(want)) {
		return nil
	}
	switch wanted := want.(type) {
	case map[string]any:
		if had, ok := have.(map[string]any); ok || have == nil {
			return compareMaps(path, wanted, had)
		}
	case []any:
		if had, ok := have.([]any); ok {
			return compareLists(path, wanted, had)
		}
	default:
		if reflect.DeepEqual(want, have) || sameQuantity(path, want, have) {
			return nil
		}
	}
	return []Change{{Path: path, From: have, To: want}}
}

func compareMaps(path string, want, have map[string]any) []Change {
	var changes []Change
	for _, key := range slices.Sorted(maps.Keys(want)) {
		changes = append(changes, compare(strings.TrimPrefix(path+"."+key, "."), want[key], have[key])...)
	}
	return changes
}

func compareLists(path string, want, have []any) []Change {
	var changes []Change
	if wanted, had := byName(want), byName(have); wanted != nil && had != nil {
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			if item := path + "[" + name + "]"; had[name] == nil {
				changes = append(changes, Change{Path: item, To: wanted[name]})
			} else {
				changes = append(changes, compare(item, wanted[name], had[name])...)
			}
		}
		return changes
	}
	if len(want) != len(have) {
		return []Change{{Path: path, From: have, To: want}}
	}
	for i := range want {
		changes = append(changes, compare(fmt.Sprintf("%s[%d]", path, i), want[i], have[i])...)
	}
	return changes
}

// byName indexes a list whose items all have a name of their own; for any other list it returns nil.
func byName(list []any) map[string]any {
	named := map[string]any{}
	for _, item := range itemsOf[map[string]any](list) {
		if name := String(item, "name"); name != "" {
			named[name] = item
		}
	}
	if len(list) == 0 || len(named) != len(list) {
		return nil
	}
	return named
}

func isEmpty(value any) bool {
	reflected := reflect.ValueOf(value)
	return reflected.IsZero() || (reflected.Kind() == reflect.Slice && reflected.Len() == 0)
}

// sameQuantity knows that the server stores 0.5 CPUs as 500m, and 0.0001 as 1m.
func sameQuantity(path string, want, have any) bool {
	if !slices.ContainsFunc([]string{"limits.", "requests.", "sizeLimit", "divisor"}, func(field string) bool {
		return strings.Contains(path, field)
	}) {
		return false
	}
	wanted, wantErr := resource.ParseQuantity(fmt.Sprint(want))
	had, haveErr := resource.ParseQuantity(fmt.Sprint(have))
	wanted.RoundUp(resource.Milli)
	had.RoundUp(resource.Milli)
	return wantErr == nil && haveErr == nil && wanted.Cmp(had) == 0
}

// DigestOfAll identifies a set of texts, whatever their order. It sorts them.
func DigestOfAll(parts []string) string {
	slices.Sort(parts)
	hash := sha256.New()
	for _, part := range parts {
		hash.Write([]byte(part + "\n"))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// isNoSpelling is false for another spelling of a quantity, and for a blank that got a default.
func (c Change) isNoSpelling() bool {
	if freeText.MatchString(c.Path) {
		return true
	}
	asked, askedErr := resource.ParseQuantity(fmt.Sprint(c.To))
	got, gotErr := resource.ParseQuantity(fmt.Sprint(c.From))
	return c.To != "" && (askedErr != nil || gotErr != nil || asked.Cmp(got) != 0)
}

// freeText matches the paths of values that the server stores as they are.
var freeText = regexp.MustCompile(`(^|\.)(value$|(args|command)\[|(labels|annotations|data|nodeSelector|matchLabels)\.)`)

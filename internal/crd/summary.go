package crd

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// Summary is what a change of a CRD's versions means to those who write its objects. A field is "VERSION PATH".
type Summary struct {
	VersionsAdded   []string `json:"versionsAdded,omitempty"`
	VersionsRemoved []string `json:"versionsRemoved,omitempty"`
	FieldsAdded     []string `json:"fieldsAdded,omitempty"`
	FieldsRemoved   []string `json:"fieldsRemoved,omitempty"`
	// FieldsTightened refuse or drop something that they took before. FieldsChanged differ in another way.
	FieldsTightened []string `json:"fieldsTightened,omitempty"`
	FieldsChanged   []string `json:"fieldsChanged,omitempty"`
	Descriptions    int      `json:"descriptionsChanged,omitempty"`
}

// Summary compares the live CRD with the one that is sent.
func (u Update) Summary() *Summary {
	s := &Summary{}
	for _, entry := range object.Maps(u.Live.Object, "spec", "versions") {
		if name := object.String(entry, "name"); object.Named(u.Sent.Object, name, "spec", "versions") == nil {
			s.VersionsRemoved = append(s.VersionsRemoved, name)
		}
	}
	for _, entry := range object.Maps(u.Sent.Object, "spec", "versions") {
		if name := object.String(entry, "name"); object.Named(u.Live.Object, name, "spec", "versions") == nil {
			s.VersionsAdded = append(s.VersionsAdded, name)
		} else {
			s.compare(name+" ", SchemaOf(u.Live, name).OpenAPI, SchemaOf(u.Sent, name).OpenAPI)
		}
	}
	return s
}

// Covers reports whether the summary stands for a change.
func (s *Summary) Covers(change object.Change) bool {
	version, inVersions := strings.CutPrefix(change.Path, "spec.versions[")
	_, field, _ := strings.Cut(version, "]")
	return s != nil && inVersions && (field == "" || strings.HasPrefix(field, ".schema"))
}

func (s *Summary) compare(path string, old, next map[string]any) {
	if object.String(old, "description") != object.String(next, "description") {
		s.Descriptions++
	}
	if tightened, changed := compareRules(old, next); len(tightened) > 0 {
		s.FieldsTightened = append(s.FieldsTightened, fmt.Sprintf("%s (%s)", strings.TrimSpace(path), strings.Join(tightened, ", ")))
	} else if len(changed) > 0 {
		s.FieldsChanged = append(s.FieldsChanged, fmt.Sprintf("%s (%s)", strings.TrimSpace(path), strings.Join(changed, ", ")))
	}
	before, after := childrenOf(old), childrenOf(next)
	for _, name := range keysOfBoth(before, after) {
		switch {
		case before[name] == nil:
			s.FieldsAdded = append(s.FieldsAdded, path+name)
		case after[name] == nil:
			s.FieldsRemoved = append(s.FieldsRemoved, path+name)
		default:
			s.compare(path+name, before[name], after[name])
		}
	}
}

// childrenOf returns the schemas below one, by what each adds to a path.
func childrenOf(schema map[string]any) map[string]map[string]any {
	children := map[string]map[string]any{}
	for name := range object.Map(schema, "properties") {
		children["."+name] = object.Map(schema, "properties", name)
	}
	for key, name := range map[string]string{"items": "[]", "additionalProperties": ".*"} {
		if child := object.Map(schema, key); child != nil {
			children[name] = child
		}
	}
	return children
}

func keysOfBoth[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// compareRules names the keywords of one schema that differ.
func compareRules(old, next map[string]any) (tightened, changed []string) {
	for _, keyword := range keysOfBoth(old, next) {
		before, after := old[keyword], next[keyword]
		isChild := keyword == "properties" || keyword == "items" || (keyword == "additionalProperties" && object.Map(next, keyword) != nil)
		switch {
		case isChild, keyword == "description", reflect.DeepEqual(before, after), object.Matches(before, after) && object.Matches(after, before):
		case keyword == "required" && len(lacking(after, before)) > 0:
			tightened = append(tightened, fmt.Sprintf("requires %v", lacking(after, before)))
		case tightens(keyword, before, after):
			tightened = append(tightened, describeRule(keyword, before, after))
		default:
			changed = append(changed, describeRule(keyword, before, after))
		}
	}
	return tightened, changed
}

// describeRule adds the two values where they are short.
func describeRule(keyword string, before, after any) string {
	const longest = 40
	values := strings.ReplaceAll(fmt.Sprintf("%v → %v", before, after), "<nil>", "none")
	if len(values) > longest {
		return keyword
	}
	return keyword + " " + values
}

func tightens(keyword string, before, after any) bool {
	switch keyword {
	case "nullable", "x-kubernetes-preserve-unknown-fields", "x-kubernetes-int-or-string":
		return before == true
	case "enum":
		return after != nil && (before == nil || len(lacking(before, after)) > 0)
	case "x-kubernetes-validations":
		return len(lacking(after, before)) > 0
	case "maximum", "maxLength", "maxItems", "maxProperties":
		return after != nil && (before == nil || numberOf(after) < numberOf(before))
	case "minimum", "minLength", "minItems", "minProperties":
		return after != nil && (before == nil || numberOf(after) > numberOf(before))
	case "x-kubernetes-list-type":
		return after == "set" || after == "map"
	case "required", "default", "example", "title", "externalDocs", "x-kubernetes-map-type":
		return false
	}
	return after != nil
}

// lacking returns the items of one list that another lacks. Either may be nil.
func lacking(items, in any) []any {
	wanted, _ := items.([]any)
	had, _ := in.([]any)
	return slices.DeleteFunc(slices.Clone(wanted), func(item any) bool {
		return slices.ContainsFunc(had, func(other any) bool { return reflect.DeepEqual(item, other) })
	})
}

func numberOf(value any) float64 {
	whole, _ := value.(int64)
	fraction, _ := value.(float64)
	return cmp.Or(fraction, float64(whole))
}

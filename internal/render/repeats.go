package render

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	merge "sigs.k8s.io/structured-merge-diff/v6/schema"

	"github.com/staged-installer/installer/internal/object"
)

// Repeat is an item that a list had more than once. Client-side apply takes that, and server-side apply does not.
type Repeat struct {
	Object object.Ref
	Origin string
	// Path is like spec.containers[name=app].env[name=MODE].
	Path string
	// Message says what became of the item. It quotes no text, which may be a password.
	Message string
	// Loses means that an item which has an effect under client-side apply has none now.
	Loses bool
}

// dropRepeats makes one of the items that have one key, and drops null ones. It comes after the patches, which may
// count items, or remove a repeat themselves.
func (l *Loaded) dropRepeats(namespace string) {
	for _, document := range l.Documents {
		o, ref := document.Object, object.RefOf(document.Object)
		// Nothing but the metadata of a CRD is looked at, and its schema can be very large.
		if !mayRepeat(o.Object["metadata"]) && (!ref.IsBuiltIn() || ref.Is(object.CRD) || !mayRepeat(o.Object)) {
			continue
		}
		ref.Namespace = namespaceOf(o, namespace)
		ports := portNumbers(o)
		typeOf(o.GroupVersionKind()).dropRepeats(o.Object, "", func(path, result string, loses bool) {
			path = strings.TrimPrefix(path, ".")
			l.Repeats = append(l.Repeats, Repeat{Object: ref, Origin: document.Origin, Path: path, Message: path + " " + result, Loses: loses})
		})
		for name := range portNumbers(o) {
			delete(ports, name)
		}
		l.usePortNumbers(o, ports, namespace)
		l.findNamesInUse(ref, document.Origin, ports)
	}
}

func (t fieldType) dropRepeats(value any, path string, found func(path, result string, loses bool)) any {
	if fields, isMap := value.(map[string]any); isMap && t.Map != nil {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			fields[name] = t.field(name).dropRepeats(fields[name], path+"."+name, found)
		}
	}
	items, isList := value.([]any)
	if !isList || t.List == nil {
		return value
	}
	if t.List.ElementRelationship == merge.Associative && slices.Contains(items, nil) {
		items = slices.DeleteFunc(items, func(item any) bool { return item == nil })
		found(path, "has an empty item, which is left out", false)
	}
	keys, places := make([]string, len(items)), map[string][]int{}
	for i, item := range items {
		keys[i] = t.keyOf(item, i)
		places[keys[i]] = append(places[keys[i]], i)
	}
	kept := make([]any, 0, len(items))
	for i, item := range items {
		at, itemPath := places[keys[i]], path+"["+keys[i]+"]"
		if len(at) > 1 && i == at[0] {
			loses := hasEffect(path, items, at)
			found(itemPath, "is given more than once; "+joinRepeats(path, items, at), loses)
		}
		if i == at[len(at)-1] {
			kept = append(kept, t.resolve(t.List.ElementType).dropRepeats(item, itemPath, found))
		}
	}
	return kept
}

// hasEffect reports whether one of the items at those places does something that no single item can do in their stead.
// Of repeats in other lists, the API server refuses all, or Kubernetes uses only the last.
func hasEffect(path string, items []any, at []int) bool {
	bindings := map[string]bool{}
	for n, i := range at {
		item, _ := items[i].(map[string]any)
		if strings.HasSuffix(path, ".ports") && object.Int(item, 0, "hostPort") != 0 {
			bindings[fmt.Sprint(item["hostIP"], " ", item["hostPort"])] = true
		}
		reads := func(reader any) bool {
			fields, _ := reader.(map[string]any)
			return slices.Contains(reference.FindAllString(object.String(fields, "value"), -1), "$("+object.String(item, "name")+")")
		}
		if strings.HasSuffix(path, ".env") && n+1 < len(at) && item["valueFrom"] != nil && slices.ContainsFunc(items[i+1:at[n+1]+1], reads) {
			return true
		}
	}
	return len(bindings) > 1
}

// joinRepeats gives the last of the items at those places what Kubernetes would make of them all, and says what that is.
func joinRepeats(path string, items []any, at []int) (result string) {
	last, _ := items[at[len(at)-1]].(map[string]any)
	// Every port and every alias of a host takes effect. Of other items only the last does.
	addsUp := strings.HasSuffix(path, ".ports") || strings.HasSuffix(path, ".hostAliases")
	var lost []string
	for n := range at[1:] {
		if strings.HasSuffix(path, ".env") {
			inlineVariable(items[at[n]], items[at[n]+1:at[n+1]+1])
		}
	}
	for _, i := range slices.Backward(at[:len(at)-1]) {
		earlier, _ := items[i].(map[string]any)
		lost = append(lost, joinFields(earlier, last, addsUp)...)
	}
	if slices.Sort(lost); len(lost) > 0 {
		return "the last one counts, so an earlier one's " + strings.Join(slices.Compact(lost), ", ") + " is not applied"
	} else if addsUp {
		return "they are joined"
	}
	return "the last one counts"
}

// joinFields names the fields of earlier that last does not stand for. With addsUp, it first gives last all that it can hold.
func joinFields(earlier, last map[string]any, addsUp bool) (lost []string) {
	for name, value := range earlier {
		before, isList := value.([]any)
		after, _ := last[name].([]any)
		number, isNumber := value.(int64)
		switch {
		case value == nil, last == nil, reflect.DeepEqual(value, last[name]):
		case addsUp && last[name] == nil:
			last[name] = value
		case addsUp && isList:
			last[name] = slices.Concat(before, slices.DeleteFunc(after, func(item any) bool {
				return slices.ContainsFunc(before, func(other any) bool { return reflect.DeepEqual(item, other) })
			}))
		case isNumber:
			lost = append(lost, fmt.Sprint(name, " ", number))
		default:
			lost = append(lost, name)
		}
	}
	return lost
}

// keyOf returns what tells an item from the others of its list. Without a key, that is its index.
func (t fieldType) keyOf(item any, index int) string {
	fields, isMap := item.(map[string]any)
	itemType := t.resolve(t.List.ElementType)
	switch {
	case t.List.ElementRelationship != merge.Associative:
		return fmt.Sprint(index)
	case len(t.Keys) == 0:
		return fmt.Sprint(item)
	case !isMap || itemType.Map == nil:
		return fmt.Sprint(index)
	}
	parts := make([]string, len(t.Keys))
	for i, name := range t.Keys {
		value := fields[name]
		if field, _ := itemType.FindField(name); value == nil {
			value = field.Default
		}
		parts[i] = fmt.Sprintf("%s=%v", name, value)
	}
	return strings.Join(parts, ",")
}

// reference matches $(NAME), and the $$ that escapes it.
var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// inlineVariable gives a dropped variable's value to those that would have seen it, as in PATH=$(PATH):/opt.
func inlineVariable(dropped any, readers []any) {
	variable, _ := dropped.(map[string]any)
	if variable["valueFrom"] != nil {
		return
	}
	const longest = 128 << 10 // Linux starts no program with a longer variable, and each repeat can double it.
	wanted, value := "$("+object.String(variable, "name")+")", object.String(variable, "value")
	for _, reader := range readers {
		fields, _ := reader.(map[string]any)
		if text := object.String(fields, "value"); text != "" && strings.Count(text, wanted)*len(value) < longest {
			fields["value"] = reference.ReplaceAllStringFunc(text, func(match string) string {
				if match == wanted {
					return value
				}
				return match
			})
		}
	}
}

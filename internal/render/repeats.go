package render

import (
	"fmt"
	"maps"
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
}

// dropRepeats keeps the last of the items that have one key. It comes after the patches, which may count items,
// or remove a repeat themselves.
func (l *Loaded) dropRepeats(namespace string) {
	for _, document := range l.Documents {
		o, ref := document.Object, object.RefOf(document.Object)
		// Nothing but the metadata of a CRD is looked at, and its schema can be very large.
		if !mayRepeat(o.Object["metadata"]) && (!ref.IsBuiltIn() || ref.Is(object.CRD) || !mayRepeat(o.Object)) {
			continue
		}
		ref.Namespace = namespaceOf(o, namespace)
		ports := portNumbers(o)
		typeOf(o.GroupVersionKind()).dropRepeats(o.Object, "", func(path string) {
			l.Repeats = append(l.Repeats, Repeat{Object: ref, Origin: document.Origin, Path: strings.TrimPrefix(path, ".")})
		})
		for name := range portNumbers(o) {
			delete(ports, name)
		}
		l.usePortNumbers(o, ports, namespace)
	}
}

func (t fieldType) dropRepeats(value any, path string, found func(path string)) any {
	if fields, isMap := value.(map[string]any); isMap && t.Map != nil {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			fields[name] = t.field(name).dropRepeats(fields[name], path+"."+name, found)
		}
	}
	items, isList := value.([]any)
	if !isList || t.List == nil {
		return value
	}
	itemType, keys := t.resolve(t.List.ElementType), make([]string, len(items))
	last, told := map[string]int{}, map[string]bool{}
	for i, item := range items {
		keys[i] = t.keyOf(item, i)
		last[keys[i]] = i
	}
	kept := make([]any, 0, len(items))
	for i, item := range items {
		itemPath := path + "[" + keys[i] + "]"
		if last[keys[i]] == i {
			kept = append(kept, itemType.dropRepeats(item, itemPath, found))
			continue
		}
		if !told[keys[i]] {
			told[keys[i]] = true
			found(itemPath)
		}
		if strings.HasSuffix(path, ".env") {
			inlineVariable(item, items[i+1:i+2+slices.Index(keys[i+1:], keys[i])])
		}
	}
	return kept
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

// portNumbers returns the ports of a workload that have a name.
func portNumbers(o *object.Object) map[string]int64 {
	numbers := map[string]int64{}
	for _, container := range object.Containers(o) {
		for _, port := range object.Maps(container, "ports") {
			if name := object.String(port, "name"); name != "" {
				numbers[name] = object.Int(port, 0, "containerPort")
			}
		}
	}
	return numbers
}

// usePortNumbers keeps a workload's probes, hooks and Services working when a port has lost one of its names.
func (l *Loaded) usePortNumbers(workload *object.Object, lost map[string]int64, namespace string) {
	if len(lost) == 0 {
		return
	}
	renumber := func(fields map[string]any, field string) {
		if number, isLost := lost[object.String(fields, field)]; isLost {
			fields[field] = number
		}
	}
	handlers := [][]string{
		{"livenessProbe"}, {"readinessProbe"}, {"startupProbe"}, {"lifecycle", "postStart"}, {"lifecycle", "preStop"},
	}
	for _, container := range object.Containers(workload) {
		for _, path := range handlers {
			renumber(object.Map(object.Map(container, path...), "httpGet"), "port")
			renumber(object.Map(object.Map(container, path...), "tcpSocket"), "port")
		}
	}
	placed := workload.DeepCopy()
	placed.SetNamespace(namespaceOf(workload, namespace))
	for _, service := range object.OfKind(object.ObjectsOf(l.Documents), object.Service) {
		selector := service.DeepCopy()
		if selector.SetNamespace(namespaceOf(service, namespace)); object.Selects(selector, placed) {
			for _, port := range object.Maps(service.Object, "spec", "ports") {
				renumber(port, "targetPort")
			}
		}
	}
}

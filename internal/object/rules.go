package object

import (
	"slices"
	"strconv"
	"strings"
)

// Rules are what the config says about one object, beyond its content.
type Rules struct {
	// Pinned are ConfigMap keys that the config sets or removes. They win over hand edits.
	Pinned []string `json:"pinned,omitempty"`
	// RevertEdits makes all of a ConfigMap's keys win over hand edits.
	RevertEdits bool `json:"revertEdits,omitempty"`
	// Ignored are fields that are set at creation, and then left to others.
	Ignored []Pointer `json:"ignored,omitempty"`
	// Spread marks a workload that highAvailability has replicated.
	Spread bool `json:"spread,omitempty"`
	// Filled are fields that must have a value before the release is ready.
	Filled []Pointer `json:"filled,omitempty"`
}

// Ignores reports whether a key of a ConfigMap or Secret is left to others.
func (r Rules) Ignores(key Key) bool {
	return slices.ContainsFunc(r.Ignored, func(pointer Pointer) bool {
		path := pointer.Path()
		return path[0] == key.Field && (len(path) == 1 || path[1] == key.Key)
	})
}

// Check is an object that must get a certain answer, as a dry-run, before the release is ready.
type Check struct {
	Document
	Denied bool `json:"denied,omitempty"`
	// Webhook, if set, leaves the object's namespace to the planner, which takes one that this webhook selects.
	Webhook string `json:"webhook,omitempty"`
}

// Pointer is a JSON pointer.
type Pointer string

// Path returns the pointer's keys and indexes.
func (p Pointer) Path() []string {
	path := strings.Split(string(p), "/")[1:]
	for i, key := range path {
		path[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(key)
	}
	return path
}

// Get returns the value that the pointer names, or nil.
func (p Pointer) Get(fields map[string]any) any {
	var value any = fields
	for _, key := range p.Path() {
		value = child(value, key)
	}
	return value
}

// IsFilled reports whether the field has a value that is not empty.
func (p Pointer) IsFilled(fields map[string]any) bool {
	switch value := p.Get(fields).(type) {
	case nil:
		return false
	case string:
		return value != ""
	case map[string]any:
		return len(value) > 0
	case []any:
		return len(value) > 0
	}
	return true
}

func child(parent any, key string) any {
	if fields, isMap := parent.(map[string]any); isMap {
		return fields[key]
	}
	list, _ := parent.([]any)
	if index, err := strconv.Atoi(key); err == nil && index >= 0 && index < len(list) {
		return list[index]
	}
	return nil
}

// CopyField gives the pointer's field in to the value that it has in from, or removes it if it has none there.
// An index counts in to; a named item is found in from by its name, since others may have added items.
func (p Pointer) CopyField(to, from map[string]any) { copyField(p.Path(), to, from) }

func copyField(path []string, to, from any) any {
	own := child(to, path[0])
	if own == nil {
		return to
	}
	theirs := child(from, path[0])
	list, isList := to.([]any)
	if item, _ := own.(map[string]any); isList && String(item, "name") != "" {
		items, _ := from.([]any)
		if theirs = byName(items)[String(item, "name")]; theirs == nil && len(path) > 1 {
			return to // The item is new, and starts as shipped.
		}
	}
	if len(path) > 1 {
		theirs = copyField(path[1:], own, theirs)
	}
	fields, _ := to.(map[string]any)
	index, _ := strconv.Atoi(path[0])
	switch {
	case isList && theirs == nil:
		return append(list[:index:index], list[index+1:]...)
	case isList:
		list[index] = theirs
	case theirs == nil:
		delete(fields, path[0])
	default:
		fields[path[0]] = theirs
	}
	return to
}

// Remove deletes the pointer's field.
func (p Pointer) Remove(fields map[string]any) {
	path := p.Path()
	var parent any = fields
	var store func(any)
	for _, key := range path[:len(path)-1] {
		if holder, isMap := parent.(map[string]any); isMap {
			store = func(value any) { holder[key] = value }
		} else {
			store = nil
		}
		parent = child(parent, key)
	}
	if rest := copyField(path[len(path)-1:], parent, nil); store != nil && parent != nil {
		store(rest)
	}
}

// Below extends the pointer by a key or an index.
func (p Pointer) Below(key string) Pointer {
	return p + "/" + Pointer(strings.NewReplacer("~", "~0", "/", "~1").Replace(key))
}

// Set gives the pointer's field a value, or removes a key for nil. The field's parent must exist.
func (p Pointer) Set(fields map[string]any, value any) {
	at := strings.LastIndex(string(p), "/")
	key := p[at:].Path()[0]
	switch parent := p[:at].Get(fields).(type) {
	case map[string]any:
		if parent[key] = value; value == nil {
			delete(parent, key)
		}
	case []any:
		if index, err := strconv.Atoi(key); err == nil && index < len(parent) {
			parent[index] = value
		}
	}
}

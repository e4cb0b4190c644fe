package plan

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

// composeData leaves out the ConfigMap and Secret keys that others have set.
func (t *Target) composeData() {
	var carried []Edit
	if t.Live != nil {
		for _, key := range keysOf(t.Live) {
			if t.composeKey(key) {
				carried = append(carried, key)
			}
		}
	}
	for _, edit := range t.unrestored() {
		if !t.pins(edit) && !t.Rules.RevertEdits {
			carried = append(carried, edit)
		}
	}
	t.carry(carried)
}

// unrestored returns the saved edits but for those that have an owner again: they were restored before, or edited since.
func (t *Target) unrestored() []Edit {
	return slices.DeleteFunc(slices.Clone(t.saved), func(edit Edit) bool { return len(t.owners().foreign(edit.path())) > 0 })
}

// ForeignKeys returns the keys that others own in a live ConfigMap or Secret. Any other object, or nil, has none.
func ForeignKeys(live *object.Object, manager string) []Edit {
	return slices.DeleteFunc(keysOf(live), func(key Edit) bool {
		return len(owners{live: live, manager: manager}.foreign(key.path())) == 0
	})
}

func keysOf(live *object.Object) (keys []Edit) {
	for _, key := range object.KeysOf(live) {
		keys = append(keys, Edit(key))
	}
	return keys
}

func (e Edit) isData() bool { return slices.Contains(object.DataFields, e.Field) }

// keys lead to the edited field. Only a key of data may hold a dot itself.
func (e Edit) keys() []string {
	if e.isData() {
		return []string{e.Field, e.Key}
	}
	return strings.Split(e.Field+"."+e.Key, ".")
}

func (e Edit) path() object.FieldPath { return object.FieldPath{}.Field(e.keys()...) }

// SetIn makes the edit in an object.
func (e Edit) SetIn(o *object.Object) {
	if number, err := strconv.ParseInt(e.Value, 10, 64); err == nil && !e.isData() {
		object.Set(o.Object, number, e.keys()...)
	} else {
		object.Set(o.Object, e.Value, e.keys()...)
	}
}

// composeKey decides on one live key. It reports whether the key must move to the edits' manager to stay.
func (t *Target) composeKey(live Edit) (carry bool) {
	shipped, ships := object.Value(t.Object.Object, live.Field, live.Key).(string)
	if (ships && shipped == live.Value) || t.ignores(live) {
		return false
	}
	if len(t.owners().foreign(live.path())) == 0 {
		return t.Adopting && !t.pins(live) && t.adoptKey(live, shipped, ships)
	}
	if !safety.MayOverwrite(t.overwrite(object.Key(live))).Yes() {
		object.Remove(t.Send.Object, live.Field, live.Key)
		t.Edits = append(t.Edits, live)
	} else if !ships {
		// Its other owner would keep the key alive through an apply.
		t.patchFirst(nil, live.Field, live.Key)
	}
	return false
}

func (t *Target) pins(key Edit) bool { return slices.Contains(t.Rules.Pinned, key.Key) }

func (t *Target) ignores(key Edit) bool {
	return slices.ContainsFunc(t.Rules.Ignored, func(pointer object.Pointer) bool {
		path := pointer.Path()
		return path[0] == key.Field && (len(path) == 1 || path[1] == key.Key)
	})
}

// adoptKey handles a key that the other tool set to something else than the release ships.
func (t *Target) adoptKey(live Edit, shipped string, ships bool) (carry bool) {
	if !ships && (t.MovedFrom != "" || !t.owners().ours(live.path())) {
		return false
	}
	if t.Ref.Is(object.Secret) {
		if shipped != "" {
			t.Overwrites = append(t.Overwrites, Setting{Key: live.Key})
		}
		return shipped == ""
	}
	// By convention, a key that starts with _ holds examples that nothing reads.
	if !strings.HasPrefix(live.Key, "_") {
		t.Overwrites = append(t.Overwrites, Setting{Key: live.Key, Live: live.Value, Shipped: shipped})
	}
	return false
}

// carry puts edits into the same write as the object, so that no pod ever sees the default.
func (t *Target) carry(edits []Edit) {
	for _, edit := range edits {
		edit.SetIn(t.Send)
		isSame := func(known Edit) bool { return known.Key == edit.Key }
		t.Edits, t.carries = append(slices.DeleteFunc(t.Edits, isSame), edit), true
		if !edit.isData() {
			t.kept = append(slices.DeleteFunc(t.kept, isSame), edit)
		}
	}
}

func (t *Target) dataDrift(field string) []string {
	var drifted []string
	sent, live := object.Map(t.Send.Object, field), object.Map(t.Live.Object, field)
	for _, key := range slices.Sorted(maps.Keys(sent)) {
		if live[key] != sent[key] {
			drifted = append(drifted, field+"."+key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object.Map(t.before, field))) {
		drifted = append(drifted, field+"."+key)
	}
	return drifted
}

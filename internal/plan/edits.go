package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

var dataFields = []string{"data", "binaryData"}

// composeData leaves out the ConfigMap and Secret keys that others have set.
func (p *Plan) composeData(t *Target) {
	var carried []Edit
	if t.Live != nil {
		for _, field := range dataFields {
			live := object.StringMap(t.Live.Object, field)
			for _, key := range slices.Sorted(maps.Keys(live)) {
				edit := Edit{Object: t.Ref, Field: field, Key: key, Value: live[key]}
				if p.composeKey(t, edit) {
					carried = append(carried, edit)
				}
			}
		}
	}
	for _, edit := range p.History.Carried {
		// A key that has an owner again was restored before, or has been edited since.
		if edit.Object == t.Ref && len(p.ownersOf(t).foreign(edit.path())) == 0 {
			carried = append(carried, edit)
		}
	}
	t.carry(carried)
}

func (e Edit) path() object.FieldPath { return object.FieldPath{}.Field(e.Field, e.Key) }

// composeKey decides on one live key. It reports whether the key must move to the edits' manager to stay.
func (p *Plan) composeKey(t *Target, live Edit) (carry bool) {
	shipped, ships := object.Value(t.Object.Object, live.Field, live.Key).(string)
	if ships && shipped == live.Value {
		return false
	}
	owners := p.ownersOf(t)
	if len(owners.foreign(live.path())) == 0 {
		return t.Adopting && p.adoptKey(t, live, shipped, ships)
	}
	if p.isHandEdit(t, live) {
		object.Remove(t.Send.Object, live.Field, live.Key)
		t.Edits = append(t.Edits, live)
	} else if !ships {
		// Its other owner would keep the key alive through an apply.
		if t.Before == nil {
			t.Before = map[string]any{}
		}
		object.Set(t.Before, nil, live.Field, live.Key)
	}
	return false
}

func (p *Plan) isHandEdit(t *Target, live Edit) bool {
	previous := p.History.Previous[t.Ref]
	if previous == nil {
		return true
	}
	last, shipped := object.Value(previous.Object, live.Field, live.Key).(string)
	return !shipped || last != live.Value
}

// adoptKey handles a key that the other tool set to something else than the release ships.
func (p *Plan) adoptKey(t *Target, live Edit, shipped string, ships bool) (carry bool) {
	if !ships && !p.ownersOf(t).ours(live.path()) {
		return false
	}
	if t.Ref.Is(object.Secret) {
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
		object.Set(t.Send.Object, edit.Value, edit.Field, edit.Key)
		t.Edits = append(slices.DeleteFunc(t.Edits, func(known Edit) bool { return known.Key == edit.Key }), edit)
		t.Carry = true
	}
}

func dataDrift(t *Target, field string) []string {
	var drifted []string
	sent, live := object.Map(t.Send.Object, field), object.Map(t.Live.Object, field)
	for _, key := range slices.Sorted(maps.Keys(sent)) {
		if live[key] != sent[key] {
			drifted = append(drifted, field+"."+key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object.Map(t.Before, field))) {
		drifted = append(drifted, field+"."+key)
	}
	return drifted
}

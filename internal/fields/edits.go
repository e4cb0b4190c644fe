package fields

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/safety"
)

// composeData leaves out the ConfigMap and Secret keys that others have set.
func (w *Write) composeData() {
	var carried []record.Edit
	if w.Live != nil {
		for _, key := range keysOf(w.Live) {
			if w.composeKey(key) {
				carried = append(carried, key)
			}
		}
	}
	for _, edit := range w.unrestored() {
		if !w.pins(edit) && !w.Rules.RevertEdits {
			carried = append(carried, edit)
		}
	}
	w.carry(carried)
}

// unrestored returns the saved edits but for those that have an owner again: they were restored before, or edited since.
func (w *Write) unrestored() []record.Edit {
	return slices.DeleteFunc(slices.Clone(w.Saved), func(edit record.Edit) bool { return len(w.Owners().Others(edit.Path())) > 0 })
}

// WithKeptKeys returns what is sent, with the hand edits and the ignored keys that stay beside it.
func (w *Write) WithKeptKeys() *object.Object {
	whole := w.Send.DeepCopy()
	for _, key := range slices.Concat(w.Edits, w.ignoredKeysOfOthers()) {
		key.SetIn(whole)
	}
	return whole
}

// ForeignKeys returns the keys that others own in a live ConfigMap or Secret. Any other object, or nil, has none.
func ForeignKeys(live *object.Object, manager string) []record.Edit {
	return slices.DeleteFunc(keysOf(live), func(key record.Edit) bool {
		return len(Owners{Live: live, Manager: manager}.Others(key.Path())) == 0
	})
}

func keysOf(live *object.Object) (keys []record.Edit) {
	for _, key := range object.KeysOf(live) {
		keys = append(keys, record.Edit(key))
	}
	return keys
}

// composeKey decides on one live key. It reports whether the key must move to the edits' manager to stay.
func (w *Write) composeKey(live record.Edit) (carry bool) {
	shipped, ships := object.Value(w.Shipped.Object, live.Field, live.Key).(string)
	if (ships && shipped == live.Value) || w.ignores(live) {
		return false
	}
	if len(w.Owners().Others(live.Path())) == 0 {
		return w.Adopting && !w.pins(live) && w.adoptKey(live, shipped, ships)
	}
	if !safety.MayOverwrite(w.Overwrite(object.Key(live))).Yes() {
		object.Remove(w.Send.Object, live.Field, live.Key)
		w.Edits = append(w.Edits, live)
	} else if !ships {
		// Its other owner would keep the key alive through an apply.
		w.patchFirst(nil, live.Field, live.Key)
	}
	return false
}

func (w *Write) pins(key record.Edit) bool { return slices.Contains(w.Rules.Pinned, key.Key) }

// adoptKey handles a key that the other tool set to something else than the release ships.
func (w *Write) adoptKey(live record.Edit, shipped string, ships bool) (carry bool) {
	if !ships && (w.Moved || !w.Owners().Ours(live.Path())) {
		return false
	}
	if w.ref().Is(object.Secret) {
		if shipped != "" {
			w.Overwrites = append(w.Overwrites, Setting{Path: live.Path(), Live: object.Redacted})
		}
		return shipped == ""
	}
	// By convention, a key that starts with _ holds examples that nothing reads.
	if !strings.HasPrefix(live.Key, "_") {
		w.Overwrites = append(w.Overwrites, Setting{Path: live.Path(), Live: live.Value})
	}
	return false
}

// carry puts edits into the same write as the object, so that no pod ever sees the default.
func (w *Write) carry(edits []record.Edit) {
	for _, edit := range edits {
		edit.SetIn(w.Send)
		isSame := func(known record.Edit) bool { return known.Key == edit.Key }
		w.Edits, w.Carries = append(slices.DeleteFunc(w.Edits, isSame), edit), true
		if !edit.IsData() {
			w.Kept = append(slices.DeleteFunc(w.Kept, isSame), edit)
		}
	}
}

// Overwrite describes a new value for a live key, for package safety.
func (in Input) Overwrite(key object.Key) safety.Overwrite {
	return safety.Overwrite{Live: in.Live, Key: key, Previous: in.Previous, Rules: in.Rules, Ours: in.Owners().OurManagers()}
}

// HandEdits returns the edits that people are told of. What a controller has put into a Secret is none.
func (w *Write) HandEdits() (edits []record.Edit) {
	for _, edit := range w.Edits {
		if w.ref().Is(object.ConfigMap) || object.String(w.Shipped.Object, edit.Field, edit.Key) != "" {
			edits = append(edits, edit)
		}
	}
	return append(edits, w.Kept...)
}

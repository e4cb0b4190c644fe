package plan

import (
	"encoding/json"
	"slices"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/safety"
)

// Seen is what a step's object was like when the plan was made, as far as the step's safety rests on that.
// A run that finds it otherwise makes a new plan.
type Seen struct {
	// Mark is the object's keep mark, or "".
	Mark string `json:"mark,omitempty"`
	// Keys means that the step holds only while others have set no key but Edits.
	Keys  bool          `json:"keys,omitempty"`
	Edits []record.Edit `json:"edits,omitempty"`
}

// Unforeseen says what a step would destroy in a live object that its plan did not see, or returns "".
// Deletes means that the object is about to be deleted, and not written over.
func (s Step) Unforeseen(live *object.Object, manager string, deletes bool) string {
	if s.Saw == nil || live == nil {
		return ""
	}
	// A hook is deleted by the run that has written it, with the mark that it ships.
	if mark := safety.MarkOf(live); deletes && mark != "" && mark != s.Saw.Mark && (s.Hook == nil || mark != s.Hook.KeepMark) {
		return "was marked " + mark
	}
	for _, edit := range fields.ForeignKeys(live, manager) {
		key := object.Key(edit)
		if !s.Saw.Keys || slices.Contains(s.Saw.Edits, edit) {
			continue
		}
		if deletes || s.Write.Replaces(key) || (s.Write.Adopting && s.Write.Owners(live, manager).Ours(key.Path())) {
			return "was edited"
		}
	}
	return ""
}

// Replaces reports whether a write gives a live key another value, or patches it away.
func (w *Write) Replaces(key object.Key) bool {
	return (key.Path().In(w.Object) != nil && !key.IsIn(w.Object)) || slices.Contains(PatchedKeys(w.Before), key.String())
}

// PatchedKeys returns the keys that a merge patch, which may be nil, sets or removes.
func PatchedKeys(patch json.RawMessage) (keys []string) {
	var fields map[string]any
	_ = json.Unmarshal(patch, &fields) // A planner has encoded it.
	for _, field := range object.DataFields {
		for key := range object.Map(fields, field) {
			keys = append(keys, object.Key{Field: field, Key: key}.String())
		}
	}
	return keys
}

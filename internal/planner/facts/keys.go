package facts

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

// ReplacedKeys returns the live keys of ConfigMaps and Secrets that a run would remove or give another value.
func (in Input) ReplacedKeys() (keys []object.Key) {
	for _, d := range in.Desired {
		if !d.Hook {
			keys = append(keys, slices.DeleteFunc(object.KeysOf(in.Snapshot.Live[d.Ref]), func(key object.Key) bool {
				return key.Value == "" || key.IsIn(d.Object) || in.keepsKey(d, key)
			})...)
		}
	}
	return keys
}

// withKeptKeys returns a shipped object with the live keys that a run would leave.
func (in Input) withKeptKeys(d Desired) *object.Object {
	kept := d.Object.DeepCopy()
	for _, key := range object.KeysOf(in.Snapshot.Live[d.Ref]) {
		if in.keepsKey(d, key) {
			object.Set(kept.Object, key.Value, key.Field, key.Key)
		}
	}
	return kept
}

// keepsKey reports whether a live key is a hand edit, or ignored.
func (in Input) keepsKey(d Desired, key object.Key) bool {
	overwrite := safety.Overwrite{
		Live: in.Snapshot.Live[d.Ref], Key: key, Previous: in.History.Previous[d.Ref], Rules: d.Rules, Ours: []string{object.Manager(in.Release.Name)},
	}
	return !safety.MayOverwrite(overwrite).Yes() || d.Rules.Ignores(key)
}

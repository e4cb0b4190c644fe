package gather

import (
	"slices"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// gap is a ConfigMap or Secret that the cluster lacks in whole or in part, as after a delete or a rename.
type gap struct {
	facts.Desired
	// live and previous may be nil.
	live, previous *object.Object
}

// lacks reports whether the cluster is without a key that it should have. One that was let go earlier does not count.
func (g gap) lacks(key object.Key) bool {
	has := func(o *object.Object) bool { return key.Path().In(o) != nil }
	return g.live == nil || (!has(g.live) && !g.Rules.Ignores(key) && (has(g.Object) || has(g.previous)))
}

// forgets reports whether the run gives a Secret's key something else than the text that the last revision had there.
func (g gap) forgets(key object.Key) bool {
	return g.Ref.Is(object.Secret) && key.IsFilledIn(g.previous) && key.Path().In(g.previous) != key.Path().In(g.Object)
}

// formerKeys returns the keys that the last revision had in the object. A new one may be any of its kind that the run drops, under another name.
func (g gap) formerKeys(input facts.Input) (keys []object.Key) {
	if g.previous != nil || g.live != nil {
		return object.KeysOf(g.previous)
	}
	for _, ref := range object.SortedRefs(input.History.Previous) {
		if ref.Kind == g.Ref.Kind && !slices.ContainsFunc(input.Desired, func(d facts.Desired) bool { return d.Ref == ref }) {
			keys = append(keys, object.KeysOf(input.History.Previous[ref])...)
		}
	}
	return keys
}

// gapsOf returns those that an upgrade may fill with less than an install would. A hook that goes after each run leaves none.
func gapsOf(input facts.Input) (gaps []gap) {
	chart := input.Release.Chart
	if (!chart.IsUpgrade && len(input.History.Charts) == 0) || len(input.Snapshot.Forbidden) > 0 {
		return nil // It is an install, or the user may not see which keys exist.
	}
	drawn, generates := generated.FieldsIn(chart), len(chart.Generated) > 0
	for _, d := range input.Desired {
		if !d.Ref.HasKeys() || !isWrittenAgain(input, d) || (d.Hook && object.HasDeletePolicy(d.Object, object.HookSucceeded)) {
			continue
		}
		g := gap{d, input.Snapshot.Live[d.Ref], input.History.Previous[d.Ref]}
		isInDoubt := func(key object.Key) bool {
			return g.lacks(key) && !drawn[d.Ref.LeafName(key.LeafPath())] && (generates || key.Value == "" || g.forgets(key))
		}
		if (g.live == nil && generates) || slices.ContainsFunc(append(object.KeysOf(d.Object), object.KeysOf(g.previous)...), isInDoubt) {
			gaps = append(gaps, g)
		}
	}
	return gaps
}

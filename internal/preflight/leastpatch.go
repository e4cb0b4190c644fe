package preflight

import (
	"context"
	"encoding/json"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// leastPatch finds a patch to the shipped content that the server accepts with a good result, and returns that too.
// It removes as few as it can of the fields that the server or others have added. The result is nil if none helps.
func (u update) leastPatch(ctx context.Context, isGood func(*object.Object) bool) (facts.DryRunResult, *object.Object) {
	merged := object.Without(object.Overlay(u.Live, u.Send), u.Dropped)
	try := func(removed []object.FieldPath) *object.Object {
		if result, err := u.patch(ctx, u.patchTo(object.Without(merged, removed))); err == nil && isGood(result) {
			return result
		}
		return nil
	}
	removed, found := leastToRemove(u.removable(ctx, merged), func(paths []object.FieldPath) bool { return try(paths) != nil })
	if !found {
		return facts.DryRunResult{}, nil
	}
	return facts.DryRunResult{Accepted: true, Patch: u.patchTo(object.Without(merged, removed)), Cleared: namesOf(removed)}, try(removed)
}

// removable returns the fields that may be cleared for the sake of an update. Users' data is never among them.
func (u update) removable(ctx context.Context, merged *object.Object) []object.FieldPath {
	ref := object.RefOf(merged)
	if ref.Is(object.ConfigMap, object.Secret) {
		return nil
	}
	if !ref.IsBuiltIn() {
		// If the mix is valid in itself, what is refused is the change, and a user's field may be what forbids it.
		mix := merged.DeepCopy()
		object.StripServerFields(mix)
		if _, err := u.createCopy(ctx, mix); !cluster.IsInvalid(err) {
			return nil
		}
	}
	return object.Extras(merged, u.Send)
}

// maxSingleRemovals bounds the dry-runs for an object that needs some of the fields that were added to it.
const maxSingleRemovals = 40

func leastToRemove[T any](all []T, works func([]T) bool) (least []T, found bool) {
	switch {
	case works(nil):
		return nil, true
	case len(all) > 0 && works(all):
		return bisect(nil, all, works), true
	}
	for i := range min(len(all), maxSingleRemovals) {
		if works(all[i : i+1]) {
			return all[i : i+1], true
		}
	}
	return nil, false
}

// bisect returns those of the candidates that are needed beside the given ones. All of them together are enough.
func bisect[T any](given, candidates []T, works func([]T) bool) []T {
	if len(candidates) == 1 {
		return candidates
	}
	first, second := candidates[:len(candidates)/2], candidates[len(candidates)/2:]
	for _, half := range [][]T{first, second} {
		if works(slices.Concat(given, half)) {
			return bisect(given, half, works)
		}
	}
	first = bisect(slices.Concat(given, second), first, works)
	return slices.Concat(first, bisect(slices.Concat(given, first), second, works))
}

func namesOf(paths []object.FieldPath) (names []string) {
	for _, path := range paths {
		names = append(names, path.String())
	}
	return names
}

// patchTo returns the merge patch from the live object to another. Decoded JSON always encodes.
func (u update) patchTo(o *object.Object) (patch map[string]any) {
	from, _ := json.Marshal(u.Live.Object)
	to, _ := json.Marshal(o.Object)
	encoded, _ := jsonpatch.CreateMergePatch(from, to)
	_ = kjson.Unmarshal(encoded, &patch)
	return patch
}

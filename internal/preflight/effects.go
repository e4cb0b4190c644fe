package preflight

import (
	"context"
	"net"
	"reflect"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// afterAccepted looks for old values that the server keeps alive, and for shipped ones that it does not take.
func (u update) afterAccepted(ctx context.Context, outcome facts.DryRunResult, result *object.Object) facts.DryRunResult {
	outcome.NotApplied = object.NotApplied(u.Send, result)
	dropped, stale := u.keptIn(result, u.Dropped), u.keptIn(result, u.Defaulted)
	if len(dropped)+len(stale) == 0 {
		return outcome
	}
	// A new object shows which of the values are only defaults.
	fresh, err := u.createCopy(ctx, u.Send)
	if err != nil {
		outcome.NotApplied = append(outcome.NotApplied, namesOf(dropped)...)
		return outcome
	}
	isDefault := func(path object.FieldPath) bool { return couldBeChosen(path.In(u.Live), path.In(fresh)) }
	dropped, stale = slices.DeleteFunc(dropped, isDefault), u.followFromPrevious(ctx, slices.DeleteFunc(stale, isDefault))
	for _, unwanted := range [][]object.FieldPath{slices.Concat(dropped, stale), dropped} {
		if len(unwanted) == 0 {
			return outcome
		}
		if cured, result := u.leastPatch(ctx, func(o *object.Object) bool { return len(u.keptIn(o, unwanted)) == 0 }); result != nil {
			cured.NotApplied = object.NotApplied(u.Send, result)
			return cured
		}
	}
	outcome.NotApplied = append(outcome.NotApplied, namesOf(dropped)...)
	if u.isImmutable(ctx, dropped, fresh) {
		outcome.NeedsNew = dropped[0].String() + " cannot be removed in place"
	}
	return outcome
}

// isImmutable asks outright for the values that a new object has, since the server otherwise keeps the old ones without a word.
// It reports whether the server then refuses one of the dropped fields as immutable.
func (u update) isImmutable(ctx context.Context, dropped []object.FieldPath, fresh *object.Object) bool {
	extras := object.Extras(u.Live, u.Send)
	wanted := object.Without(object.Overlay(u.Live, u.Send), extras)
	for _, path := range extras {
		if parent, isMap := path[:len(path)-1].In(wanted).(map[string]any); isMap && path.In(fresh) != nil {
			parent[*path[len(path)-1].FieldName] = path.In(fresh)
		}
	}
	_, err := u.patch(ctx, u.patchTo(wanted))
	return cluster.IsImmutable(err) && slices.ContainsFunc(namesOf(dropped), func(name string) bool {
		field := cluster.RefusalOf(err).Immutable
		return strings.HasPrefix(field, name) || strings.HasPrefix(name, field)
	})
}

// keptIn returns those of the fields that have their live value in an object.
func (u update) keptIn(o *object.Object, paths []object.FieldPath) []object.FieldPath {
	return slices.DeleteFunc(slices.Clone(paths), func(path object.FieldPath) bool {
		return !reflect.DeepEqual(path.In(o), path.In(u.Live))
	})
}

// followFromPrevious returns the fields that the server would default as they are for the last revision.
// Any other was allocated, or is the default of an older server, and must stay.
func (u update) followFromPrevious(ctx context.Context, paths []object.FieldPath) []object.FieldPath {
	if len(paths) == 0 {
		return nil
	}
	before, err := u.createCopy(ctx, u.Previous)
	if err != nil {
		return nil
	}
	return u.keptIn(before, paths)
}

// couldBeChosen reports whether a value is the server's default, or like one that it allocates: an address or a port.
func couldBeChosen(value, chosen any) bool {
	switch typed := value.(type) {
	case int64:
		_, isNumber := chosen.(int64)
		return isNumber
	case string:
		other, _ := chosen.(string)
		return typed == other || (net.ParseIP(typed) != nil && net.ParseIP(other) != nil)
	case []any:
		others, _ := chosen.([]any)
		return slices.EqualFunc(typed, others, couldBeChosen)
	}
	return reflect.DeepEqual(value, chosen)
}

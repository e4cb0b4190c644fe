package render

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/staged-installer/installer/internal/object"
)

// Counting calls tells them apart only within one chart and its values: a later version may add a call before
// that of a password. So each result is known by the fields that change with it, and goes to the call that has those.

// traced is a run, and what changes in it with each of its generated values.
type traced struct {
	output
	// changes holds them by call.
	changes map[string][]change
}

// trace runs the templates once more for each value that a run has generated, with only that one drawn anew.
func (t *templates) trace(ctx context.Context, base output, now time.Time, lookup LookupFunc) (traced, error) {
	result := traced{output: base, changes: map[string][]change{}}
	result.generated = slices.Clone(base.generated)
	for i, value := range base.generated {
		other, err := t.runWithAnother(ctx, base.generated, i, now, lookup)
		if err != nil {
			return traced{}, err
		}
		var fields []string
		result.changes[value.Call] = changesBetween(base, other)
		for _, changed := range result.changes[value.Call] {
			fields = append(fields, changed.names()...)
		}
		slices.Sort(fields)
		result.generated[i].Fields = slices.Compact(fields)
	}
	return result, nil
}

func (t *templates) runWithAnother(
	ctx context.Context, generated []object.Generated, at int, now time.Time, lookup LookupFunc,
) (other output, err error) {
	// A small range may give the same value again.
	const attempts = 8
	value := generated[at]
	if value.Function == clock {
		// Every part of a date changes, and no certificate's age is judged by it.
		later, _ := now.AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second + time.Millisecond).MarshalJSON()
		g := newGenerator(generated, now)
		g.kept[clock] = object.Generated{Call: clock, Value: later}
		return t.run(ctx, g, lookup)
	}
	for range attempts {
		g := newGenerator(generated, now)
		delete(g.kept, value.Call)
		if other, err = t.run(ctx, g, lookup); err != nil || ctx.Err() != nil || !bytes.Equal(g.kept[value.Call].Value, value.Value) {
			break
		}
	}
	return other, cmp.Or(err, context.Cause(ctx))
}

// sameCalls reports whether a run has made just the calls that were kept.
func sameCalls(used, kept []object.Generated) bool {
	isSpare := func(value object.Generated) bool { return value.Call == "" }
	used, kept = slices.DeleteFunc(slices.Clone(used), isSpare), slices.DeleteFunc(slices.Clone(kept), isSpare)
	return slices.EqualFunc(used, kept, func(a, b object.Generated) bool { return a.Call == b.Call })
}

// match gives each call the kept value whose fields are most like its own. The calls' values must be new ones.
// A kept value that no call wants is returned without a call: a feature that is switched on again finds its password.
func match(calls, kept []object.Generated) []object.Generated {
	type pair struct{ call, kept, likeness int }
	var pairs []pair
	for i, call := range calls {
		for j, value := range kept {
			if likeness := likenessOf(call, value); likeness > 0 {
				pairs = append(pairs, pair{i, j, likeness})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return b.likeness - a.likeness })
	matched, served, taken := slices.Clone(calls), map[int]bool{}, map[int]bool{}
	for _, p := range pairs {
		if served[p.call] || taken[p.kept] {
			continue
		}
		served[p.call], taken[p.kept] = true, true
		value := kept[p.kept]
		// A value that the user's own hides for now has no fields, and must still be found when it shows again.
		if value.Call = calls[p.call].Call; len(calls[p.call].Fields) > 0 {
			value.Fields = calls[p.call].Fields
		}
		matched[p.call] = value
	}
	for j, value := range kept {
		if value.Call = ""; !taken[j] && len(value.Fields) > 0 {
			matched = append(matched, value)
		}
	}
	return matched
}

// likenessOf counts shared fields. Being the same call decides only where those do not, as when a Secret is renamed.
func likenessOf(call, kept object.Generated) (likeness int) {
	if call.Function != kept.Function && (!slices.Contains(randomTexts, call.Function) || !slices.Contains(randomTexts, kept.Function)) {
		return 0
	}
	for _, field := range call.Fields {
		if slices.Contains(kept.Fields, field) {
			likeness += weightOf(field)
		}
	}
	if call.Call == kept.Call && call.Call != "" {
		likeness++
	}
	return likeness
}

// weightOf makes where a value is stored count for more than any number of checksums over it.
func weightOf(field string) int {
	if strings.Contains(field, ".metadata.annotations.") {
		return 2
	}
	return 1 << 10
}

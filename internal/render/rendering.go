package render

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// rendering finds the generated values of one chart in one cluster, and renders with them.
type rendering struct {
	*templates
	cluster   Cluster
	lookups   *lookups
	state     *object.Chart
	crds      Decoded
	namespace string
	// owner is the name of the installer's release, which the chart may know by another.
	owner string
	// helms are the objects in Helm's record, at a take-over.
	helms []object.Document
	// unseen is what the stored rendering of the same inputs has made because lookup did not find it.
	unseen []string
}

func (r *rendering) render(ctx context.Context) (Decoded, error) {
	var out output
	var err error
	switch stored := r.cluster.Stored; {
	case r.cluster.Lookup == nil:
		out, err = r.run(ctx, newGenerator(nil, r.cluster.Now), r.lookups.lookup)
	case len(stored) == 0:
		return r.renderFirst(ctx)
	default:
		sameInputs := stored[0].Inputs == r.state.Inputs
		if r.state.Inherited = stored[0].Inherited; sameInputs {
			r.unseen = stored[0].Unseen
		}
		out, err = r.renderAgain(ctx, keptIn(stored), sameInputs)
	}
	if err != nil {
		return Decoded{}, err
	}
	all := r.finish(out)
	replace(all.Documents, r.state.Inherited)
	return all, nil
}

func (r *rendering) finish(out output) Decoded {
	r.state.Generated, r.state.Notes = out.generated, out.notes
	all := out.all(r.crds)
	for _, document := range all.Documents {
		if name := lookupName(document.Object); out.unseen[name] {
			r.state.Unseen = append(r.state.Unseen, name)
		}
	}
	return all
}

// keptIn returns the values of the newest revision, and without their calls those that only older ones have.
func keptIn(stored []object.Chart) []object.Generated {
	kept := slices.Clone(stored[0].Generated)
	for _, older := range stored[1:] {
		for _, value := range older.Generated {
			superseded := func(newer object.Generated) bool { return likenessOf(newer, value) > 0 }
			if value.Call = ""; len(value.Fields) > 0 && !slices.ContainsFunc(kept, superseded) {
				kept = append(kept, value)
			}
		}
	}
	return kept
}

// runMatched gives each call its kept value, and reports whether a certificate among those had to be renewed.
func (r *rendering) runMatched(
	ctx context.Context, kept []object.Generated, sameInputs bool, lookup LookupFunc,
) (out output, renewed bool, err error) {
	if sameInputs {
		if out, renewed, err = r.runWith(ctx, kept, lookup); err != nil || sameCalls(out.generated, kept) {
			return out, renewed, err
		}
	}
	fresh, err := r.runTraced(ctx, lookup)
	if err != nil {
		return output{}, false, err
	}
	return r.runWith(ctx, match(fresh.generated, kept), lookup)
}

// runTraced runs with new values only, and finds the fields of each.
func (r *rendering) runTraced(ctx context.Context, lookup LookupFunc) (traced, error) {
	out, err := r.run(ctx, newGenerator(nil, r.cluster.Now), lookup)
	if err != nil {
		return traced{}, err
	}
	return r.trace(ctx, out, r.cluster.Now, lookup)
}

// runWith runs with the values, and keeps those that no call has used.
func (r *rendering) runWith(ctx context.Context, values []object.Generated, lookup LookupFunc) (output, bool, error) {
	g := newGenerator(values, r.cluster.Now)
	out, err := r.run(ctx, g, lookup)
	for _, value := range values {
		used := slices.ContainsFunc(g.used, func(used object.Generated) bool { return used.Call == value.Call })
		if value.Call = ""; !used && len(value.Fields) > 0 {
			out.generated = append(out.generated, value)
		}
	}
	return out, g.renewed, err
}

// renderFirst renders a release that has no kept values, and takes them from the live objects where there are any.
func (r *rendering) renderFirst(ctx context.Context) (Decoded, error) {
	// The objects were first made when lookup found nothing, so only such a run shows all that is generated.
	first, err := r.runTraced(ctx, nothing)
	if err != nil {
		if first, err = r.runTraced(ctx, r.lookups.lookup); err != nil {
			return Decoded{}, err
		}
	}
	var unread error
	reads := &lookups{ask: r.lookups.ask, redactor: r.lookups.redactor, found: map[lookupKey]map[string]any{}}
	names := first.namesIn(r.helms)
	live := func(o *object.Object) *object.Object {
		name := cmp.Or(names[lookupName(o)], o.GetName())
		fields, err := reads.lookup(o.GetAPIVersion(), o.GetKind(), cmp.Or(o.GetNamespace(), r.namespace), name)
		if unread = errors.Join(unread, err); len(fields) == 0 {
			return nil
		}
		return &object.Object{Object: fields}
	}
	out, err := r.renderAgain(ctx, first.recoverValues(live), true)
	if err != nil {
		return Decoded{}, err
	}
	all := r.finish(out)
	r.state.Inherited = first.disguises().inherit(all.Documents, r.helms, live)
	return all, unread
}

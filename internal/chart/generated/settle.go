package generated

import (
	"regexp"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// settle makes the final rendering from the choices.
func (r *resolver) settle() (Result, error) {
	if err := r.tryOffers(); err != nil {
		return Result{}, err
	}
	trusted, dependent, err := r.traceLost()
	if err != nil {
		return Result{}, err
	}
	g := newGenerator(r.Now)
	g.fresh, g.trusts = map[string]object.Generated{}, func(call string) bool { return trusted[call] }
	for _, c := range r.calls {
		g.offered[c.name()], g.fresh[c.name()] = slices.Clone(c.offers), c.drawn
	}
	out, err := g.run(r.run, false)
	if err != nil {
		return Result{}, err
	}
	result := Result{Output: out, Renewed: g.renewed, Regenerated: r.regenerated}
	for _, f := range r.fields {
		result.Fields = append(result.Fields, f.leafNames(out)...)
	}
	for _, c := range r.calls {
		if at, made := g.index[c.name()]; made {
			g.used[at].Item, g.used[at].Places, g.used[at].Fields = c.item(), r.places[c], c.leafNames(out)
		}
		if c.isNew() && c.name() != clock {
			result.Drawn = append(result.Drawn, c.places()[0].label(c))
		}
	}
	result.Values, result.Pins = r.withSpares(g.used), r.pins(out, dependent, g)
	if result.Unclear = r.unclear(result, g); r.FindsInUse {
		result.InUse = r.inUse(result)
	}
	return result, nil
}

func (c *call) first() object.Generated {
	if len(c.offers) == 0 {
		return c.drawn
	}
	return c.offers[0]
}

// tryOffers renders with what was read, and drops each offer that does not come out as the live text.
// That may happen to a text with a quote or a line break, which must never add to the objects.
func (r *resolver) tryOffers() error {
	open := slices.DeleteFunc(slices.Clone(r.calls), func(c *call) bool { return len(c.live) == 0 || len(c.offers) == 0 })
	for settled := (map[*call]bool{}); len(open) > 0; {
		out, _, err := r.replay((*call).first)
		failed := slices.DeleteFunc(slices.Clone(open), func(c *call) bool { return isPEM(textOf(c.first())) || ordinary.MatchString(textOf(c.first())) })
		switch {
		case len(failed) > 0 && (err != nil || sizeOf(out) != sizeOf(r.out)):
		case err != nil:
			return err
		default:
			texts := textsIn(out, r.fields)
			open = slices.DeleteFunc(open, func(c *call) bool { return c.isBorneOutBy(texts) })
			failed = slices.Clone(open)
		}
		for _, c := range failed {
			// The record's value is no stand-in for a live one that is known to be another.
			if c.offers = c.offers[1:]; len(c.offers) == 0 || c.places()[0].plain {
				c.offers, c.isLost, settled[c] = c.fallback, c.fallback == nil, true
			}
		}
		open = slices.DeleteFunc(open, func(c *call) bool { return settled[c] })
	}
	return nil
}

// ordinary matches a text that YAML takes for a text, with or without quotes.
var ordinary = regexp.MustCompile(`^\d*[A-Za-z$][\w$./+=-]{6,}$`)

// sizeOf counts the leaves of all objects.
func sizeOf(out Output) (size int) {
	for _, document := range out.Documents() {
		size += len(object.Leaves(document.Object))
	}
	return size
}

func (c *call) isBorneOutBy(rendered map[*hole]string) bool {
	if !c.places()[0].plain {
		return slices.ContainsFunc(c.places(), func(h *hole) bool { return c.live[h] != "" && c.live[h] == rendered[h] })
	}
	return !slices.ContainsFunc(c.holes, func(h *hole) bool {
		return h.plain && !isPEM(h.drawn()) && wrap(rendered[h]) != textOf(c.first())
	})
}

// traceLost renders with two different values for the calls whose own are lost. It returns what differs then:
// the calls that get one as an argument, and the holes.
func (r *resolver) traceLost() (calls map[string]bool, holes []*hole, err error) {
	if !slices.ContainsFunc(r.calls, func(c *call) bool { return c.isLost }) ||
		!slices.ContainsFunc(r.fields, func(f *field) bool { return r.counterpart(f).text(f.path) != "" }) {
		return nil, nil, nil
	}
	one, first, err := r.replay((*call).first)
	if err != nil {
		return nil, nil, err
	}
	other, second, err := r.replay(func(c *call) object.Generated {
		if c.isLost {
			return c.other
		}
		return c.first()
	})
	calls = map[string]bool{}
	for _, value := range second.used {
		if at, made := first.index[value.Call]; made && first.used[at].Arguments != value.Arguments {
			calls[value.Call] = true
		}
	}
	ours, theirs := textsIn(one, r.fields), textsIn(other, r.fields)
	for _, f := range r.fields {
		holes = append(holes, slices.DeleteFunc(slices.Clone(f.holes), func(h *hole) bool { return ours[h] == theirs[h] })...)
	}
	return calls, holes, err
}

// leafNames returns the names that the field's generated leaves have in a run.
func (f *field) leafNames(out Output) (names []string) {
	if f.path == object.NamePath {
		return []string{f.ref.Kind + " name"}
	} else if o := f.in(out); o != nil {
		for _, path := range f.leaves {
			names = append(names, object.LeafName(o, path))
		}
	}
	return names
}

// leafNames names one leaf for each hole, which is enough to know its object and its key.
func (c *call) leafNames(out Output) (names []string) {
	for _, h := range c.holes {
		one := *h.field
		one.leaves = one.leaves[:1]
		names = append(names, one.leafNames(out)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

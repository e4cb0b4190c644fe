package generated

import (
	"cmp"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// past answers what a release has had: in its record, and in its objects.
type past struct {
	Known
	// same is the revision with the same inputs, or nil. SameRun holds the values that it has used, by call.
	same    *object.Chart
	sameRun map[string]object.Generated
	// values are all that the revisions have kept. Only those that the newest has used have their call.
	values          []object.Generated
	byPlace, byText map[string]object.Generated
	byField         map[string][]object.Generated
	byItem          map[itemInField][]object.Generated
	// pinned are the pins of all revisions.
	pinned  []object.Replacement
	earlier map[object.Ref]*object.Object
}

type itemInField struct{ field, item string }

func newPast(known Known) *past {
	p := &past{
		Known: known, sameRun: map[string]object.Generated{}, earlier: map[object.Ref]*object.Object{},
		byPlace: map[string]object.Generated{}, byText: map[string]object.Generated{}, byField: map[string][]object.Generated{},
		byItem: map[itemInField][]object.Generated{},
	}
	for n, stored := range known.Stored {
		if p.same == nil && stored.Inputs == known.Inputs {
			p.same = &known.Stored[n]
		}
		p.pinned = append(p.pinned, slices.DeleteFunc(slices.Clone(stored.Inherited), func(pin object.Replacement) bool { return slices.Contains(p.pinned, pin) })...)
		for _, value := range stored.Generated {
			if p.same == &known.Stored[n] && value.Call != "" {
				p.sameRun[value.Call] = value
			}
			if n > 0 {
				value.Call = ""
			}
			p.add(value)
		}
	}
	for _, document := range slices.Backward(known.Earlier) {
		p.earlier[known.refOf(document.Object)] = document.Object
	}
	return p
}

// add takes the newest values first.
func (p *past) add(value object.Generated) {
	p.values = append(p.values, value)
	for _, place := range value.Places {
		if _, taken := p.byPlace[place]; !taken {
			p.byPlace[place] = value
		}
	}
	for _, name := range value.Fields {
		key := itemInField{name, strings.Join(value.Item, "\n")}
		p.byField[name], p.byItem[key] = append(p.byField[name], value), append(p.byItem[key], value)
	}
	if _, taken := p.byText[textOf(value)]; !taken {
		p.byText[textOf(value)] = value
	}
}

// textOf returns what a value is known by.
func textOf(value object.Generated) string {
	if texts := TextsOf(value); len(texts) > 0 {
		return texts[0]
	}
	return string(value.Value)
}

func (k Known) refOf(o *object.Object) object.Ref {
	ref := object.RefOf(o)
	if !ref.IsBuiltInClusterScoped() {
		ref.Namespace = cmp.Or(ref.Namespace, k.Namespace)
	}
	return ref
}

// withSpares adds the kept values that no call has used, so that a feature which is switched on again finds its password.
func (p *past) withSpares(used []object.Generated) []object.Generated {
	return WithSpares(used, p.values)
}

// WithSpares adds to values those of the others that have a place of their own.
func WithSpares(values, others []object.Generated) []object.Generated {
	values, taken := slices.Clone(values), map[string]bool{}
	// Texts tell values apart only where a record has no places.
	marksOf := func(value object.Generated) []string {
		if len(value.Places) == 0 {
			return []string{textOf(value)}
		}
		return value.Places
	}
	take := func(value object.Generated) {
		for _, mark := range append(slices.Clip(value.Places), textOf(value)) {
			taken[mark] = true
		}
	}
	for _, value := range values {
		take(value)
	}
	for _, value := range others {
		if hasPlace(value) && !slices.ContainsFunc(marksOf(value), func(mark string) bool { return taken[mark] }) {
			value.Call = ""
			values = append(values, value)
			take(value)
		}
	}
	return values
}

func hasPlace(value object.Generated) bool {
	return slices.ContainsFunc(value.Fields, func(name string) bool { return !rollsPods(name) })
}

func rollsPods(path string) bool { return strings.Contains(path, "emplate.metadata.annotations.") }

// repeats reports whether a run has given just what the revision with the same inputs had, and the cluster has no other values.
func (p *past) repeats(g *generator, out Output) bool {
	if p.same == nil || len(g.drawn) > 0 || len(g.used) != len(p.sameRun) || (p.same.Rendered != "" && p.same.Rendered != out.Digest) {
		return false
	}
	fields, objects := FieldsIn(p.same), map[string]bool{}
	for name := range fields {
		objects[name[:strings.IndexByte(name, ' ')]] = true
	}
	for _, document := range out.Documents() {
		if o := document.Object; objects[o.GetKind()+"/"+o.GetName()] && !p.agrees(pinned(o, p.same.Inherited), fields) {
			return false
		}
	}
	return true
}

func (p *past) agrees(o *object.Object, fields Fields) bool {
	ref := p.refOf(o)
	live, earlier := object.LeafTexts(p.Live(o.GetAPIVersion(), ref)), object.LeafTexts(p.earlier[ref])
	return !slices.ContainsFunc(object.Leaves(o), func(leaf object.Leaf) bool {
		theirs := cmp.Or(live[leaf.Path], earlier[leaf.Path], leaf.Text)
		// A patch of the config may have changed the leaf before it was stored.
		isAsStored := theirs == earlier[leaf.Path] && p.same == &p.Stored[0]
		return fields[object.LeafName(o, leaf.Path)] && !rollsPods(leaf.Path) && theirs != leaf.Text && !isAsStored
	})
}

// counterpart is what an object of the survey is in the cluster and in the last revision that had it. Either may be nil.
type counterpart struct {
	live                    *object.Object
	liveTexts, earlierTexts map[string]string
	// changed is made when it is needed.
	changed *wordIndex
}

// text returns the live text of a field, or else the earlier one.
func (c *counterpart) text(path string) string {
	if strings.TrimSpace(c.liveTexts[path]) == "" {
		return c.earlierTexts[path]
	}
	return c.liveTexts[path]
}

func (p *past) counterpartOf(f *field, out Output) *counterpart {
	ref := f.ref
	if f.name != nil {
		ref.Name = p.earlierName(f.name, out)
	}
	var live *object.Object
	if ref.Name != "" {
		live = p.Live(f.in(out).GetAPIVersion(), ref)
	}
	return &counterpart{live: live, liveTexts: fieldTexts(live), earlierTexts: fieldTexts(p.earlier[ref])}
}

// earlierName returns the name that an object with a generated name has had, if only one fits it.
func (p *past) earlierName(name *field, out Output) string {
	candidates := map[object.Ref]bool{}
	for ref := range p.earlier {
		candidates[ref] = true
	}
	if name.ref.Is(object.Secret) {
		for _, own := range p.OwnSecrets(name.ref.Namespace) {
			candidates[object.RefOf(own)] = true
		}
	}
	for _, document := range out.Documents() {
		delete(candidates, p.refOf(document.Object))
	}
	fitting := slices.DeleteFunc(object.SortedRefs(candidates), func(ref object.Ref) bool {
		return ref.GroupKind() != name.ref.GroupKind() || ref.Namespace != name.ref.Namespace ||
			len(ref.Name) != len(name.ref.Name) || name.split(ref.Name) == nil
	})
	if len(fitting) != 1 {
		return ""
	}
	return fitting[0].Name
}

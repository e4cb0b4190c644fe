package generated

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// A pin keeps a live text that no value renders as, such as the hash of a password that another tool has drawn.
// It holds for as long as its field renders the same in that place.

// Pin puts the live texts into the documents.
func Pin(documents []object.Document, pins []object.Replacement) {
	byObject := map[string][]object.Replacement{}
	for _, pin := range pins {
		name, _, _ := strings.Cut(pin.Field, " ")
		byObject[name] = append(byObject[name], pin)
	}
	for i, document := range documents {
		documents[i].Object = pinned(document.Object, byObject[document.Object.GetKind()+"/"+document.Object.GetName()])
	}
}

// pinned returns a copy, unless there are no pins.
func pinned(o *object.Object, pins []object.Replacement) *object.Object {
	if len(pins) == 0 {
		return o
	}
	changed := o.DeepCopy()
	for _, leaf := range object.Leaves(changed) {
		name, text := object.LeafName(o, leaf.Path), leaf.Text
		for _, pin := range pins {
			if pin.Field == name && strings.Contains(text, pin.Rendered) {
				text = strings.ReplaceAll(text, pin.Rendered, pin.Live)
			} else if pin.Field == name {
				text = wrap(strings.ReplaceAll(unwrap(text), pin.Rendered, pin.Live))
			}
		}
		if text != leaf.Text {
			leaf.Set(text)
		}
	}
	return changed
}

// pins returns the stored pins that still hold, and new ones for the holes that depend on a lost value or disagree with another.
func (r *resolver) pins(out Output, dependent []*hole, g *generator) []object.Replacement {
	rendered, holes := textsIn(out, r.fields), slices.Clone(dependent)
	for _, c := range r.calls {
		if _, isDrawn := g.drawn[c.name()]; !isDrawn && len(c.live) > 0 {
			holes = append(holes, slices.DeleteFunc(c.places(), func(h *hole) bool { return !r.hasOwnValue(h, c) })...)
		}
	}
	pins := r.storedPins(out)
	var forPods []object.Replacement
	for _, h := range holes {
		var c *call
		if len(h.calls) > 0 {
			c = h.calls[0]
		}
		live, outcome := r.read(h, c)
		if outcome != found && h.plain {
			live = c.text
		}
		ours := rendered[h]
		// An annotation or a time that fills its field is kept whole, since each tool prints a time in its own way.
		if theirs := r.counterpart(h.field).text(h.path); outcome != found && !strings.Contains(h.text+theirs, "\n") &&
			(h.rollsPods() || (c != nil && c.name() == clock)) {
			ours, live = fieldTexts(h.in(out))[h.path], theirs
		}
		switch {
		case live == "", live == ours, ours == "", c != nil && c.isAsked:
		case h.rollsPods():
			forPods = append(forPods, h.pins(out, ours, live)...)
		default:
			pins = append(pins, h.pins(out, ours, live)...)
		}
	}
	// An annotation of pods may be a checksum, which must change if any ConfigMap or Secret does.
	if len(forPods) > 0 && !slices.ContainsFunc(out.Documents(), func(d object.Document) bool { return r.changesData(pinned(d.Object, pins)) }) {
		pins = append(pins, forPods...)
	}
	return pins
}

// hasOwnValue reports whether a place is live with a value that no revision has had. One that a revision has had is only behind.
func (r *resolver) hasOwnValue(h *hole, c *call) bool {
	text, outcome := r.read(h, c)
	_, isKnown := r.byText[asValue(text)]
	return h.plain && !isPEM(h.drawn()) && outcome == found && !isKnown && r.weightOf(h) >= inText
}

func (h *hole) pins(out Output, rendered, live string) (pins []object.Replacement) {
	context := ""
	if before, _ := h.lineAround(); len(rendered) < shortestUnique && h.leaves[0] == h.path && h.drawn() != h.text {
		context = before
	}
	for _, path := range h.leaves {
		pins = append(pins, object.Replacement{Field: object.LeafName(h.in(out), path), Rendered: context + wrap(rendered), Live: context + wrap(live)})
	}
	return pins
}

// storedPins leaves out those that no longer find their text.
func (r *resolver) storedPins(out Output) []object.Replacement {
	pins := slices.Clone(r.pinned)
	if len(pins) == 0 {
		return nil
	}
	texts := map[string]string{}
	for _, document := range out.Documents() {
		for _, leaf := range object.Leaves(document.Object) {
			texts[object.LeafName(document.Object, leaf.Path)] += leaf.Text + "\n" + unwrap(leaf.Text)
		}
	}
	return slices.DeleteFunc(pins, func(pin object.Replacement) bool { return !strings.Contains(texts[pin.Field], pin.Rendered) })
}

// changesData reports whether a key is dropped, or gets a text that is neither live nor the earlier one.
// Where only the live one differs, that is a hand edit, which stays.
func (r *resolver) changesData(o *object.Object) bool {
	ref := r.refOf(o)
	if !ref.HasKeys() || object.IsHook(o) {
		return false
	}
	live, earlier := r.Live(o.GetAPIVersion(), ref), r.earlier[ref]
	isDropped := func(key object.Key) bool { return key.Path().In(o) == nil }
	isChanged := func(key object.Key) bool { return !key.IsIn(live) && !key.IsIn(earlier) }
	return slices.ContainsFunc(object.KeysOf(earlier), isDropped) || slices.ContainsFunc(object.KeysOf(o), isChanged)
}

package generated

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// InUse is a generated text that both a rendering and a live object have, plain or transformed.
type InUse struct {
	Object object.Ref
	// path is that of its leaf in the rendering. In a list, the live one may have another number.
	path, text string
	// rivals are what other live places have for the same value, as after a rotation by hand. One of them may take its place.
	rivals []string
}

// IsAt reports whether it is in a leaf of the live object.
func (u InUse) IsAt(leaf object.Leaf) bool {
	return leaf.Path == u.path || (leaf.List != "" && strings.Contains(unwrap(leaf.Text), u.text))
}

// IsIn reports whether an object has the text, or a rival. If it lacks the field, the value may have moved to another.
func (u InUse) IsIn(o *object.Object) bool {
	texts := fieldTexts(o)
	text, hasField := texts[u.path]
	if !hasField {
		text = strings.Join(slices.Collect(maps.Values(texts)), "\n")
	}
	return strings.Contains(text, u.text) || slices.ContainsFunc(u.rivals, func(rival string) bool { return hasEscaped(text, rival) })
}

// hasEscaped reports whether a text has a value's letters and digits in their order. No escape for a URL, JSON or a shell changes those.
func hasEscaped(text, value string) bool {
	words := lettersAndDigits.FindAllString(value, -1)
	for _, word := range words {
		_, rest, found := strings.Cut(text, word)
		if !found {
			return false
		}
		text = rest
	}
	return len(words) > 0 || strings.Contains(text, value)
}

var lettersAndDigits = regexp.MustCompile(`[A-Za-z0-9]+`)

// inUse leaves out times and what only rolls pods, since nobody needs those later.
func (r *resolver) inUse(result Result) (all []InUse) {
	out := Output{Files: map[string][]object.Document{}}
	for name, documents := range result.Files {
		out.Files[name] = slices.Clone(documents)
		Pin(out.Files[name], result.Pins)
	}
	texts := textsIn(out, r.fields)
	for _, c := range r.calls {
		live := r.liveValues(c)
		for _, h := range c.places() {
			// What is made from a value that has a rival follows whichever of them the chart reads.
			if h.isTime() || !r.isLive(h, texts[h]) || (!h.plain && len(live[0]) > 1) {
				continue
			}
			value := InUse{Object: h.ref, path: h.leaves[0], text: texts[h]}
			if h.plain {
				value.rivals = live[h.part]
			}
			all = append(all, value)
		}
	}
	return all
}

// liveValues returns the different texts that the cluster has for each part of a call's result.
func (r *resolver) liveValues(c *call) map[int][]string {
	live := map[int][]string{}
	for _, h := range c.places() {
		if text, outcome := r.read(h, c); h.plain && outcome == found && r.isLive(h, text) && !slices.Contains(live[h.part], text) {
			live[h.part] = append(live[h.part], text)
		}
	}
	return live
}

func (r *resolver) isLive(h *hole, text string) bool {
	return text != "" && strings.Contains(r.counterpart(h.field).liveTexts[h.path], text)
}

// Places returns the names of the leaves that show one of the values, but for times and what only rolls pods.
func Places(values []object.Generated) Fields {
	places := Fields{}
	for _, value := range values {
		for _, name := range value.Fields {
			if value.Function != clock && !rollsPods(name) {
				places[name] = true
			}
		}
	}
	return places
}

// HasLeafOf reports whether any of the leaves is an object's.
func (f Fields) HasLeafOf(ref object.Ref) bool {
	prefix := ref.LeafName("")
	for name := range f {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

package generated

import (
	"maps"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// InUse is a generated text that both a rendering and a live object have, plain or transformed.
type InUse struct {
	Object object.Ref
	// path is that of its leaf in the rendering. In a list, the live one may have another number.
	path, text string
}

// IsAt reports whether it is in a leaf of the live object.
func (u InUse) IsAt(leaf object.Leaf) bool {
	return leaf.Path == u.path || (leaf.List != "" && strings.Contains(unwrap(leaf.Text), u.text))
}

// IsIn reports whether any field of an object has the text.
func (u InUse) IsIn(o *object.Object) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(fieldTexts(o))), func(text string) bool { return strings.Contains(text, u.text) })
}

// inUse leaves out times, checksums and what only rolls pods, since nobody needs those later.
func (r *resolver) inUse(result Result) (all []InUse) {
	out := Output{Files: map[string][]object.Document{}}
	for name, documents := range result.Files {
		out.Files[name] = slices.Clone(documents)
		Pin(out.Files[name], result.Pins)
	}
	texts := textsIn(out, r.fields)
	for _, c := range r.calls {
		for _, h := range c.places() {
			if text := texts[h]; text != "" && !h.isTime() && strings.Contains(r.counterpart(h.field).liveTexts[h.path], text) {
				all = append(all, InUse{Object: h.ref, path: h.leaves[0], text: text})
			}
		}
	}
	return all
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

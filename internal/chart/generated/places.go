package generated

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/staged-installer/installer/internal/object"
)

// places returns the holes that say whose value it is. An annotation that only rolls pods does not.
func (c *call) places() []*hole {
	return slices.DeleteFunc(slices.Clone(c.holes), func(h *hole) bool { return h.rollsPods() })
}

// item returns the labels of all loops around the call. Counted ones are numbers after a #.
func (c *call) item() (labels []string) {
	for _, it := range c.loops {
		if it.counted {
			labels = append(labels, "#"+it.labels[0])
		} else {
			labels = append(labels, it.labels...)
		}
	}
	return labels
}

func withoutCounted(labels []string) []string {
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return strings.HasPrefix(label, "#") })
}

// openLoops returns the loops around a call whose item is not named by the hole's object or key. Several items may share such a field.
func (h *hole) openLoops(c *call) []item {
	where := strings.ToLower(h.ref.Namespace + "/" + h.ref.Name + " " + h.path)
	return slices.DeleteFunc(slices.Clone(c.loops), func(it item) bool {
		named := slices.ContainsFunc(it.labels, func(label string) bool { return mentions(where, strings.ToLower(label)) })
		// A user may have the name of the Secret that lists all users.
		return named && (it.counted || len(h.itemsWith(it.labels[0])) == len(h.itemsWith("")))
	})
}

// key returns the hole's key as --regenerate takes it.
func (f *field) key() string { return strings.TrimPrefix(strings.TrimPrefix(f.path, ".data."), ".") }

// label names a hole for people, and for --regenerate.
func (h *hole) label(c *call) string {
	label := h.ref.String() + ":" + h.key()
	if part := h.partName(c); part != "" {
		label += ":" + part
	}
	return label
}

// partName tells a hole from the others of its field: by its item, or else by what it stands under. It is "" for the only one.
func (h *hole) partName(c *call) string {
	var parts []string
	for _, it := range h.openLoops(c) {
		parts = append(parts, it.labels...)
	}
	if len(parts) > 0 || len(h.holes) == 1 {
		return strings.Join(parts, ",")
	}
	name := h.pathInText()
	if name == "" || slices.ContainsFunc(h.holes, func(other *hole) bool { return other != h && other.pathInText() == name }) {
		name += fmt.Sprint("#", h.number+1)
	}
	return name
}

// pathInText returns the names that a hole stands under and behind, as in smtp.password.
func (h *hole) pathInText() string {
	var names []string
	for _, heading := range slices.Backward(strings.Split(headings(h.text, h.start), "\n")) {
		names = append(names, identifier.FindAllString(heading, -1)...)
	}
	return strings.Trim(strings.Join(append(names, h.nameBefore()), "."), ".")
}

// isNamedBy reports whether an entry of --regenerate names the hole.
func (h *hole) isNamedBy(entry string, c *call) bool {
	label, names := Names(entry, h.ref, h.key())
	return names && (label == "" || label == h.partName(c) || slices.ContainsFunc(c.loops, func(it item) bool { return slices.Contains(it.labels, label) }))
}

// Names reports whether an entry of --regenerate names a key of an object, and which item in it, if only one.
// The entry may leave out the namespace, or both that and the kind.
func Names(entry string, ref object.Ref, key string) (item string, names bool) {
	short := ref.Kind + "/" + ref.Name
	for _, spelling := range []string{ref.String(), short, strings.ToLower(ref.String()), strings.ToLower(short), ref.Name} {
		if rest, found := strings.CutPrefix(entry+":", spelling+":"+key+":"); found {
			return strings.TrimSuffix(rest, ":"), true
		}
	}
	return "", false
}

var digits = regexp.MustCompile(`\d+`)

// place returns what the record knows a hole by. It starts with the object and the key, and ends with a digest of the rest.
func (h *hole) place(c *call) string {
	ref, key, open := h.ref, h.key(), h.openLoops(c)
	if h.name != nil {
		ref.Name = h.name.skeleton()
	}
	within := append(withoutCounted(c.item()), fmt.Sprint(h.part))
	if len(open) == 0 || h.sharesItem(c) {
		within = append(within, h.nameBefore())
	}
	switch {
	case len(open) == 0:
		within = append(within, headings(h.text, h.start))
	case slices.ContainsFunc(open, func(it item) bool { return it.counted }):
		within = append(within, h.neighbourhood())
	case !slices.ContainsFunc(open[len(open)-1].labels, h.index().has):
		// The item may be numbered, as in PASSWORD_0, and has another number once the list changes.
		ref.Name, key = digits.ReplaceAllString(ref.Name, "#"), digits.ReplaceAllString(key, "#")
	}
	return ref.String() + ":" + key + " " + digestOf(strings.Join(within, "\x00"))
}

// sharesItem reports whether a hole next to this one is of the same item.
func (h *hole) sharesItem(c *call) bool {
	return slices.ContainsFunc(h.holes[max(h.number-1, 0):min(h.number+2, len(h.holes))], func(other *hole) bool {
		return other != h && len(other.calls) > 0 && slices.Equal(other.calls[0].item(), c.item())
	})
}

// placesOfCalls returns each call's places. Two that are alike are told apart by their order, but only in the very same text.
func placesOfCalls(calls []*call) map[*call][]string {
	places, holes, total := map[*call][]string{}, map[*call][]*hole{}, map[string]int{}
	for _, c := range calls {
		for _, h := range c.places() {
			if place := h.place(c); !slices.Contains(places[c], place) {
				places[c], holes[c] = append(places[c], place), append(holes[c], h)
				total[place]++
			}
		}
	}
	seen, skeletons := map[string]int{}, map[*field]string{}
	for _, c := range calls {
		for n, place := range places[c] {
			if seen[place]++; total[place] == 1 {
				continue
			}
			f := holes[c][n].field
			if skeletons[f] == "" {
				skeletons[f] = digestOf(f.skeleton())
			}
			// Several calls may make up one hole, which is theirs in any text.
			if places[c][n] = fmt.Sprint(place, " ", seen[place]); len(holes[c][n].calls) != total[place] {
				places[c][n] += " " + skeletons[f]
			}
		}
	}
	return places
}

// skeleton returns a field's text with a star for each hole.
func (f *field) skeleton() string {
	literals := make([]string, len(f.holes)+1)
	for n := range literals {
		literals[n] = f.literal(n)
	}
	return strings.Join(literals, "*")
}

var identifier = regexp.MustCompile(`[A-Za-z0-9][\w.-]*`)

// nameBefore returns the last name in the text before the hole, such as DB_PASSWORD.
func (h *hole) nameBefore() string {
	before := h.literal(h.number)
	before = before[:strings.LastIndexFunc(before, func(r rune) bool { return r < utf8.RuneSelf && isAlphanumeric(byte(r)) })+1]
	names := identifier.FindAllString(before[strings.LastIndexAny(before, " \n")+1:], -1)
	if len(names) == 0 {
		return ""
	}
	return names[len(names)-1]
}

// wordsBefore returns the end of the text before the hole from its count-th last word on, and whether it has so many.
func (h *hole) wordsBefore(count int) (found bool, text string) {
	before := h.literal(h.number)
	at := len(before)
	for range count {
		for at > 0 && !isAlphanumeric(before[at-1]) {
			at--
		}
		if at == 0 {
			return false, ""
		}
		for at > 0 && isAlphanumeric(before[at-1]) {
			at--
		}
	}
	return true, before[at:]
}

// lineAround returns the text on the hole's line, up to the holes next to it.
func (h *hole) lineAround() (before, after string) {
	before = h.literal(h.number)
	after, _, _ = strings.Cut(h.literal(h.number+1), "\n")
	return before[strings.LastIndexByte(before, '\n')+1:], after
}

// neighbourhood tells apart items that have no label: by their line if no other has the same, and else by all around them.
func (h *hole) neighbourhood() string {
	if before, after := h.lineAround(); word.MatchString(before+after) && len(h.index().find(strings.TrimSpace(cmp.Or(before, after)), "")) <= 1 {
		return before + "*" + after
	}
	return h.literal(h.number) + "*" + h.literal(h.number+1)
}

// headings returns the lines that a place in a file stands under: those that are indented less, and a [section].
func headings(text string, at int) string {
	lines := strings.Split(text[:at], "\n")
	indentOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	var found []string
	indent := indentOf(lines[len(lines)-1])
	for _, line := range slices.Backward(lines[:len(lines)-1]) {
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "[") && strings.HasSuffix(trimmed, "]") {
			return strings.Join(append(found, trimmed), "\n")
		} else if trimmed != "" && indentOf(line) < indent {
			found, indent = append(found, trimmed), indentOf(line)
		}
	}
	return strings.Join(found, "\n")
}

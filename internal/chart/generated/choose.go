package generated

import (
	"cmp"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// resolver gives the calls of a survey their values.
type resolver struct {
	*survey
	*past
	places       map[*call][]string
	counterparts map[position]*counterpart
	readers      map[*field]*reader
	regenerated  []string
	// items holds the labels of every item that a call is for.
	items map[string]bool
}

// choice is what a call gets.
type choice struct {
	// offers are the values that it may have had, the likeliest first. With none it gets a new one.
	offers []object.Generated
	// live holds what its holes have now, if the first offer has yet to show that it renders the same.
	live map[*hole]string
	// fallback is the record's value if the cluster is as the record says. It is for a transformed value that changes with the inputs.
	fallback []object.Generated
	// isLost means that it has had a value which is not known. What depends on that keeps its live text.
	isLost bool
	// text is the live one of a value that shows plainly.
	text string
	// isAsked means that --regenerate names it.
	isAsked bool
	// doubts are the holes in which its value may be, unread.
	doubts map[*hole]outcome
}

func (c *call) isNew() bool { return len(c.offers) == 0 && !c.isLost && len(c.places()) > 0 }

func (r *resolver) choose() {
	r.places, r.counterparts, r.readers = placesOfCalls(r.calls), map[position]*counterpart{}, map[*field]*reader{}
	r.items = map[string]bool{}
	for _, c := range r.calls {
		r.items[strings.Join(withoutCounted(c.item()), "\n")] = true
	}
	placeless := map[string]object.Generated{}
	for _, value := range r.values {
		if value.Call != "" && len(value.Places) == 0 && !hasPlace(value) {
			placeless[value.Call] = value
		}
	}
	for _, c := range r.calls {
		same, isSame := r.sameRun[c.name()]
		switch kept, isKept := placeless[c.name()]; {
		case r.isAsked(c):
			c.isAsked = true
		case len(c.places()) > 0:
			r.chooseForPlace(c)
		case isSame:
			c.offers = []object.Generated{same}
		case len(c.holes) > 0:
			// It only rolls pods, which its author wants for each change.
			c.isLost = !r.Upgrades
		case isKept && slices.Equal(kept.Item, c.item()):
			c.offers = []object.Generated{kept}
		default:
			c.isLost = true
		}
	}
}

func (r *resolver) isAsked(c *call) (asked bool) {
	for _, entry := range r.Regenerate {
		if slices.ContainsFunc(c.holes, func(h *hole) bool { return h.isNamedBy(entry, c) }) {
			r.regenerated, asked = append(r.regenerated, entry), true
		}
	}
	return asked
}

// chooseForPlace takes the live value, and else the record's.
func (r *resolver) chooseForPlace(c *call) {
	kept, isKept := r.kept(c)
	if isKept {
		c.offers = []object.Generated{kept}
	}
	c.live, c.doubts = map[*hole]string{}, map[*hole]outcome{}
	for _, h := range c.places() {
		if text, outcome := r.read(h, c); outcome == found {
			c.live[h] = text
		} else if r.counterpart(h.field).text(h.path) != "" {
			c.doubts[h] = outcome
		}
	}
	r.keepSurest(c)
	if isKept && kept.Call != "" && r.bearsOut(c, kept) {
		c.doubts, c.fallback = nil, c.offers
		if c.places()[0].plain {
			c.live = nil
		}
	}
	switch {
	case len(c.live) == 0 && !isKept && c.name() == clock:
		c.isLost = true
	case len(c.live) == 0 && !isKept:
		c.offers = r.keptWithoutPlace(c)
	case len(c.live) == 0:
	case slices.ContainsFunc(c.places(), func(h *hole) bool { return h.plain }):
		r.offerPlain(c, kept)
	default:
		r.offerTransformed(c)
	}
}

// keepSurest drops what was read from places that count for less than another.
func (r *resolver) keepSurest(c *call) {
	best := map[int]int{}
	for h := range c.live {
		best[h.part] = max(best[h.part], r.weightOf(h))
	}
	maps.DeleteFunc(c.live, func(h *hole, _ string) bool { return r.weightOf(h) < best[h.part] })
}

// How much a place says about the value in use.
const (
	onlyStored = iota // it is not live
	inHook            // it may be left from an earlier run
	inText
	ownKey // it is a whole key of a Secret
)

func (r *resolver) weightOf(h *hole) int {
	switch theirs := r.counterpart(h.field); {
	case strings.TrimSpace(theirs.liveTexts[h.path]) == "":
		return onlyStored
	case h.ref.Is(object.Secret) && len(h.holes) == 1 && len(h.text)-len(h.drawn()) <= 1:
		return ownKey
	case object.IsHook(theirs.live):
		return inHook
	}
	return inText
}

// kept returns the record's value for one of the call's places. The clock is one for all.
func (r *resolver) kept(c *call) (object.Generated, bool) {
	for _, place := range r.places[c] {
		if value, known := r.byPlace[place]; known && familyOf(value.Function) == familyOf(c.drawn.Function) {
			return value, true
		}
	}
	if at := slices.IndexFunc(r.valuesOfClock(c), hasPlace); at >= 0 {
		return r.valuesOfClock(c)[at], true
	}
	return object.Generated{}, false
}

func (r *resolver) valuesOfClock(c *call) []object.Generated {
	if c.name() != clock {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.values), func(value object.Generated) bool { return value.Function != clock })
}

// keptWithoutPlace is for a record that knows only the fields of its values. It gives a spare one that can have no other owner.
func (r *resolver) keptWithoutPlace(c *call) []object.Generated {
	h := c.places()[0]
	spares := r.byField[object.LeafName(h.in(r.out), h.path)]
	if len(c.loops) > 0 || len(h.holes) > 1 || len(spares) != 1 || spares[0].Call != "" || len(spares[0].Places) > 0 ||
		familyOf(spares[0].Function) != familyOf(c.drawn.Function) {
		return nil
	}
	return slices.Clone(spares)
}

// bearsOut reports whether a place was read as the record's value. Where none was read as a known one, it is enough
// that the value is in the field, or that the field is as it was stored: a patch may have changed it.
func (r *resolver) bearsOut(c *call, kept object.Generated) bool {
	text, places := textOf(kept), c.places()
	if places[0].plain && slices.ContainsFunc(r.pinned, func(pin object.Replacement) bool { return pin.Rendered == text }) {
		return false // It only stands in for the live text.
	}
	isKnown, asStored, shows := false, true, false
	for _, h := range places {
		theirs, read := r.counterpart(h.field), asValue(c.live[h])
		if h.plain && read == text {
			return true
		}
		_, known := r.byText[read]
		live := theirs.liveTexts[h.path]
		isKnown, asStored = isKnown || (h.plain && known), asStored && (live == "" || live == theirs.earlierTexts[h.path])
		shows = shows || (h.plain && len(c.live) == 0 && len(text) >= shortestUnique && strings.Contains(live, strings.TrimSpace(text)))
	}
	return !isKnown && (asStored || shows)
}

func (r *resolver) counterpart(f *field) *counterpart {
	if r.counterparts[f.position] == nil {
		r.counterparts[f.position] = r.counterpartOf(f, r.out)
	}
	return r.counterparts[f.position]
}

// read takes the call that fills the hole, or nil.
func (r *resolver) read(h *hole, c *call) (string, outcome) {
	if r.readers[h.field] == nil {
		r.readers[h.field] = newReader(h.field, r.counterpart(h.field).text(h.path))
	}
	text, outcome := r.readers[h.field].read(h, c)
	if outcome != found || c == nil {
		return text, outcome
	}
	// An item that the field does not name is found by its order alone, so the list must be the same.
	var unprinted []string
	for _, it := range h.openLoops(c) {
		if !it.counted && !slices.ContainsFunc(it.labels, h.index().has) {
			unprinted = append(unprinted, it.labels...)
		}
	}
	if len(unprinted) == 0 {
		return text, found
	}
	if owner := withoutCounted(r.byText[asValue(text)].Item); len(owner) > 0 && !slices.Equal(owner, withoutCounted(c.item())) {
		if r.items[strings.Join(owner, "\n")] {
			return "", absent // That item has moved on, with its value.
		}
		return "", unsure
	}
	if slices.ContainsFunc(unprinted, r.changedKeys(h.field).has) {
		return "", unsure
	}
	return text, found
}

// changedKeys returns the texts of those keys of the field's object that its counterpart has otherwise.
func (r *resolver) changedKeys(f *field) *wordIndex {
	theirs := r.counterpart(f)
	if theirs.changed == nil {
		var changed []string
		for path, ours := range fieldTexts(f.in(r.out)) {
			if strings.HasPrefix(path, ".data.") && theirs.text(path) != ours {
				changed = append(changed, ours)
			}
		}
		theirs.changed = newWordIndex(strings.Join(changed, "\n"))
	}
	return theirs.changed
}

// asValue returns what was read from a hole as a template function would have given it.
func asValue(text string) string {
	if isPEM(text) {
		return plainPEM(text)
	}
	return wrap(text)
}

// offerPlain puts the live value first.
func (r *resolver) offerPlain(c *call, kept object.Generated) {
	texts := make([]string, len(TextsOf(c.drawn)))
	shows := make([]bool, len(texts))
	for _, h := range slices.DeleteFunc(c.places(), func(h *hole) bool { return !h.plain }) {
		shows[h.part], texts[h.part] = true, cmp.Or(texts[h.part], asValue(c.live[h]))
	}
	live, isKnown := r.byText[texts[0]]
	if !isKnown || familyOf(live.Function) != familyOf(c.drawn.Function) {
		live, isKnown = withTexts(c.drawn, texts...), false
	}
	isCertificate := familyOf(c.drawn.Function) == "certificate"
	switch {
	case texts[0] == "", !isKnown && len(texts) == 2 && shows[1] && texts[1] == "":
		c.live = nil // Half of a certificate is of no use.
	case isCertificate && kept.Value != nil && (kept.Replaces == texts[0] || (!isKnown && len(c.live) == 1 && kept.Call != "")):
		c.live = nil // A renewal was cut short, or someone has put in a certificate whose key we lack.
	default:
		c.offers, c.text = slices.Insert(c.offers, 0, live), texts[0]
	}
}

// harmless matches a text that cannot change the structure of what it is printed into.
var harmless = regexp.MustCompile(`^[\w+/=.-]+$`)

// mostFromRecord bounds the runs that try the record's values for a transformed one.
const mostFromRecord = 3

func firstOf(values []object.Generated) []object.Generated {
	return values[:min(len(values), mostFromRecord)]
}

// offerTransformed offers all that may render as the live text: what the record has for the field, and that text itself.
func (r *resolver) offerTransformed(c *call) {
	for _, h := range c.places() {
		name := object.LeafName(h.in(r.out), h.leaves[0])
		for _, value := range slices.Concat(firstOf(r.byItem[itemInField{name, strings.Join(c.item(), "\n")}]), firstOf(r.byItem[itemInField{field: name}])) {
			isOffered := func(offer object.Generated) bool { return slices.Equal(offer.Value, value.Value) }
			if familyOf(value.Function) == familyOf(c.drawn.Function) && len(c.offers) <= mostFromRecord && !slices.ContainsFunc(c.offers, isOffered) {
				c.offers = append(c.offers, value)
			}
		}
	}
	at := slices.IndexFunc(c.places(), func(h *hole) bool { return len(h.calls) == 1 && c.live[h] != "" })
	if family := familyOf(c.drawn.Function); at >= 0 && (family == "text" || family == number) {
		text := wrap(c.live[c.places()[at]])
		plain, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
		for _, text := range []string{text, string(plain)} {
			if harmless.MatchString(text) {
				c.offers = append(c.offers, withTexts(c.drawn, text))
			}
		}
	}
	c.isLost = len(c.offers) == 0
}

package generated

import (
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// Unclear is a place whose new value may be taking over from one that is in use.
type Unclear struct {
	Object object.Ref
	// Place is as --regenerate takes it.
	Place string
	// Why is a sentence without any value in it.
	Why string
}

func (r *resolver) unclear(result Result, g *generator) (all []Unclear) {
	var orphans []orphan
	if slices.ContainsFunc(r.calls, (*call).isNew) {
		orphans = r.orphans(result, g)
	}
	lapsed, explained := r.lapsedPins(result), map[*field]map[string]bool{}
	anyLost := slices.ContainsFunc(r.calls, func(c *call) bool { return c.isLost && len(c.live) > 0 && c.name() != clock })
	for _, c := range r.calls {
		if c.isAsked || c.name() == clock || len(c.places()) == 0 {
			continue
		}
		var why string
		h := c.places()[0]
		_, isDrawn := g.drawn[c.name()]
		doubted := slices.IndexFunc(c.places(), func(h *hole) bool { return r.hidesValue(h, c, explained, g) })
		heir := -1
		if c.isNew() {
			heir = slices.IndexFunc(orphans, func(o orphan) bool { return o.mayPassTo(c) })
		}
		unpinned := slices.IndexFunc(c.places(), func(h *hole) bool { return lapsed[h.field] })
		switch {
		case doubted >= 0:
			h, why = c.places()[doubted], "its live text has changed too much to tell which part is this value"
		case heir >= 0:
			why = "it would get a new value, while that of " + orphans[heir].where + " goes out of use"
		case unpinned >= 0:
			h, why = c.places()[unpinned], "its live text was made from a value that is not known, and cannot be made again with the new inputs"
		case anyLost && ((isDrawn && g.trusts(c.name())) || (c.isLost && len(c.live) > 0 && r.isNewlyTransformed(c))):
			why = "it is made from a value in use that the chart cannot be given again"
		case isDrawn && len(c.offers) > 0 && c.drawn.Function == number:
			why = "its live number is outside the range that the chart now asks for"
		default:
			continue
		}
		all = append(all, Unclear{Object: h.ref, Place: h.label(c), Why: why})
	}
	return all
}

// isNewlyTransformed reports whether a call shows transformed in a place that has no live text to keep.
func (r *resolver) isNewlyTransformed(c *call) bool {
	return slices.ContainsFunc(c.places(), func(h *hole) bool {
		_, outcome := r.read(h, c)
		return !h.plain && outcome != found
	})
}

// hidesValue reports whether a hole could not be read, and the live text has a word which may be its value.
func (r *resolver) hidesValue(h *hole, c *call, explained map[*field]map[string]bool, g *generator) bool {
	outcome, isDoubted := c.doubts[h]
	theirs := r.counterpart(h.field)
	switch {
	case !isDoubted, len(c.live) > 0, outcome == absent && len(h.openLoops(c)) > 0:
		return false
	case len(c.offers) > 0 && c.offers[0].Call != "" && slices.ContainsFunc(object.Owners(theirs.live, nil), isPerson):
		return false // The plan keeps a hand edit.
	}
	if explained[h.field] == nil {
		known := h.skeleton()
		for _, other := range h.holes {
			for _, c := range other.calls {
				if at, made := g.index[c.name()]; made {
					known += " " + strings.Join(TextsOf(g.used[at]), " ") + " " + c.live[other]
				}
			}
		}
		explained[h.field] = setOf(word.FindAllString(known, -1))
	}
	return slices.ContainsFunc(word.FindAllString(theirs.text(h.path), -1), func(word string) bool {
		return !explained[h.field][word] && (outcome == unsure || len(word) == len(h.drawn()))
	})
}

func isPerson(manager string) bool { return !object.IsInstallTool(manager) }

// lapsedPins returns the fields whose pinned text is live, and would be lost.
func (r *resolver) lapsedPins(result Result) map[*field]bool {
	lapsed, holds := map[*field]bool{}, map[string]bool{}
	for _, pin := range result.Pins {
		holds[pin.Live] = true
	}
	for _, pin := range r.pinned {
		for _, f := range r.fields {
			if !holds[pin.Live] && slices.Contains(f.leafNames(result.Output), pin.Field) {
				shows := func(text string) bool { return strings.Contains(text+wrap(text), pin.Live) }
				lapsed[f] = lapsed[f] || (shows(r.counterpart(f).text(f.path)) && !shows(fieldTexts(f.in(result.Output))[f.path]))
			}
		}
	}
	return lapsed
}

// orphan is a secret value that the release has had, and would have no longer.
type orphan struct {
	where string
	isPEM bool
	// item is that of the loop in which it was drawn. Placed means that the record knows that.
	item   []string
	placed bool
}

// mayPassTo is true unless the two are known to be different things, as two items of a list are.
func (o orphan) mayPassTo(c *call) bool {
	switch own := c.item(); {
	case o.isPEM != isPEM(textOf(c.drawn)):
		return false
	case o.placed && len(o.item) > 0 && len(own) > 0:
		// Within one field, reading has told the two apart.
		return slices.Equal(o.item, own) && !strings.HasPrefix(c.places()[0].place(c), o.where+" ")
	case o.placed && len(o.item) > 0:
		return mentions(c.places()[0].label(c), o.item[len(o.item)-1])
	case !o.placed && len(own) > 0:
		return !slices.ContainsFunc(own, func(label string) bool { return !mentions(o.where, strings.TrimPrefix(label, "#")) })
	}
	return true
}

var secretKey = regexp.MustCompile(`(?i)pass|pwd|token|secret|key|salt`)

// orphans finds them in the record, and among the keys of Secrets that the release would no longer ship.
func (r *resolver) orphans(result Result, g *generator) (orphans []orphan) {
	// A value that is still shown, or whose leaf the user now sets, is no orphan.
	shown, given, generated := map[string]bool{}, map[string]bool{}, setOf(result.Fields)
	shipped := map[object.Ref]*object.Object{}
	for _, value := range g.used {
		shown[textOf(value)], shown[value.Replaces] = true, true
	}
	for _, document := range result.Documents() {
		shipped[r.refOf(document.Object)] = document.Object
		for _, leaf := range object.Leaves(document.Object) {
			name := object.LeafName(document.Object, leaf.Path)
			shown[leaf.Text], given[name] = true, !generated[name]
		}
	}
	// Nor is one whose place has another live value by now. A record without places has only the leaves for that.
	filled := map[string]bool{}
	for _, c := range slices.DeleteFunc(slices.Clone(r.calls), (*call).isNew) {
		maps.Copy(filled, setOf(slices.Concat(r.places[c], c.leafNames(result.Output))))
	}
	for _, value := range r.values {
		marks := value.Places
		if len(marks) == 0 {
			marks = value.Fields
		}
		if slices.ContainsFunc(marks, func(mark string) bool { return filled[mark] && !rollsPods(mark) }) {
			continue
		}
		isGiven := slices.ContainsFunc(value.Fields, func(name string) bool { return given[name] })
		isOfName := slices.ContainsFunc(value.Fields, func(name string) bool { return strings.HasSuffix(name, " name") })
		if value.Call != "" && value.Function != clock && hasPlace(value) && !shown[textOf(value)] && !isGiven && !isOfName {
			orphans = append(orphans, orphanOf(value))
		}
	}
	for _, key := range r.earlierSecrets(slices.Collect(maps.Keys(shipped))) {
		plain, _ := base64.StdEncoding.DecodeString(key.Value)
		text := string(plain)
		if key.Path().In(shipped[key.Object]) != nil || shown[text] || (!isPEM(text) && (len(text) < shortestUnique || strings.ContainsAny(text, " \n"))) {
			continue
		}
		o := orphan{where: key.Object.String() + ":" + key.Key, isPEM: isPEM(text)}
		if stored := r.byField[key.Object.Kind+"/"+key.Object.Name+" .data."+key.Key]; len(stored) > 0 && len(stored[0].Item) > 0 {
			continue // It is an item's, which the record has spoken for.
		} else if len(stored) == 0 && len(r.Stored) > 0 && key.IsIn(r.earlier[key.Object]) && !secretKey.MatchString(key.Key) {
			continue // The record knows that it was not drawn, and its key does not say that it may have been meant to be.
		}
		orphans = append(orphans, o)
	}
	return orphans
}

func orphanOf(value object.Generated) orphan {
	o := orphan{isPEM: isPEM(textOf(value)), item: value.Item, placed: len(value.Places) > 0}
	if o.placed {
		o.where, _, _ = strings.Cut(value.Places[0], " ")
	} else {
		o.where = strings.Replace(value.Fields[0], " .data.", ":", 1)
	}
	return o
}

// earlierSecrets returns the keys that an installer has written to the release's Secrets.
func (r *resolver) earlierSecrets(shipped []object.Ref) (keys []object.Key) {
	namespaces := map[string]bool{r.Namespace: true}
	for _, ref := range object.SortedRefs(r.earlier) {
		for _, key := range object.KeysOf(r.earlier[ref]) {
			if key.Object = ref; ref.Is(object.Secret) {
				keys = append(keys, key)
			}
		}
	}
	for _, ref := range shipped {
		if ref.Is(object.Secret) {
			namespaces[ref.Namespace] = true
		}
	}
	live := map[object.Ref]*object.Object{}
	for namespace := range namespaces {
		for _, own := range r.OwnSecrets(namespace) {
			live[object.RefOf(own)] = own
		}
	}
	for _, theirs := range r.counterparts {
		if theirs.live != nil && object.KindOf(theirs.live) == object.Secret {
			live[object.RefOf(theirs.live)] = theirs.live
		}
	}
	for _, ref := range object.SortedRefs(live) {
		keys = append(keys, slices.DeleteFunc(object.KeysOf(live[ref]), func(key object.Key) bool {
			return slices.ContainsFunc(object.Owners(live[ref], key.Path()), isPerson)
		})...)
	}
	return keys
}

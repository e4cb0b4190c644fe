package generated

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/staged-installer/installer/internal/object"
)

// survey is a rendering with new values, and where each of them shows.
type survey struct {
	run   Run
	known Known
	out   Output
	// calls are in the order of the run.
	calls  []*call
	fields []*field
}

// call is one call of a template function.
type call struct {
	// drawn and other are its values in the survey's two runs.
	drawn, other object.Generated
	loops        []item
	holes        []*hole
	choice
}

func (c *call) name() string { return c.drawn.Call }

// position finds an object in every run, also if its name is generated.
type position struct {
	file  string
	index int
}

// in returns nil for a run that has fewer objects.
func (p position) in(out Output) *object.Object {
	if documents := out.Files[p.file]; p.index < len(documents) {
		return documents[p.index].Object
	}
	return nil
}

// field is a text of an object that differs between the two runs.
type field struct {
	position
	// ref has the namespace that the object gets.
	ref  object.Ref
	path string
	text string
	// leaves are the paths of those that differ, of which a list has several.
	leaves []string
	holes  []*hole
	// name is the object's own field if its name is generated, and else nil.
	name *field
	// words finds labels in the text. Items has, for each label, the items in the field that have it. Both are made when needed.
	words *wordIndex
	items map[string]map[string]bool
}

func (f *field) index() *wordIndex {
	if f.words == nil {
		f.words = newWordIndex(f.text)
	}
	return f.words
}

// itemsWith returns the items in the field that have a label, and for "" all of them.
func (f *field) itemsWith(label string) map[string]bool {
	if f.items == nil {
		f.items = map[string]map[string]bool{}
		for _, h := range f.holes {
			for _, c := range h.calls {
				for _, label := range append(c.item(), "") {
					if f.items[label] == nil {
						f.items[label] = map[string]bool{}
					}
					f.items[label][strings.Join(c.item(), "\n")] = true
				}
			}
		}
	}
	return f.items[label]
}

// rollsPods reports whether the field is an annotation of a pod template.
func (f *field) rollsPods() bool { return rollsPods(f.path) }

// literal returns the text before a hole, and for the number of holes that after the last.
func (f *field) literal(n int) string {
	start, end := 0, len(f.text)
	if n > 0 {
		start = f.holes[n-1].end
	}
	if n < len(f.holes) {
		end = f.holes[n].start
	}
	return f.text[start:end]
}

// hole is a part of a field that differs between the two runs.
type hole struct {
	*field
	span
	// number is its place among the field's holes.
	number int
	// calls fill it. A checksum over values that show elsewhere has none.
	calls []*call
	// plain means that it holds its call's result as it is. Part is 1 for a certificate's key.
	plain bool
	part  int
}

func (h *hole) drawn() string { return h.text[h.start:h.end] }

func (h *hole) isTime() bool {
	return slices.ContainsFunc(h.calls, func(c *call) bool { return c.name() == clock })
}

// newSurvey starts from values that were drawn already.
func newSurvey(run Run, known Known, drawn map[string]object.Generated) (*survey, error) {
	// In the second run every part of a date is another.
	later := known.Now.AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second + time.Millisecond)
	first, second := newGenerator(known.Now), newGenerator(later)
	first.fresh = drawn
	out, err := first.run(run, true)
	if err != nil {
		return nil, err
	}
	second.differsFrom = first.drawn
	other, err := second.run(run, true)
	if err != nil {
		return nil, err
	}
	s := &survey{run: run, known: known, out: out}
	ours, theirs := finder{}, finder{}
	for _, value := range first.used {
		c := &call{drawn: value, other: value}
		for _, it := range first.loops[value.Call] {
			c.loops = append(c.loops, *it)
		}
		if another, made := second.drawn[value.Call]; made {
			c.other = another
		}
		s.calls = append(s.calls, c)
		ours.add(c, c.drawn)
		theirs.add(c, c.other)
	}
	for _, file := range slices.Sorted(maps.Keys(out.Files)) {
		for index := range out.Files[file] {
			s.addFields(position{file, index}, other, ours, theirs)
		}
	}
	return s, s.traceTransformed()
}

func (s *survey) addFields(at position, other Output, ours, theirs finder) {
	o, counterpart := at.in(s.out), at.in(other)
	if o == counterpart || counterpart == nil {
		return
	}
	leaves, otherLeaves := map[string][]string{}, object.LeafTexts(counterpart)
	for _, leaf := range object.Leaves(o) {
		if text, exists := otherLeaves[leaf.Path]; exists && text != leaf.Text {
			path := cmp.Or(leaf.List, leaf.Path)
			leaves[path] = append(leaves[path], leaf.Path)
		}
	}
	if len(leaves) == 0 {
		return
	}
	texts, otherTexts, first := fieldTexts(o), fieldTexts(counterpart), len(s.fields)
	for _, path := range slices.Sorted(maps.Keys(leaves)) {
		f := &field{position: at, ref: s.known.refOf(o), path: path, text: texts[path], leaves: leaves[path]}
		f.findHoles(ours.find(f.text), otherTexts[path], theirs.find(otherTexts[path]))
		s.fields = append(s.fields, f)
	}
	if named := slices.IndexFunc(s.fields[first:], func(f *field) bool { return f.path == object.NamePath }); named >= 0 {
		for _, f := range s.fields[first:] {
			f.name = s.fields[first+named]
		}
	}
}

// findHoles takes the plain holes of both runs, and adds what differs between them.
func (f *field) findHoles(plain []*hole, otherText string, otherPlain []*hole) {
	f.holes = plain
	if other := (&field{text: otherText, holes: otherPlain}); len(plain) == len(otherPlain) {
		var transformed []*hole
		offset := 0
		for n := range len(plain) + 1 {
			for _, s := range differingSpans(f.literal(n), other.literal(n), line, token) {
				transformed = append(transformed, &hole{span: span{offset + s.start, offset + s.end}})
			}
			if n < len(plain) {
				offset = plain[n].end
			}
		}
		f.holes = slices.Concat(plain, transformed)
		slices.SortStableFunc(f.holes, func(a, b *hole) int { return a.start - b.start })
	}
	for n, h := range f.holes {
		if h.field, h.number = f, n; h.plain {
			h.calls[0].holes = append(h.calls[0].holes, h)
		}
	}
}

// shortestUnique is the length from which a drawn text does not occur by chance.
const shortestUnique = 8

// finder finds all drawn texts in one pass over a field. It holds each by its end, and a PEM block whole.
type finder map[string][]sought

type sought struct {
	text string
	call *call
	part int
}

func (f finder) add(c *call, value object.Generated) {
	for part, text := range TextsOf(value) {
		if isPEM(text) {
			f[text] = []sought{{text, c, part}}
		} else if len(text) >= shortestUnique {
			end := text[len(text)-shortestUnique:]
			f[end] = append(f[end], sought{text, c, part})
		}
	}
}

func (f finder) find(text string) (holes []*hole) {
	add := func(s span, found sought) {
		holes = append(holes, &hole{span: s, calls: []*call{found.call}, plain: true, part: found.part})
	}
	for _, at := range pemBlock.FindAllStringIndex(text, -1) {
		for _, found := range f[plainPEM(text[at[0]:at[1]])] {
			add(span{at[0], at[1]}, found)
		}
	}
	for start, end := 0, shortestUnique; end <= len(text); end++ {
		for _, found := range f[text[end-shortestUnique:end]] {
			if strings.HasSuffix(text[start:end], found.text) {
				add(span{end - len(found.text), end}, found)
				start = end
			}
		}
	}
	slices.SortFunc(holes, func(a, b *hole) int { return a.start - b.start })
	return holes
}

// textsIn returns what the holes of some fields hold in another run of the same templates.
func textsIn(out Output, fields []*field) map[*hole]string {
	texts, of := map[*hole]string{}, map[position]map[string]string{}
	for _, f := range fields {
		if of[f.position] == nil {
			of[f.position] = fieldTexts(f.in(out))
		}
		if text, exists := of[f.position][f.path]; exists {
			for n, filling := range f.split(text) {
				texts[f.holes[n]] = filling
			}
		}
	}
	return texts
}

// replay renders with the value that pick gives each call, unchecked.
func (s *survey) replay(pick func(*call) object.Generated) (Output, *generator, error) {
	g := newGenerator(s.known.Now)
	g.replays = true
	for _, c := range s.calls {
		g.offered[c.name()] = []object.Generated{pick(c)}
	}
	out, err := g.run(s.run, false)
	return out, g, err
}

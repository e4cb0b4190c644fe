package generated

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Reading finds what another text of a field has in the place of a hole. It would rather say "unsure" than guess.

type outcome int

const (
	absent outcome = iota // the other text has no such place
	unsure                // it may have one
	found
)

// separators end a value whose length is not known.
const separators = `\s,;"'` + wrapEnd

var (
	separator = regexp.MustCompile(`[` + separators + `]`)
	unsigned  = regexp.MustCompile(`^[A-Za-z0-9-]+$`)
)

// split cuts another text of the field into what fills each hole. It returns nil unless all else is the same.
func (f *field) split(text string) (fillings []string) {
	rest, fits := strings.CutPrefix(text, f.literal(0))
	for n, h := range f.holes {
		next, length := f.literal(n+1), len(h.drawn())
		switch {
		case !fits:
			return nil
		case n == len(f.holes)-1:
			length = len(rest) - len(next)
		case isPEM(h.drawn()):
			length = len(pemBlock.FindString(rest))
		case len(rest) < length || !strings.HasPrefix(rest[length:], next) || strings.Count(rest[:length], "\n") > strings.Count(h.drawn(), "\n"):
			length = strings.Index(rest, next)
		}
		if length < 0 {
			return nil
		}
		fillings = append(fillings, rest[:length])
		rest, fits = strings.CutPrefix(rest[length:], next)
	}
	if !fits {
		return nil
	}
	return fillings
}

// isPlausible reports whether a text can be one value, and not one with what stands next to it.
func (h *hole) isPlausible(text string) bool {
	drawn := h.drawn()
	switch {
	case text == "":
		return false
	case isPEM(drawn):
		return pemBlock.FindString(text) == text
	case drawn == h.text:
		return true
	case len(text) == len(drawn):
		return strings.Count(text, "\n") <= strings.Count(drawn, "\n")
	}
	isLikeOurs := func(part string) bool { return len(part) == len(drawn) }
	return !separator.MatchString(wrap(text)) && !slices.ContainsFunc(word.FindAllString(text, -1), isLikeOurs)
}

// reader reads the holes of a field from one other text.
type reader struct {
	*wordIndex
	// whole is what fills each hole if all else is the same, and else nil.
	whole []string
}

func newReader(f *field, text string) *reader {
	r := &reader{wordIndex: newWordIndex(text), whole: f.split(text)}
	for n, filling := range r.whole {
		if !f.holes[n].isPlausible(filling) {
			return &reader{wordIndex: r.wordIndex}
		}
	}
	return r
}

// read takes the call that fills the hole, or nil.
func (r *reader) read(h *hole, c *call) (string, outcome) {
	var open []item
	if c != nil {
		open = h.openLoops(c)
	}
	switch {
	case r.whole != nil:
		return r.whole[h.number], found
	case strings.TrimSpace(r.text) == "", isPEM(h.drawn()) && !pemBlock.MatchString(r.text):
		return "", absent
	case len(open) > 0:
		return r.readItem(h, h.ownLabels(open))
	}
	if text, outcome := r.readByContext(h); outcome == found || !isPEM(h.drawn()) {
		return text, outcome
	}
	// A bundle has two CAs while one is swapped for the other.
	ours, theirs := pemBlock.FindAllString(h.text, -1), pemBlock.FindAllString(r.text, -1)
	if at := slices.Index(ours, h.drawn()); at < len(theirs) && (len(ours) == len(theirs) || strings.HasSuffix(h.path, ".caBundle")) {
		return theirs[at], found
	}
	return "", unsure
}

// ownLabels returns the labels that the field has for this item and no other. If it prints none, the hole's line has to do.
func (h *hole) ownLabels(open []item) (labels []string) {
	for _, it := range open {
		for _, label := range it.labels {
			if !it.counted && len(h.itemsWith(label)) == 1 && h.index().has(label) {
				labels = append(labels, label)
			}
		}
	}
	before, after := h.lineAround()
	for _, side := range []string{before, after} {
		if side = strings.Trim(side, " \t,;:=\"'"); len(labels) == 0 && word.MatchString(side) && len(h.index().find(side, h.index().joinsFor(side))) == 1 {
			labels = append(labels, side)
		}
	}
	return labels
}

// readItem finds a hole by all that stands between it and a label of its item.
func (r *reader) readItem(h *hole, labels []string) (string, outcome) {
	present := 0
	for _, label := range labels {
		if len(r.find(label, h.index().joinsFor(label))) > 0 {
			present++
		}
	}
	if len(labels) > 0 && present == 0 {
		return "", absent
	} else if len(labels) == 0 || present < len(labels) {
		return "", unsure
	}
	label, joins := labels[0], h.index().joinsFor(labels[0])
	nearest := slices.MinFunc(h.index().find(label, joins), func(a, b int) int {
		return max(h.start-a-len(label), a-h.end) - max(h.start-b-len(label), b-h.end)
	})
	edge := `[^A-Za-z0-9` + strings.ReplaceAll(joins, "-", `\-`) + `]`
	var patterns []string
	if nearest < h.start {
		patterns = h.patternsAfter(`(?:^|` + edge + `)` + h.pattern(nearest, h.start))
	} else if nearest >= h.end {
		after := h.pattern(h.end, nearest+len(label)) + `(?:$|` + edge + `)`
		_, before := h.wordsBefore(1)
		patterns = []string{`(?:^|[^A-Za-z0-9])(` + h.sameLength() + `)` + after, `(?m:^)(` + h.anyLength() + `)` + after}
		if before != "" {
			patterns = append(patterns, regexp.QuoteMeta(before)+`(`+h.anyLength()+`)`+after)
		}
	}
	// This leaves room for the rest of the line, and for longer values than ours.
	const room = 200
	_, rest := h.lineAround()
	distance := max(h.end-nearest, nearest-h.start) + len(h.drawn()) + len(rest) + room
	return r.firstSure(h, patterns, func(pattern *regexp.Regexp, x *wordIndex) (values []span) {
		for _, part := range x.around(label, joins, distance) {
			for _, at := range pattern.FindAllStringSubmatchIndex(x.text[part.start:part.end], -1) {
				if isCut := (at[0] == 0 && part.start > 0) || (part.start+at[1] == part.end && part.end < len(x.text)); !isCut {
					values = append(values, span{part.start + at[2], part.start + at[3]})
				}
			}
		}
		return values
	})
}

// readByContext is for a hole that is no item of a list. It finds it by the words before it, under the same headings.
func (r *reader) readByContext(h *hole) (string, outcome) {
	const mostWords = 4
	before, after := h.lineAround()
	var patterns []string
	if h.start == len(before) || h.text[h.start-len(before)-1] == '\n' {
		if strings.TrimSpace(before+after) != "" || isPEM(h.drawn()) {
			patterns = h.patternsAfter(`(?m:^)` + regexp.QuoteMeta(before))
		}
	}
	for count := 1; count <= mostWords; count++ {
		if has, words := h.wordsBefore(count); has {
			patterns = append(patterns, h.patternsAfter(`(?:^|[^A-Za-z0-9_-])`+regexp.QuoteMeta(words))...)
		}
	}
	// In an address, the signs around a password tell more than the user's name before it.
	if before != "" && after != "" && !separator.MatchString(before[len(before)-1:]+after[:1]) && len(h.drawn()) >= shortestUnique {
		patterns = append(patterns, regexp.QuoteMeta(before[len(before)-1:])+`(`+h.sameLength()+`)`+regexp.QuoteMeta(after[:1]))
	}
	ours := headings(h.text, h.start)
	if text, outcome := r.firstSure(h, patterns, func(pattern *regexp.Regexp, x *wordIndex) (values []span) {
		for _, at := range pattern.FindAllStringSubmatchIndex(x.text, -1) {
			if headings(x.text, at[2]) == ours {
				values = append(values, span{at[2], at[3]})
			}
		}
		return values
	}); outcome == found {
		return text, found
	}
	if name := h.nameBefore(); name != "" && len(r.find(name, nameJoins)) == 0 && strings.Contains(r.text, "\n") {
		return "", absent
	}
	return "", unsure
}

// patternsAfter returns the ways in which a value after some text may end, the surest first.
func (h *hole) patternsAfter(before string) []string {
	_, rest := h.lineAround()
	end := regexp.QuoteMeta(rest)
	if h.number == len(h.holes)-1 || strings.Contains(h.literal(h.number+1), "\n") {
		end += `(?m:$)`
	}
	anyEnd := `(?:$|[\]}` + separators + `])`
	endings := []string{`(` + h.sameLength() + `)` + end, `(` + h.anyLength() + `)` + end}
	switch {
	case h.isTime() && separator.MatchString(h.drawn()):
		// A time of several words has no fixed length, so only the rest of the line tells where it ends.
	case rest != "" && !separator.MatchString(rest[:1]):
		sign := fmt.Sprintf(`\x{%x}`, []rune(rest)[0])
		without := `[^` + separators + sign + `]`
		endings = append(endings, `(`+h.sameLength()+`)`+anyEnd, `(`+h.sameLength()+`)`+sign, `(`+without+`+)`+sign+without+`*`+anyEnd)
	default:
		endings = append(endings, `(`+h.sameLength()+`)`+anyEnd, `(`+h.anyLength()+`)(?:$|[\n`+regexp.QuoteMeta(rest[:min(len(rest), 1)])+`])`)
	}
	for i, ending := range endings {
		endings[i] = before + ending
	}
	return endings
}

// firstSure tries the patterns that find just the hole in its own text. The first that finds one value in the other counts.
func (r *reader) firstSure(h *hole, patterns []string, find func(*regexp.Regexp, *wordIndex) []span) (string, outcome) {
	for _, source := range patterns {
		pattern, err := regexp.Compile(source)
		if err != nil {
			continue // The text is not UTF-8, or the value is very long.
		}
		if theirs := find(pattern, r.wordIndex); len(theirs) == 1 && slices.Equal(find(pattern, h.index()), []span{h.span}) {
			if text := r.text[theirs[0].start:theirs[0].end]; h.isPlausible(text) {
				return text, found
			}
		}
	}
	return "", unsure
}

// pattern matches a part of the field's text with any values in its holes.
func (f *field) pattern(start, end int) string {
	var pattern strings.Builder
	first, _ := slices.BinarySearchFunc(f.holes, start, func(h *hole, at int) int { return h.start - at })
	for _, h := range f.holes[first:] {
		if h.end > end {
			break
		}
		pattern.WriteString(regexp.QuoteMeta(f.text[start:h.start]) + `(?:` + h.sameLength() + `|` + h.anyLength() + `)`)
		start = h.end
	}
	return pattern.String() + regexp.QuoteMeta(f.text[start:end])
}

const anyPEM = `-----BEGIN [A-Z ]+-----[^-]+-----END [A-Z ]+-----`

func (h *hole) sameLength() string {
	if isPEM(h.drawn()) {
		return anyPEM
	} else if unsigned.MatchString(h.drawn()) {
		return fmt.Sprintf(`[A-Za-z0-9+/-]{%d}`, len(h.drawn()))
	}
	return fmt.Sprintf(`.{%d}`, len(h.drawn()))
}

func (h *hole) anyLength() string {
	if isPEM(h.drawn()) {
		return anyPEM
	}
	return `[^` + separators + `]+`
}

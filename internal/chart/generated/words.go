package generated

import (
	"slices"
	"strings"
)

// wordIndex finds labels in a text without a search through all of it, which a list of thousands would repeat as often.
type wordIndex struct {
	text   string
	starts map[string][]int
}

func newWordIndex(text string) *wordIndex {
	x := &wordIndex{text: text, starts: map[string][]int{}}
	for _, at := range word.FindAllStringIndex(text, -1) {
		x.starts[text[at[0]:at[1]]] = append(x.starts[text[at[0]:at[1]]], at[0])
	}
	return x
}

// find returns where the text has a label, and not only a longer name that holds it. Joins are the signs that join a name's parts.
func (x *wordIndex) find(label, joins string) (starts []int) {
	words := word.FindAllStringIndex(label, -1)
	if len(words) == 0 {
		return nil
	}
	continues := func(at int) bool {
		return at >= 0 && at < len(x.text) && (isAlphanumeric(x.text[at]) || strings.IndexByte(joins, x.text[at]) >= 0)
	}
	rarest := slices.MinFunc(words, func(a, b []int) int { return len(x.starts[label[a[0]:a[1]]]) - len(x.starts[label[b[0]:b[1]]]) })
	for _, at := range x.starts[label[rarest[0]:rarest[1]]] {
		if at -= rarest[0]; at >= 0 && strings.HasPrefix(x.text[at:], label) && !continues(at-1) && !continues(at+len(label)) {
			starts = append(starts, at)
		}
	}
	return starts
}

func (x *wordIndex) has(label string) bool { return len(x.find(label, "")) > 0 }

// nameJoins are the signs within a name, so that bob is not found in bob-admin.
const nameJoins = "-_.@"

// joinsFor returns no joins if the text itself joins the label to something, as in bob_password.
func (x *wordIndex) joinsFor(label string) string {
	if len(x.find(label, nameJoins)) == 0 {
		return ""
	}
	return nameJoins
}

// around returns the parts of the text that are within some distance of a label.
func (x *wordIndex) around(label, joins string, distance int) (parts []span) {
	for _, at := range x.find(label, joins) {
		part := span{max(at-distance, 0), min(at+len(label)+distance, len(x.text))}
		if last := len(parts) - 1; last >= 0 && part.start <= parts[last].end {
			parts[last].end = part.end
		} else {
			parts = append(parts, part)
		}
	}
	return parts
}

func mentions(text, label string) bool { return newWordIndex(text).has(label) }

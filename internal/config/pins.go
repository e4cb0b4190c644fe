package config

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Slot is a source's entry in one file.
type Slot struct {
	Place           Place
	release, source int
}

// WithPins returns a file in which the sources at the slots have the sums. No other byte changes.
func WithPins(file string, content []byte, sums map[Slot]string) ([]byte, error) {
	codec := encodingOf(content)
	text, err := codec.NewDecoder().Bytes(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	original, err := ParseFile(file, text)
	if err != nil {
		return nil, err
	}
	sources := original.Sources()
	// An anchor comes before its aliases, so whatever one pin changes in passing is met later, and put right.
	for _, source := range sources {
		if text, err = withPin(text, source.PinSlot, wantedPin(source, sources, sums)); err != nil {
			return nil, err
		}
	}
	for _, source := range sources {
		if got, _, err := readSlot(text, source.PinSlot); err != nil || got.Pin() != wantedPin(source, sources, sums) {
			return nil, fmt.Errorf("%s: sources that need different pins share this entry; write it out for each", source.Place)
		}
	}
	return codec.NewEncoder().Bytes(text)
}

// encodingOf keeps a byte order mark as the text's first character.
func encodingOf(content []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(content, []byte{0xff, 0xfe}):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(content, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

// wantedPin lets a source that is not to be pinned keep what it has, unless it shares its entry with one that is.
func wantedPin(source Source, all []Source, sums map[Slot]string) string {
	if sum, found := sums[source.PinSlot]; found {
		return sum
	}
	for _, other := range all {
		if sum, found := sums[other.PinSlot]; found && other.entry == source.entry {
			return sum
		}
	}
	return source.Pin()
}

// withPin takes the first edit after which the file means the same, but for the pin.
func withPin(text []byte, slot Slot, sum string) ([]byte, error) {
	source, meaning, err := readSlot(text, slot)
	if err != nil || source.Pin() == sum {
		return text, err
	}
	for _, edited := range layout(text).edits(source.entry, sum) {
		if got, after, err := readSlot([]byte(edited), slot); err == nil && got.Pin() == sum && after == meaning {
			return []byte(edited), nil
		}
	}
	return nil, fmt.Errorf("%s: the entry is written in a way that leaves no safe place for its pin; add sha256: %s by hand",
		slot.Place, cmp.Or(sum, "null"))
}

// readSlot returns a source, and all that its file says apart from pins.
func readSlot(text []byte, slot Slot) (source Source, meaning string, err error) {
	file, err := ParseFile(slot.Place.File, text)
	if err != nil {
		return source, "", err
	}
	sources := file.Sources()
	at := slices.IndexFunc(sources, func(s Source) bool { return s.PinSlot.release == slot.release && s.PinSlot.source == slot.source })
	if at < 0 {
		return source, "", fmt.Errorf("%s: the source is gone", slot.Place)
	}
	for _, release := range file.Releases {
		for n := range release.Sources {
			release.Sources[n].SHA256 = ""
		}
	}
	printed, err := yaml.Marshal(file)
	return sources[at], string(printed), err
}

// layout is a file's text, in which nodes are found by line and column.
type layout string

var (
	// lineBreak is what the parser counts as one.
	lineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
	// token is a value on one line, after its anchor and tag.
	token = regexp.MustCompile(`^(?:[&!]\S*[ \t]+)*("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^\s,\]}]+)`)
)

// line returns where a node's line starts and ends, and a line end in the style of the file.
func (l layout) line(node *yaml.Node) (start, end int, lineEnd string) {
	end, lineEnd = len(l), "\n"
	for n, at := range lineBreak.FindAllStringIndex(string(l), node.Line) {
		if lineEnd = string(l[at[0]:at[1]]); n == node.Line-1 {
			end = at[0]
		} else {
			start = at[1]
		}
	}
	return end - len(strings.TrimPrefix(string(l[start:end]), "\uFEFF")), end, lineEnd
}

func (l layout) offset(node *yaml.Node) int {
	start, end, _ := l.line(node)
	runes := []rune(string(l[start:end]))
	return start + len(string(runes[:min(node.Column-1, len(runes))]))
}

// span returns where a node's token starts and ends.
func (l layout) span(node *yaml.Node) (start, end int) {
	at := l.offset(node)
	if match := token.FindStringSubmatchIndex(string(l[at:])); match != nil {
		return at + match[2], at + match[3]
	}
	return at, at
}

func (l layout) replace(start, end int, text string) string {
	return string(l[:start]) + text + string(l[end:])
}

// edits returns ways to give an entry its pin, the tidiest first.
func (l layout) edits(entry *yaml.Node, sum string) []string {
	pair, last := "sha256: "+cmp.Or(sum, "null"), 0
	if entry.Content[0].Style == yaml.DoubleQuotedStyle { // JSON must stay JSON.
		pair = `"sha256": "` + sum + `"`
	}
	for n := 0; n < len(entry.Content); n += 2 {
		switch key := entry.Content[n]; key.Value {
		case "sha256":
			return []string{l.withValue(key, entry.Content[n+1], sum)}
		case "ref", "repo", "version":
			last = n
		}
	}
	flow, first := entry.Style&yaml.FlowStyle != 0, l.offset(entry.Content[0])
	key, value := entry.Content[last], entry.Content[last+1]
	_, end, _ := l.line(value)
	if flow {
		_, end = l.span(value)
	}
	return []string{
		l.replace(end, end, l.separator(key, flow)+pair),
		l.replace(first, first, pair+l.separator(entry.Content[0], flow)),
	}
}

// separator returns what stands between a key and one beside it.
func (l layout) separator(key *yaml.Node, flow bool) string {
	start, _, lineEnd := l.line(key)
	before := string(l[start:l.offset(key)])
	switch {
	case !flow:
		return lineEnd + strings.Repeat(" ", key.Column-1)
	case strings.TrimSpace(before) == "":
		return "," + lineEnd + before
	}
	return ", "
}

var digits = regexp.MustCompile(`[0-9a-fA-F]{64}`)

// withValue keeps the old value's quotes, anchor and prefix.
func (l layout) withValue(key, value *yaml.Node, sum string) string {
	start, end := l.span(value)
	if old := digits.FindString(value.Value); old != "" && sum != "" && value.Kind == yaml.ScalarNode {
		return string(l[:start]) + strings.Replace(string(l[start:]), old, sum, 1)
	}
	if value.Value == "" && value.Style == 0 { // Nothing follows the colon.
		start = l.offset(key)
		start += strings.Index(string(l[start:]), ":") + 1
		return l.replace(start, start, " "+cmp.Or(sum, "null"))
	}
	if key.Style == yaml.DoubleQuotedStyle {
		return l.replace(start, end, `"`+sum+`"`)
	}
	return l.replace(start, end, cmp.Or(sum, "null"))
}

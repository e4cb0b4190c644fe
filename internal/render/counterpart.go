package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	pemBlock = regexp.MustCompile(`(?s)-----BEGIN .*?-----END [^\n]*-----\n?`)
	// These match the parts of a line that are next to a value: the word that labels it, and one sign on each side.
	wordBefore = regexp.MustCompile(`(\w+\W+)?\w*$`)
	signBefore = regexp.MustCompile(`\W?\w*$`)
	signAfter  = regexp.MustCompile(`^\w*\W?`)
)

// shortestUnique is the length from which a generated text does not occur by chance.
const shortestUnique = 8

// counterpart returns what theirs has where ours has text: the PEM block in that place, or the same part of a like line.
func counterpart(text, ours, theirs string, generated []string) string {
	if ours == text {
		return theirs
	}
	if at := slices.Index(pemBlock.FindAllString(ours, -1), text); at >= 0 {
		if blocks := pemBlock.FindAllString(theirs, -1); at < len(blocks) {
			return blocks[at]
		}
		return ""
	}
	for _, place := range surroundingsOf(text, ours) {
		pattern, err := regexp.Compile(place.pattern(text, generated))
		if err != nil {
			continue
		}
		// Places that look alike are told apart by their order.
		own, matches := pattern.FindAllStringSubmatch(ours, -1), pattern.FindAllStringSubmatch(theirs, -1)
		at := slices.IndexFunc(own, func(match []string) bool { return match[1] == text })
		if at >= 0 && at < len(matches) && (len(own) == len(matches) || place.mayRecur) {
			return matches[at][1]
		}
	}
	return ""
}

// surroundings are what a generated text is found by.
type surroundings struct {
	before, after string
	// sameLength means that each generated text must be as long as ours.
	sameLength bool
	// mayRecur accepts that the two texts have such a place a different number of times.
	mayRecur bool
}

// surroundingsOf returns the surest first. Lengths part values that touch, and less than the line is left when values change it.
func surroundingsOf(text, ours string) []surroundings {
	before, after, _ := strings.Cut(ours, text)
	after, _, _ = strings.Cut(after, "\n")
	before, after = "\n"+before[strings.LastIndexByte(before, '\n')+1:], after+"\n"
	all := []surroundings{{before: before, after: after, sameLength: true}, {before: before, after: after, mayRecur: true}}
	if len(text) < shortestUnique {
		return all
	}
	if word := wordBefore.FindString(before); word != "" {
		all = append(all, surroundings{before: word, after: signAfter.FindString(after)})
	}
	return append(all, surroundings{before: signBefore.FindString(before), after: signAfter.FindString(after), sameLength: true})
}

func (s surroundings) pattern(text string, generated []string) string {
	anyLike := func(text string) string {
		if s.sameLength {
			return fmt.Sprintf(".{%d}", len(text))
		}
		return ".+?"
	}
	around := strings.Replace(regexp.QuoteMeta(s.before), "\n", "^", 1) + "\x00" + strings.Replace(regexp.QuoteMeta(s.after), "\n", "$", 1)
	for _, other := range generated {
		if len(other) > 3 {
			around = strings.ReplaceAll(around, regexp.QuoteMeta(other), anyLike(other))
		}
	}
	return "(?m)" + strings.Replace(around, "\x00", "("+anyLike(text)+")", 1)
}

// differingWords cuts a line around the words in which another differs from it.
func differingWords(line, other string) (before, words, after string) {
	const alphanumeric = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	head, tail, shorter := 0, 0, min(len(line), len(other))
	for head < shorter && line[head] == other[head] {
		head++
	}
	for head+tail < shorter && line[len(line)-1-tail] == other[len(other)-1-tail] {
		tail++
	}
	before, after = strings.TrimRight(line[:head], alphanumeric), strings.TrimLeft(line[len(line)-tail:], alphanumeric)
	return before, line[len(before) : len(line)-len(after)], after
}

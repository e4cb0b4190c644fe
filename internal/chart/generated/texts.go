package generated

import (
	"encoding/base64"
	"encoding/pem"
	"regexp"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// fieldTexts returns the texts in which holes are found and read, by path. A list whose items have no names is one text,
// with a line for each leaf, since its items may move as those in a file do.
func fieldTexts(o *object.Object) map[string]string {
	texts, lists := map[string]string{}, map[string][]string{}
	for _, leaf := range object.Leaves(o) {
		if leaf.List == "" {
			texts[leaf.Path] = unwrap(leaf.Text)
		} else {
			key := itemNumber.ReplaceAllString(leaf.Path[len(leaf.List):], "")
			lists[leaf.List] = append(lists[leaf.List], key+"="+unwrap(leaf.Text)+"\n")
		}
	}
	for path, lines := range lists {
		texts[path] = strings.Join(lines, "")
	}
	return texts
}

// Two signs of no script stand around what was base64.
const wrapStart, wrapEnd = "\ue000", "\ue001"

var (
	itemNumber = regexp.MustCompile(`\[\d+\]`)
	// encoded matches a PEM block whole, which never decodes. Some of its lines would.
	encoded    = regexp.MustCompile(anyPEM + `|[A-Za-z0-9+/]{14,}={0,2}`)
	printable  = regexp.MustCompile(`^[ -~\t\r\n]+$`)
	wrapped    = regexp.MustCompile(wrapStart + `[ -~\t\r\n]*` + wrapEnd)
	pemBlock   = regexp.MustCompile(`-----BEGIN ([A-Z ]+)-----([^-]+)-----END [A-Z ]+-----`)
	pemPadding = regexp.MustCompile(`\s|\\[nr]`)
	word       = regexp.MustCompile(`[A-Za-z0-9]+`)
)

// unwrap decodes each part of a text that is other text in base64. Charts often encode a value once more than they must.
func unwrap(text string) string {
	return encoded.ReplaceAllStringFunc(text, func(part string) string {
		if plain, err := base64.StdEncoding.Strict().DecodeString(part); err == nil && printable.Match(plain) {
			return wrapStart + string(plain) + wrapEnd
		}
		return part
	})
}

// wrap undoes unwrap.
func wrap(text string) string {
	return wrapped.ReplaceAllStringFunc(text, func(part string) string {
		return base64.StdEncoding.EncodeToString([]byte(part[len(wrapStart) : len(part)-len(wrapEnd)]))
	})
}

// plainPEM returns a text's first PEM block without the indentation or escapes that it was printed with, or "".
func plainPEM(text string) string {
	match := pemBlock.FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	content, err := base64.StdEncoding.DecodeString(pemPadding.ReplaceAllString(match[2], ""))
	if err != nil {
		return ""
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: match[1], Bytes: content}))
}

func isPEM(text string) bool { return strings.HasPrefix(text, "-----BEGIN ") }

func isAlphanumeric(b byte) bool {
	return ('0' <= b && b <= '9') || ('A' <= b && b <= 'Z') || ('a' <= b && b <= 'z')
}

// span is a part of a text.
type span struct{ start, end int }

// differingSpan returns the part of a text in which another differs from it, widened to whole words.
func differingSpan(text, other string) span {
	head, tail, shorter := 0, 0, min(len(text), len(other))
	for head < shorter && text[head] == other[head] {
		head++
	}
	for head+tail < shorter && text[len(text)-1-tail] == other[len(other)-1-tail] {
		tail++
	}
	s := span{head, len(text) - tail}
	for s.start > 0 && isAlphanumeric(text[s.start-1]) {
		s.start--
	}
	for s.end < len(text) && isAlphanumeric(text[s.end]) {
		s.end++
	}
	return s
}

var (
	line  = regexp.MustCompile(`[^\n]+`)
	token = regexp.MustCompile(`[A-Za-z0-9+/]+=*`)
)

// differingSpans compares line by line and then word by word, as far as the two texts are built alike.
func differingSpans(text, other string, levels ...*regexp.Regexp) (spans []span) {
	if text == other {
		return nil
	} else if len(levels) == 0 || levels[0].ReplaceAllString(text, "a") != levels[0].ReplaceAllString(other, "a") {
		return []span{differingSpan(text, other)}
	}
	theirs := levels[0].FindAllString(other, -1)
	for i, at := range levels[0].FindAllStringIndex(text, -1) {
		for _, s := range differingSpans(text[at[0]:at[1]], theirs[i], levels[1:]...) {
			spans = append(spans, span{at[0] + s.start, at[0] + s.end})
		}
	}
	return spans
}

package report

import (
	"fmt"
	"strings"
	"testing"
)

func TestUsersTextStaysInItsCodeSpan(t *testing.T) {
	for text, want := range map[string]string{
		"@all <b>": "`@all <b>`", "a\n# b": "`a # b`", "`a`` b": "``` `a`` b ```", "": "`  `", "\x1b": "`\\x1b`",
	} {
		if got := code(text); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
	if got := folded("title", "", []string{"````", "</details>"}); !strings.Contains(got, "\n`````\n````\n</details>\n`````\n") {
		t.Error(got)
	}
}

func TestCommentKeepsItsHighlightsAndSaysWhatItCut(t *testing.T) {
	var blocks []block
	for n := range 30 {
		long := folded("diff", "diff", strings.Fields(strings.Repeat("+é-line ", 5000)))
		blocks = append(blocks, block{fmt.Sprintf("highlight %d\n", n), highlights, "section"}, block{long, diffs, "diff"})
	}
	comment := fitComment(blocks)
	if len(comment) >= 60_000 || strings.Count(comment, "highlight") != 30 || strings.Count(comment, "<details>") != 7 ||
		!strings.Contains(comment, "Cut to fit a comment:** 23 diffs") || !strings.Contains(comment, "more lines") {
		t.Errorf("%d bytes, ending in %s", len(comment), comment[len(comment)-200:])
	}
}

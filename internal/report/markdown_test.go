package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/staged-installer/installer/internal/object"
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

func TestDiffOfATextHasOnlyTheLinesThatDiffer(t *testing.T) {
	for want, change := range map[string]object.Change{
		"-   a|+   A|-   d|+   D":   {From: "a\nb\nc\nd\n", To: "A\nb\nc\nD\n"},
		"+   b":                     {From: "a\nc", To: "a\nb\nc"},
		"-   key: ***|+   key: ***": {From: "a\nkey: ***\nc", To: "a\nkey: ***\nc"},
		"-   b|+   b":               {From: "a\nb", To: "a\nb\n"},
		"+   1":                     {To: 1},
	} {
		if got := strings.Join(diffText(plannedStep{Diff: []object.Change{change}})[1:], "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestImageIsNamedWithoutTheDigestOfItsImportPath(t *testing.T) {
	repository := "registry.test/webhook-" + strings.Repeat("0f", 16)
	if move, name := imageMove(repository+":2", []string{"other:0", repository + ":1"}); move != "1 → 2" || name != "webhook" {
		t.Errorf("got %s and %s", move, name)
	}
}

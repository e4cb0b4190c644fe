package report

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/staged-installer/installer/internal/rollout"
)

const (
	// commentLimit is under GitHub's 65,536 characters, and leaves room for the line that says what was cut.
	commentLimit = 59_000
	// foldLimit keeps one long diff from taking the place of all others.
	foldLimit = 8_000
	// spanLimit bounds one piece of users' text on a line.
	spanLimit = 300
)

// block is a part of a comment that is shown whole or not at all.
type block struct {
	text string
	// rank is the order in which blocks get room, and noun what they are called if they get none.
	rank int
	noun string
}

const (
	headings = iota
	highlights
	lists
	diffs
)

// PlansMarkdown prints plans as a comment for a pull request. Unlisted are the installed releases that the config lacks.
func (p *Printer) PlansMarkdown(previews []*rollout.Preview, unlisted []string) {
	var blocks []block
	for _, name := range unlisted {
		text := fmt.Sprintf("### %s: not in the config\n\nIt stays installed, and is no longer kept up to date. To remove it, run %s.\n\n",
			code(name), code("installer uninstall "+name))
		blocks = append(blocks, block{text, headings, "release"})
	}
	for _, preview := range previews {
		blocks = append(blocks, p.blocksOf(preview)...)
	}
	p.write(fitComment(blocks))
}

func (p *Printer) blocksOf(preview *rollout.Preview) []block {
	release := p.planned(preview, true)
	blocks := []block{{fmt.Sprintf("### %s: %s\n\n", code(release.Name), release.headline()), headings, "release"}}
	var folds []block
	for _, section := range p.sectionsOf(preview, release) {
		shown, rest := section.split()
		if blocks = append(blocks, block{shown, highlights, "section"}); len(rest) > 0 {
			folds = append(folds, block{folded(html.EscapeString(section.title)+", in full", "", rest), lists, "list"})
		}
	}
	blocks = append(blocks, folds...)
	var table strings.Builder
	plainText := NewPrinter(&table, p.redactor)
	if steps := release.steps(); len(steps) > 0 {
		plainText.stepTable(fold(steps))
		plainText.printContingencies(release.Contingencies)
		blocks = append(blocks, block{folded("All steps", "", strings.Split(strings.Trim(table.String(), "\n"), "\n")), lists, "list"})
	}
	return append(blocks, diffBlocks(release)...)
}

// diffBlocks puts all diffs into one fold, so that a large release does not fill the page with closed ones.
func diffBlocks(release plannedRelease) (blocks []block) {
	for _, stage := range release.Stages {
		for _, step := range stage.Steps {
			if lines := diffText(step); len(lines) > 0 {
				title := "<code>" + html.EscapeString(oneLine(Printable(step.Object))) + "</code>"
				blocks = append(blocks, block{folded(title, "diff", lines), diffs, "diff"})
			}
		}
	}
	if len(blocks) == 0 {
		return nil
	}
	opening := block{fmt.Sprintf("<details><summary>Diffs of %s</summary>\n\n", count(len(blocks), "object")), headings, "release"}
	return append(append([]block{opening}, blocks...), block{"</details>\n\n", headings, "release"})
}

// fitComment gives room to the blocks by their rank, and keeps their order.
func fitComment(blocks []block) string {
	room, kept := commentLimit, make([]bool, len(blocks))
	var cuts []string
	for rank := headings; rank <= diffs; rank++ {
		cut, noun := 0, ""
		for n, b := range blocks {
			if b.rank == rank && len(b.text) <= room {
				room, kept[n] = room-len(b.text), true
			} else if b.rank == rank {
				cut, noun = cut+1, b.noun
			}
		}
		if cut > 0 {
			cuts = append(cuts, count(cut, noun))
		}
	}
	var comment strings.Builder
	for n, b := range blocks {
		if kept[n] {
			comment.WriteString(b.text)
		}
	}
	if len(cuts) > 0 {
		fmt.Fprintf(&comment, "**Cut to fit a comment:** %s. `installer plan --diff` shows all.\n", strings.Join(cuts, ", "))
	}
	return comment.String()
}

var backticks = regexp.MustCompile("`+")

// fenceFor returns more backticks than any run in the text has, and at least so many.
func fenceFor(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// code makes users' text a code span, in which no link, mention or tag has effect.
func code(text string) string {
	text = shortened(oneLine(Printable(text)), spanLimit)
	if fence := fenceFor(text, 1); len(fence) > 1 || text == "" {
		return fence + " " + text + " " + fence
	}
	return "`" + text + "`"
}

func shortened(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}

// folded returns a closed fold with lines of users' text. The title is HTML.
func folded(title, language string, lines []string) string {
	var body strings.Builder
	for n, line := range lines {
		if body.Len() > foldLimit {
			fmt.Fprintf(&body, "… cut: %d more lines\n", len(lines)-n)
			break
		}
		body.WriteString(shortened(Printable(line), 4*spanLimit) + "\n")
	}
	fence := fenceFor(body.String(), 3)
	return fmt.Sprintf("<details><summary>%s</summary>\n\n%s%s\n%s%s\n\n</details>\n\n", title, fence, language, body.String(), fence)
}

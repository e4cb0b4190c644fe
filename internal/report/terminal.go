package report

import (
	"golang.org/x/term"
	"golang.org/x/text/width"
)

// width returns the number of the terminal's columns.
func (p *Printer) width() int {
	columns, _, err := term.GetSize(int(p.terminal.Fd()))
	if err != nil || columns == 0 {
		return 80
	}
	return columns
}

// fit cuts a live line, since one that wraps could not be erased. It leaves the last column free.
func fit(line string, columns int) string {
	used, cut := 0, 0
	for at, r := range line {
		if used < columns-1 {
			cut = at
		}
		if used += columnsOf(r); used >= columns {
			return line[:cut] + "…"
		}
	}
	return line
}

func columnsOf(r rune) int {
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

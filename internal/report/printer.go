// Package report shows plans, progress, results and findings as text or JSON.
// Everything passes through Printer, which keeps Secrets and control characters out.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/staged-installer/installer/internal/object"
)

// Printer writes to one stream.
type Printer struct {
	out      io.Writer
	redactor *object.Redactor
	terminal *os.File
	colour   bool
	// failure is the first error of a write.
	failure atomic.Pointer[error]
	silent  atomic.Bool
}

// NewPrinter returns a printer that uses colour only on a terminal, and never with NO_COLOR.
func NewPrinter(out io.Writer, redactor *object.Redactor) *Printer {
	p := &Printer{out: out, redactor: redactor}
	if file, isFile := out.(*os.File); isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		p.terminal, p.colour = file, os.Getenv("NO_COLOR") == ""
	}
	return p
}

// style is an ANSI colour or weight.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

func (p *Printer) paint(s style, text string) string {
	if !p.colour || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// Printable spells out characters that a terminal would obey, or that reorder text. Line breaks stay.
func Printable(text string) string {
	var clean strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			clean.WriteString("  ")
		case r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)):
			clean.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		default:
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

// prose prepares text that others may have written.
func (p *Printer) prose(text string) string { return Printable(p.redactor.Redact(text)) }

// Write passes bytes on as they are, and keeps the first error for Failure.
func (p *Printer) Write(content []byte) (int, error) {
	if p.silent.Load() {
		return len(content), nil
	}
	written, err := p.out.Write(content)
	p.fail(err)
	return written, err
}

// Silence drops all further output.
func (p *Printer) Silence() { p.silent.Store(true) }

func (p *Printer) fail(err error) {
	if err != nil {
		p.failure.CompareAndSwap(nil, &err)
	}
}

// Failure says why some of the output is lost, or returns nil.
func (p *Printer) Failure() error {
	if err := p.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// write leaves its error to Failure: a closed pipe must not stop a pass that has gates to lift.
func (p *Printer) write(text string) { _, _ = p.Write([]byte(text)) }

// Line prints one line of text.
func (p *Printer) Line(format string, args ...any) {
	p.write(Printable(fmt.Sprintf(format, args...)) + "\n")
}

func (p *Printer) heading(format string, args ...any) {
	p.write(p.paint(bold, Printable(fmt.Sprintf(format, args...))) + "\n")
}

// Error prints a failure.
func (p *Printer) Error(err error) { p.write(p.paint(red, "error: ") + p.prose(err.Error()) + "\n") }

func (p *Printer) errorText(err error) string {
	if err == nil {
		return ""
	}
	return p.redactor.Redact(err.Error())
}

func printJSON[T any](p *Printer, document T) {
	encoder := json.NewEncoder(p)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	p.fail(encoder.Encode(document))
}

// ErrorJSON prints the document of a command that failed before it had a result.
func (p *Printer) ErrorJSON(err error) { printJSON(p, map[string]string{"error": p.errorText(err)}) }

// cell is one entry of a table.
type cell struct {
	style style
	text  string
}

// table aligns by visible width, which text/tabwriter cannot do for coloured text.
func (p *Printer) table(indent string, rows [][]cell) {
	widths := map[int]int{}
	for _, row := range rows {
		for column := range row {
			row[column].text = oneLine(Printable(row[column].text))
			widths[column] = max(widths[column], utf8.RuneCountInString(row[column].text))
		}
	}
	for _, row := range rows {
		line := indent
		for column, c := range row {
			line += p.paint(c.style, c.text) + strings.Repeat(" ", widths[column]-utf8.RuneCountInString(c.text)+2)
		}
		p.write(strings.TrimRight(line, " ") + "\n")
	}
}

func header(titles ...string) []cell {
	cells := make([]cell, len(titles))
	for i, title := range titles {
		cells[i] = cell{faint, title}
	}
	return cells
}

func oneLine(text string) string { return strings.ReplaceAll(text, "\n", " ") }

func count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	case strings.HasSuffix(noun, "y") && !strings.HasSuffix(noun, "ey") && !strings.HasSuffix(noun, "ay"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// orEmpty keeps a JSON list from being null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// FieldsJSON prints a flat document.
func (p *Printer) FieldsJSON(fields map[string]string) { printJSON(p, fields) }

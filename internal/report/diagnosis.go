package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/check"
)

type outageDocument struct {
	Server    string   `json:"server"`
	Cause     string   `json:"cause"`
	Fix       string   `json:"fix"`
	Webhooks  []string `json:"webhooks"`
	Blocks    []string `json:"blocks"`
	Unchecked []string `json:"unchecked"`
	// Findings are positions in the document's list of findings.
	Findings []int `json:"findings"`
}

// DiagnosisJSON prints doctor's findings as one document.
func (p *Printer) DiagnosisJSON(diagnosis check.Diagnosis) {
	outages := []outageDocument{}
	for _, outage := range diagnosis.Outages {
		document := outageDocument{
			Server: outage.Service.String(), Cause: p.redactor.Redact(outage.Text), Fix: p.redactor.Redact(outage.Advice),
			Webhooks: outage.Names(), Blocks: orEmpty(outage.Blocks), Unchecked: orEmpty(outage.Unchecked),
		}
		for _, finding := range outage.Findings {
			document.Findings = append(document.Findings, slices.Index(diagnosis.Findings, finding))
		}
		outages = append(outages, document)
	}
	printJSON(p, struct {
		Findings check.Findings   `json:"findings"`
		Outages  []outageDocument `json:"outages"`
	}{p.redacted(diagnosis.Findings), outages})
}

// Diagnosis prints the servers that are down, then other problems, and last what is only advice.
func (p *Printer) Diagnosis(diagnosis check.Diagnosis) {
	counts := map[check.Severity]int{}
	var problems, notes check.Findings
	for _, finding := range diagnosis.Others() {
		if counts[finding.Severity]++; finding.Severity == check.Note {
			notes = append(notes, finding)
		} else {
			problems = append(problems, finding)
		}
	}
	sum := fmt.Sprintf("%s, %s, %s", count(counts[check.Error], "error"), count(counts[check.Warning], "warning"), count(len(notes), "note"))
	if len(diagnosis.Outages) > 0 {
		sum = count(len(diagnosis.Outages), "server") + " down; besides that " + sum
	}
	p.heading("%s", sum)
	for _, outage := range diagnosis.Outages {
		p.Outage(outage)
	}
	p.Findings(problems)
	p.foldedNotes(notes)
}

// mostListed bounds a list in a sentence.
const mostListed = 4

func listed(items []string) string {
	if len(items) > mostListed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:mostListed], ", "), len(items)-mostListed)
	}
	return strings.Join(items, ", ")
}

// Outage prints one server that is down or degraded, with its cause first.
func (p *Printer) Outage(outage check.Outage) {
	var codes, details []string
	for _, finding := range outage.Findings {
		if finding.Severity == check.Note {
			continue
		}
		if !slices.Contains(codes, string(finding.Code)) {
			codes = append(codes, string(finding.Code))
		}
		if finding.Code == check.WebhookCycle && strings.HasPrefix(finding.Message, "deadlocked") {
			details = append(details, finding.Message)
		} else if finding.Code == check.CertificateMismatch && !strings.HasPrefix(outage.Text, finding.Object+":") {
			details = append(details, finding.Object+" serves a certificate that is refused")
		}
	}
	state := p.paint(red, "down")
	if outage.Answers {
		state = p.paint(yellow, "degraded")
	}
	p.write(fmt.Sprintf("\n%s %s %s\n", state, p.paint(bold, Printable(outage.Service.String())),
		p.paint(faint, "("+strings.Join(codes, ", ")+")")))
	for _, field := range [][2]string{
		{"cause:", strings.Join(append([]string{outage.Text}, details...), "\n")},
		{"webhooks:", strings.Join(outage.Names(), "\n")},
		{"blocks:", listedOnce(outage.Blocks)}, {"unchecked:", listedOnce(outage.Unchecked)}, {"fix:", outage.Advice},
	} {
		if field[1] != "" {
			p.write(fmt.Sprintf("  %s %s\n", p.paint(faint, fmt.Sprintf("%-10s", field[0])), indented(p.prose(field[1]), strings.Repeat(" ", 13))))
		}
	}
}

// listedOnce says "writes to" only before the first of several.
func listedOnce(requests []string) string {
	return strings.ReplaceAll(listed(requests), ", writes to ", ", ")
}

// foldedNotes gives each code a line. Only a note that stands alone is spelt out.
func (p *Printer) foldedNotes(notes check.Findings) {
	var rows [][]cell
	for len(notes) > 0 {
		first, objects := notes[0], []string{}
		notes = slices.DeleteFunc(notes, func(note check.Finding) bool {
			if note.Code == first.Code && !slices.Contains(objects, note.Object) {
				objects = append(objects, note.Object)
			}
			return note.Code == first.Code
		})
		text := listed(objects)
		if len(objects) == 1 {
			text = strings.TrimPrefix(text+": "+p.redactor.Redact(first.Message), ": ")
		}
		rows = append(rows, []cell{{cyan, string(first.Code)}, {plain, text}})
	}
	if len(rows) > 0 {
		p.Line("\nAdvice, which -o json has in full:")
		p.table("  ", rows)
	}
}

package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/check"
)

func (p *Printer) redacted(findings check.Findings) check.Findings {
	findings = orEmpty(slices.Clone(findings))
	for i, finding := range findings {
		findings[i].Message, findings[i].Fix = p.redactor.Redact(finding.Message), p.redactor.RedactOwn(finding.Fix)
	}
	return findings
}

// Findings prints each finding with its cure.
func (p *Printer) Findings(findings check.Findings) {
	for _, finding := range findings {
		severity := map[check.Severity]style{check.Error: red, check.Warning: yellow, check.Note: cyan}[finding.Severity]
		p.write(fmt.Sprintf("\n%s %s\n  %s\n  %s %s\n",
			p.paint(severity, string(finding.Severity)), strings.TrimSpace(p.paint(bold, string(finding.Code))+" "+Printable(finding.Object)),
			indented(p.prose(finding.Message), "  "), p.paint(faint, "fix:"), indented(Printable(p.redactor.RedactOwn(finding.Fix)), "    ")))
	}
}

func indented(text, indent string) string { return strings.ReplaceAll(text, "\n", "\n"+indent) }

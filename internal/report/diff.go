package report

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/fluxcd/pkg/ssa"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// diff returns a target's changes without any Secret's value.
func (p *Printer) diff(t *plan.Target) []object.Change {
	changes := t.Changes()
	if t.Ref.Is(object.Secret) && t.Live != nil {
		changes = maskedChanges(t, changes)
	}
	for i, change := range changes {
		changes[i].From, changes[i].To = p.redactedValue(change.From), p.redactedValue(change.To)
	}
	return changes
}

func maskedChanges(t *plan.Target, changes []object.Change) []object.Change {
	live, sent := t.Live.DeepCopy(), t.Send.DeepCopy()
	_ = ssa.SanitizeUnstructuredData(live, sent)
	mask := func(value any, masked *object.Object, path string) any {
		if text := object.String(masked.Object, "data", strings.TrimPrefix(path, "data.")); value != nil && strings.HasPrefix(text, object.Redacted) {
			return text
		} else if value != nil {
			return object.Redacted
		}
		return nil
	}
	for i, change := range changes {
		// Annotations can hold a copy of the data.
		if change.Path != "type" && !strings.HasPrefix(change.Path, "metadata.labels") {
			changes[i].From, changes[i].To = mask(change.From, live, change.Path), mask(change.To, sent, change.Path)
		}
	}
	return changes
}

func (p *Printer) redactedValue(value any) any {
	if text := valueText(value); p.redactor.Redact(text) != text {
		return p.redactor.Redact(text)
	}
	return value
}

func valueText(value any) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(encoded.String())
}

// diffText returns the lines of a step's diff. Each starts with a space, a plus or a minus.
func diffText(step plannedStep) (lines []string) {
	add := func(prefix string, texts ...string) {
		for _, text := range texts {
			lines = append(lines, prefix+oneLine(Printable(text)))
		}
	}
	if s := step.Summary; s != nil {
		add("+ version ", s.VersionsAdded...)
		add("- version ", s.VersionsRemoved...)
		add("- field ", s.FieldsRemoved...)
		add("  tightened ", s.FieldsTightened...)
		add("+ field ", s.FieldsAdded...)
		add("  changed ", s.FieldsChanged...)
		if s.Descriptions > 0 {
			add("  ", fmt.Sprint(count(s.Descriptions, "description"), " changed"))
		}
	}
	for _, change := range step.Diff {
		if !step.Summary.Covers(change) {
			from, to := diffLines(change)
			add("  ", change.Path)
			add("-   ", from...)
			add("+   ", to...)
		}
	}
	return lines
}

func (p *Printer) printDiff(step plannedStep) {
	lines := diffText(step)
	if len(lines) == 0 {
		return
	}
	p.write("\n")
	p.heading("%s", step.Object)
	for _, line := range lines {
		// In a terminal, a value stands under its path.
		if sign, value, isValue := strings.Cut(line, "   "); isValue && (sign == "-" || sign == "+") {
			line = "    " + sign + " " + value
		} else if line[0] != ' ' {
			line = "  " + line
		}
		p.write(p.paint(map[byte]style{'-': red, '+': green}[strings.TrimSpace(line + ".")[0]], line) + "\n")
	}
}

// diffLines shows a text of several lines by the lines that differ.
func diffLines(change object.Change) (from, to []string) {
	lines := func(value any) []string {
		if text, isText := value.(string); isText && strings.Contains(text, "\n") {
			return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		} else if value == nil {
			return nil
		}
		return []string{valueText(value)}
	}
	from, to = lines(change.From), lines(change.To)
	for len(from) > 0 && len(to) > 0 && len(from)+len(to) > 2 {
		switch {
		case from[0] == to[0]:
			from, to = from[1:], to[1:]
		case from[len(from)-1] == to[len(to)-1]:
			from, to = from[:len(from)-1], to[:len(to)-1]
		default:
			return from, to
		}
	}
	return from, to
}

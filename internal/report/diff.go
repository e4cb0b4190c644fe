package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/ssa"
	"github.com/pmezard/go-difflib/difflib"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/order"
)

// diff returns a target's changes without any Secret's value.
func (p *Printer) diff(a *planner.Analysis, t *order.Target) []object.Change {
	changes := t.Write.Changes()
	if t.Ref.Is(object.Secret) && t.Live != nil {
		changes = maskedChanges(t, changes)
	}
	for i, change := range changes {
		from, fromMasked := p.redactedValue(change.From)
		to, toMasked := p.redactedValue(change.To)
		// What a secret replaces is as a rule its forerunner, which is not known if no Secret that the user may read has it.
		if toMasked && from != nil && (!fromMasked || to == object.Redacted) {
			from = object.Redacted
		}
		if !t.Ref.Is(object.Secret) && (!t.Ref.IsBuiltIn() || object.HoldsFreeText(change.Path)) {
			untraced := a.Release.Chart.MayHideSecrets()
			from, to = maskedIf(untraced || a.MayHaveHadSecrets(), from), maskedIf(untraced, to)
		}
		changes[i].Path, changes[i].From, changes[i].To = p.redactor.RedactOwn(change.Path), from, to
	}
	return changes
}

func maskedIf(isSecret bool, value any) any {
	if isSecret && value != nil {
		return object.Redacted
	}
	return value
}

func maskedChanges(t *order.Target, changes []object.Change) []object.Change {
	live, sent := t.Live.DeepCopy(), t.Write.Send.DeepCopy()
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

// redactedValue masks each text or number in a value by itself, so that its diff shows only those that differ.
func (p *Printer) redactedValue(value any) (_ any, masked bool) {
	switch typed := value.(type) {
	case map[string]any:
		fields := map[string]any{}
		for key, item := range typed {
			shown, itemMasked := p.redactedValue(item)
			fields[p.redactor.Redact(key)], masked = shown, masked || itemMasked
		}
		return fields, masked
	case []any:
		items := make([]any, len(typed))
		for i, item := range typed {
			shown, itemMasked := p.redactedValue(item)
			items[i], masked = shown, masked || itemMasked
		}
		return items, masked
	case string, int64, float64:
		if text := fmt.Sprint(typed); p.redactor.Mask(text) != text {
			return p.redactor.Mask(text), true
		}
	}
	return value, false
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
			add("  ", change.Path)
			for _, h := range hunksOf(change) {
				add("-   ", h.from...)
				add("+   ", h.to...)
			}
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

// hunk is lines that others replace.
type hunk struct{ from, to []string }

// hunksOf shows a text of several lines by the lines that differ.
func hunksOf(change object.Change) (hunks []hunk) {
	lines := func(value any) []string {
		if text, isText := value.(string); isText && strings.Contains(text, "\n") {
			return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		} else if value == nil {
			return nil
		}
		return []string{valueText(value)}
	}
	from, to := lines(change.From), lines(change.To)
	for _, edit := range difflib.NewMatcher(from, to).GetOpCodes() {
		if edit.Tag != 'e' {
			hunks = append(hunks, hunk{from[edit.I1:edit.I2], to[edit.J1:edit.J2]})
		}
	}
	if len(hunks) > 0 {
		return hunks
	}
	// The two differ only in what is masked, or in their last newline.
	if at := slices.IndexFunc(to, func(line string) bool { return strings.Contains(line, object.Redacted) }); at >= 0 {
		return []hunk{{from[at : at+1], to[at : at+1]}}
	}
	return []hunk{{from[max(len(from)-1, 0):], to[max(len(to)-1, 0):]}}
}

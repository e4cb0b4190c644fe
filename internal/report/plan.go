package report

import (
	"encoding/json"
	"strings"

	"github.com/fluxcd/pkg/ssa"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/rollout"
)

type plannedRelease struct {
	Name          string         `json:"name"`
	Stages        []plannedStage `json:"stages"`
	Contingencies []contingency  `json:"contingencies"`
	Findings      check.Findings `json:"findings"`
	Unchanged     int            `json:"unchanged"`
	Edits         []keptEdit     `json:"edits"`
}

type plannedStage struct {
	Name  plan.StageName `json:"name"`
	Steps []plannedStep  `json:"steps"`
}

type plannedStep struct {
	Action plan.Action     `json:"action"`
	Object string          `json:"object"`
	Reason string          `json:"reason"`
	Diff   []object.Change `json:"diff,omitempty"`
}

func (p *Printer) planned(preview *rollout.Preview, withDiff bool) plannedRelease {
	a := preview.Analysis
	release := plannedRelease{
		Name: preview.Plan.Release, Stages: []plannedStage{}, Contingencies: contingenciesOf(preview.Plan),
		Findings: p.redacted(preview.Findings), Unchanged: a.Unchanged(), Edits: p.keptEdits(a.Edits()),
	}
	for _, whole := range preview.Plan.Stages {
		stage := plannedStage{Name: whole.Name}
		for _, step := range whole.Steps {
			planned := plannedStep{Action: step.Action, Object: step.Object.String(), Reason: step.Reason}
			if withDiff && step.Action.Writes() && step.Hook == nil {
				planned.Diff = p.diff(a.Target(step.Object))
			}
			if !step.Quiet {
				stage.Steps = append(stage.Steps, planned)
			}
		}
		if len(stage.Steps) > 0 {
			release.Stages = append(release.Stages, stage)
		}
	}
	return release
}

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

// PlansJSON prints plans as one document.
func (p *Printer) PlansJSON(previews []*rollout.Preview, withDiff bool) {
	releases := []plannedRelease{}
	for _, preview := range previews {
		releases = append(releases, p.planned(preview, withDiff))
	}
	printJSON(p, map[string][]plannedRelease{"releases": releases})
}

// Plan prints a plan as a table by stage.
func (p *Printer) Plan(preview *rollout.Preview, withDiff bool) {
	release := p.planned(preview, withDiff)
	steps := release.steps()
	if len(steps) == 0 {
		p.heading("%s: nothing to do, %s unchanged", release.Name, count(release.Unchanged, "object"))
	} else {
		p.heading("%s: %s, %s unchanged", release.Name, count(len(steps), "step"), count(release.Unchanged, "object"))
		p.stepTable(fold(steps))
	}
	for _, stage := range release.Stages {
		for _, step := range stage.Steps {
			p.printDiff(step)
		}
	}
	p.printContingencies(release.Contingencies)
	p.printEdits(release.Edits)
	p.Findings(preview.Findings)
}

func (r plannedRelease) steps() (steps []apply.Change) {
	for _, stage := range r.Stages {
		for _, step := range stage.Steps {
			steps = append(steps, apply.Change{Stage: stage.Name, Action: step.Action, Object: step.Object, Reason: step.Reason})
		}
	}
	return steps
}

func (p *Printer) stepTable(steps []apply.Change) {
	rows := [][]cell{header("STAGE", "ACTION", "OBJECT", "REASON")}
	for i, step := range steps {
		stage := string(step.Stage)
		if i > 0 && steps[i-1].Stage == step.Stage {
			stage = ""
		}
		rows = append(rows, []cell{{bold, stage}, {styleOf(step.Action), string(step.Action)}, {plain, step.Object}, {plain, step.Reason}})
	}
	p.write("\n")
	p.table("  ", rows)
}

func (p *Printer) printDiff(step plannedStep) {
	if len(step.Diff) == 0 {
		return
	}
	p.write("\n")
	p.heading("%s", step.Object)
	for _, change := range step.Diff {
		p.Line("  %s", change.Path)
		from, to := diffLines(change)
		for _, line := range from {
			p.write(p.paint(red, "    - "+Printable(line)) + "\n")
		}
		for _, line := range to {
			p.write(p.paint(green, "    + "+Printable(line)) + "\n")
		}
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

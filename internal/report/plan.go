package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/crd"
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
	Additions     []addition     `json:"additions"`
	// Partial means that the user could not read all that the plan rests on.
	Partial bool `json:"partial"`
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
	// Summary stands for the part of a CRD's diff that is about versions and schemas.
	Summary *crd.Summary `json:"summary,omitempty"`
}

func (p *Printer) planned(preview *rollout.Preview, withDiff bool) plannedRelease {
	a := preview.Analysis
	release := plannedRelease{
		Name: preview.Plan.Release, Stages: []plannedStage{}, Contingencies: contingenciesOf(preview.Plan),
		Findings: p.redacted(preview.Findings), Unchanged: a.Unchanged(), Edits: p.keptEdits(a.Edits()),
		Additions: p.additions(a.Additions()), Partial: preview.Partial,
	}
	for _, whole := range preview.Plan.Stages {
		stage := plannedStage{Name: whole.Name}
		for _, step := range whole.Steps {
			planned := plannedStep{Action: step.Action, Object: step.Object.String(), Reason: p.redactor.Redact(step.Reason)}
			if t := a.Target(step.Object); t != nil && step.Action.Writes() && step.Hook == nil {
				if update, isCRD := t.CRDUpdate(); isCRD {
					planned.Summary = update.Summary()
				}
				if withDiff {
					planned.Diff = p.diff(a, t)
				}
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

func (r plannedRelease) steps() (steps []apply.Change) {
	for _, stage := range r.Stages {
		for _, step := range stage.Steps {
			steps = append(steps, apply.Change{Stage: stage.Name, Action: step.Action, Object: step.Object, Reason: step.Reason})
		}
	}
	return steps
}

// headline never calls a release clean of which a part was not read.
func (r plannedRelease) headline() string {
	var steps, caveat string
	if planned := len(r.steps()); planned > 0 {
		steps = count(planned, "step")
	} else if r.Unchanged == 0 && r.Findings.Has(check.Error) {
		return "not planned"
	}
	if r.Partial {
		steps, caveat = cmp.Or(steps, "no change in what could be read"), "; the rest is not checked"
	}
	return fmt.Sprintf("%s, %s unchanged%s", cmp.Or(steps, "nothing to do"), count(r.Unchanged, "object"), caveat)
}

// PlansJSON prints plans as one document.
func (p *Printer) PlansJSON(previews []*rollout.Preview, withDiff bool) {
	releases := []plannedRelease{}
	for _, preview := range previews {
		releases = append(releases, p.planned(preview, withDiff))
	}
	printJSON(p, map[string][]plannedRelease{"releases": releases})
}

// Detail says what the text of a plan has beside its steps.
type Detail struct {
	Diff bool
	// Verbose adds the contingencies and the notes.
	Verbose bool
}

// Plan prints the servers that are down, then a table of the steps by stage, and then what else a person must know.
func (p *Printer) Plan(preview *rollout.Preview, detail Detail) {
	release := p.planned(preview, detail.Diff)
	p.heading("%s: %s", release.Name, release.headline())
	var diagnosis check.Diagnosis
	diagnosis.Add(preview.Analysis.Facts, preview.Analysis.Cycles, preview.Findings)
	for _, outage := range diagnosis.Outages {
		p.Outage(outage)
	}
	if steps := release.steps(); len(steps) > 0 {
		p.stepTable(fold(steps))
	}
	for _, stage := range release.Stages {
		for _, step := range stage.Steps {
			if detail.Diff {
				p.printDiff(step)
			}
		}
	}
	p.printEdits(release.Edits)
	p.printAdditions(release.Additions)
	if detail.Verbose {
		p.printContingencies(release.Contingencies)
		p.Findings(preview.Findings)
		return
	}
	p.Findings(slices.DeleteFunc(diagnosis.Others(), func(finding check.Finding) bool { return finding.Severity == check.Note }))
	p.printFolded(release)
}

// printFolded names in one line what only a verbose plan has.
func (p *Printer) printFolded(release plannedRelease) {
	var parts, notes []string
	if len(release.Contingencies) > 0 {
		parts = append(parts, "the writes that the run makes only if it must")
	}
	for _, finding := range release.Findings {
		if finding.Severity == check.Note {
			notes = append(notes, string(finding.Code))
		}
	}
	if len(notes) > 0 {
		parts = append(parts, "notes on "+strings.Join(object.Unique(notes), ", "))
	}
	if len(parts) > 0 {
		p.write("\n" + p.paint(faint, "--verbose adds "+strings.Join(parts, ", and ")+".") + "\n")
	}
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

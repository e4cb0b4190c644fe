package report

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/rollout"
)

// RepairPlan prints what a person must know to agree to a repair. The findings are left to its result.
func (p *Printer) RepairPlan(source string, preview *rollout.Preview) {
	p.Line("\nSource: %s", p.redactor.Redact(source))
	release := p.planned(preview, false)
	if steps := release.steps(); len(steps) > 0 {
		p.stepTable(fold(steps))
	} else {
		p.Line("Nothing is missing; the repair only proves the webhooks.")
	}
	var actions []string
	for _, c := range release.Contingencies {
		if !slices.Contains(actions, string(c.Action)) {
			actions = append(actions, string(c.Action))
		}
	}
	if len(actions) > 0 {
		p.Line("\nOnly if the run finds it necessary: %s. With --dry-run --verbose, it says when.", strings.Join(actions, ", "))
	}
	p.write("\n")
}

package report

import (
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/plan"
)

type contingency struct {
	When   plan.Condition `json:"when"`
	Action plan.Action    `json:"action"`
	Object string         `json:"object"`
}

// contingenciesOf names a configuration once, however many of its webhooks have the same contingency.
func contingenciesOf(p *plan.Plan) []contingency {
	all, seen := []contingency{}, map[contingency]bool{}
	for _, planned := range p.Contingencies {
		if c := (contingency{planned.When, planned.Action, planned.Object.String()}); !seen[c] && !planned.Quiet {
			all, seen[c] = append(all, c), true
		}
	}
	return all
}

// printContingencies gives each condition one line.
func (p *Printer) printContingencies(all []contingency) {
	var rows [][]cell
	for len(all) > 0 {
		first, before := all[0], len(all)
		all = slices.DeleteFunc(all, func(c contingency) bool { return c.When == first.When })
		if objects := before - len(all); objects > 1 {
			first.Object += fmt.Sprintf(" and %d more", objects-1)
		}
		rows = append(rows, []cell{
			{styleOf(first.Action), string(first.Action)}, {plain, first.Object}, {plain, "if " + string(first.When)},
		})
	}
	if len(rows) > 0 {
		p.Line("\nOnly if the run finds it necessary:")
		p.table("  ", rows)
	}
}

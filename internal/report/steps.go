package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/apply"
	"github.com/staged-installer/installer/internal/plan"
)

// foldFrom is the number of like steps from which they share a line.
const foldFrom = 4

// fold counts like steps of one kind. What destroys or overwrites something is always listed by name.
func fold(changes []apply.Change) []apply.Change {
	group := func(change apply.Change) apply.Change {
		change.Object, _, _ = strings.Cut(change.Object, "/")
		return change
	}
	sizes := map[apply.Change]int{}
	for _, change := range changes {
		if slices.Contains([]plan.Action{plan.Create, plan.Adopt, plan.Recheck}, change.Action) || change.Reason == "replaced" {
			sizes[group(change)]++
		}
	}
	var folded []apply.Change
	for _, change := range changes {
		key := group(change)
		switch size := sizes[key]; {
		case size >= foldFrom:
			change.Object, sizes[key] = count(size, key.Object), -1
		case size < 0:
			continue
		}
		folded = append(folded, change)
	}
	return folded
}

func styleOf(action plan.Action) style {
	switch action {
	case plan.Create, plan.Run, plan.Arm, plan.Lift:
		return green
	case plan.Delete, plan.Recreate, plan.Remove:
		return red
	case plan.Wait, plan.Probe, plan.Postpone, plan.Leave, plan.Recheck:
		return cyan
	default:
		return yellow
	}
}

// Steps lists what a pass did in one line. Of a long list it keeps the start, and all that destroys something.
func Steps(changes []apply.Change) string {
	const listed = 10
	var steps []string
	folded := fold(changes)
	for i, change := range folded {
		if i < listed || styleOf(change.Action) == red {
			steps = append(steps, fmt.Sprintf("%s %s (%s)", change.Action, change.Object, change.Reason))
		}
	}
	if more := len(folded) - len(steps); more > 0 {
		steps = append(steps, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(steps, "; ")
}

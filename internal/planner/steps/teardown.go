package steps

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/safety"
)

func teardownSteps(o *order.Order) []plan.Step {
	steps := droppedSteps(o, plan.Teardown, plan.Delete)
	for _, t := range o.Targets {
		if t.TornDown {
			steps = append(steps, deleteStep(o, t.Live, safety.Teardown, "replaced"))
		}
	}
	return steps
}

// teardownWaves deletes workloads, waits for their pods, and only then deletes what those used.
// A pod that has lost its rights cannot release its Lease.
func teardownWaves(o *order.Order) [][]plan.Step {
	finalized, rest := split(teardownSteps(o), func(step plan.Step) bool {
		return slices.ContainsFunc(o.Dropped, func(d order.Dropped) bool { return d.NeedsController && d.Ref == step.Object })
	})
	workloads, rest := split(rest, func(step plan.Step) bool {
		return step.Object.IsWorkload() || step.Object.Is(object.Autoscaler)
	})
	var drains []plan.Step
	for _, workload := range object.SortedRefs(o.Teardown.Workloads) {
		drains = append(drains, quiet(waitOn(o, plan.PodsAreGone, workload, "")))
	}
	return slices.Concat(workloadsLast(finalized), [][]plan.Step{workloads, drains}, aggregatesFirst(o, rest))
}

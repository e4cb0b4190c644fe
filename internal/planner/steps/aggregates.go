package steps

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/safety"
)

// Kubernetes writes an aggregated ClusterRole by an apply whenever one of its parts changes, and so makes a deleted one again.

// aggregatesFirst makes two waves, so that Kubernetes knows an aggregated ClusterRole to be gone before its parts go.
func aggregatesFirst(o *order.Order, deletes []plan.Step) [][]plan.Step {
	aggregates, rest := split(deletes, func(step plan.Step) bool { return object.IsAggregated(o.Snapshot.Live[step.Object]) })
	return [][]plan.Step{aggregates, rest}
}

// remnantSteps are for a write that was already on its way.
func remnantSteps(o *order.Order) (steps []plan.Step) {
	for _, dropped := range o.Dropped {
		if dropped.Action == plan.Delete && object.IsAggregated(dropped.Live) {
			step := stepOn(o, plan.Delete, dropped.Ref, "Kubernetes had made it again")
			step.Deletion = &plan.Deletion{Purpose: safety.Remnant, Propagation: metav1.DeletePropagationBackground}
			steps = append(steps, step)
		}
	}
	return steps
}

// remnantWaves give such a write time to arrive, and then act on it.
func remnantWaves(o *order.Order) [][]plan.Step {
	if len(remnantSteps(o)) == 0 {
		return nil
	}
	return [][]plan.Step{{{Action: plan.Wait, Quiet: true, Wait: &plan.Waiting{Until: plan.HasPropagated}}}, {{Action: plan.React, On: plan.CameBack, Quiet: true}}}
}

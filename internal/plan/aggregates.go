package plan

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

// Kubernetes writes an aggregated ClusterRole by an apply whenever one of its parts changes, and so makes a deleted one again.

// aggregatesFirst makes two waves, so that Kubernetes knows an aggregated ClusterRole to be gone before its parts go.
func aggregatesFirst(a *Analysis, deletes []Step) [][]Step {
	aggregates, rest := split(deletes, func(step Step) bool { return object.IsAggregated(a.Snapshot.Live[step.Object]) })
	return [][]Step{aggregates, rest}
}

// remnantSteps are for a write that was already on its way.
func remnantSteps(a *Analysis) (steps []Step) {
	for _, dropped := range a.Dropped {
		if dropped.Action == Delete && object.IsAggregated(dropped.Live) {
			step := a.step(Delete, dropped.Ref, "Kubernetes had made it again")
			step.Deletion = &Deletion{Purpose: safety.Remnant, Propagation: metav1.DeletePropagationBackground}
			steps = append(steps, step)
		}
	}
	return steps
}

// remnantWaves give such a write time to arrive, and then act on it.
func remnantWaves(a *Analysis) [][]Step {
	if len(remnantSteps(a)) == 0 {
		return nil
	}
	return [][]Step{{{Action: Wait, Quiet: true, Wait: &Waiting{Until: HasPropagated}}}, {{Action: React, On: CameBack, Quiet: true}}}
}

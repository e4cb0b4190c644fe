package steps

import (
	"slices"
	"time"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
)

func droppedStep(o *order.Order, dropped order.Dropped) plan.Step {
	reason := dropped.Reason + dropped.Note
	step := stepOn(o, dropped.Action, dropped.Ref, reason)
	switch {
	case dropped.Action == plan.Delete:
		step = deleteStep(o, dropped.Live, o.Prune.Purpose, reason)
	case dropped.Heir != "":
		step.Patch = mergePatch(dropped.Heir, "metadata", "labels", object.ReleaseLabel)
	case dropped.Action == plan.Leave && dropped.Live != nil:
		// Without the label, any release may adopt the object.
		step.Patch = mergePatch(nil, "metadata", "labels", object.ReleaseLabel)
	}
	step.Forgets = dropped.Forgets
	return step
}

func droppedSteps(o *order.Order, stage plan.StageName, action plan.Action) (steps []plan.Step) {
	for _, dropped := range o.Dropped {
		if dropped.Stage == stage && dropped.Action == action {
			steps = append(steps, droppedStep(o, dropped))
		}
	}
	return steps
}

// finalizerTime is how long an object that is stuck may hold up a prune that takes nothing it needs.
const finalizerTime = 30 * time.Second

// pruneStage first deletes what a controller may have to finalize. A controller that the release drops stays until
// those objects are gone, since no later run could finish their deletion without it.
func pruneStage(o *order.Order) plan.Stage {
	first, rest := split(droppedSteps(o, plan.Prune, plan.Delete), func(step plan.Step) bool {
		return !step.Object.IsBuiltIn() || object.IsFinalized(o.Snapshot.Live[step.Object])
	})
	var headStart, finalized []plan.Step
	lastChance := disablesAController(o)
	for _, step := range first {
		wait := quiet(waitUntilGone(o, o.Snapshot.Live[step.Object], ""))
		if lastChance && !o.Prune.IsUsedByController(step.Object) {
			wait.Wait.Required = object.IsFinalized(o.Snapshot.Live[step.Object])
			finalized = append(finalized, wait)
		} else {
			wait.Wait.AtMost = finalizerTime
			headStart = append(headStart, wait)
		}
	}
	stage := newStage(plan.Prune, workloadsLast(first), slices.Concat(
		[][]plan.Step{slices.Concat(mark(plan.Current), headStart), finalized}, aggregatesFirst(o, rest), remnantWaves(o),
		[][]plan.Step{droppedSteps(o, plan.Prune, plan.Leave), droppedSteps(o, plan.Prune, plan.Postpone), retireSteps(o)}))
	stage.KeepsGoing = true
	return stage
}

// disablesAController reports whether the prune deletes a controller, or its rights.
func disablesAController(o *order.Order) bool {
	return slices.ContainsFunc(o.Dropped, func(d order.Dropped) bool {
		return d.DeletesController() || (d.Action == plan.Delete && (d.Ref.Group == object.Role.Group || d.Ref.Is(object.ServiceAccount)))
	})
}

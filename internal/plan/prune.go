package plan

import (
	"slices"
	"time"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

// Dropped is an object that leaves the release.
type Dropped struct {
	Ref object.Ref
	// Live is nil if the object cannot be read.
	Live *object.Object
	// Action is Delete, Leave or Postpone.
	Action Action
	Stage  StageName
	Reason string
	// Heir is the release of the same config that ships the object now.
	Heir string

	// Loses means that only a purge may delete the object.
	Loses bool
	// forget is false in an uninstall, which needs its inventory to the end to know what calls its Services.
	forget bool
	// needsController puts the delete before those of a teardown.
	needsController bool
}

// findDropped decides what happens to objects that the inventory has and the release lacks.
func findDropped(a *Analysis) {
	for _, ref := range object.SortedRefs(a.History.Inventory) {
		if a.shipped(ref) != nil {
			continue
		}
		live := a.Snapshot.Live[ref]
		dropped := Dropped{Ref: ref, Live: live, Action: Delete, Stage: Prune, Reason: "no longer in the release"}
		if reason, unreadable := a.Snapshot.Unreadable[ref]; unreadable {
			dropped.Action, dropped.Reason = Postpone, reason
		} else if !a.holds(live) {
			a.forgotten = append(a.forgotten, ref)
			continue
		} else if !decidePrune(a, &dropped) {
			continue
		}
		dropped.forget = dropped.Action != Postpone
		a.Dropped = append(a.Dropped, dropped)
	}
	finalizeBeforeTeardown(a)
}

// decidePrune returns false for an object that stays in the inventory, for a run that can read more.
// One that is still called is planned to go, so that the verdict refuses the whole run.
func decidePrune(a *Analysis, dropped *Dropped) bool {
	switch answer := a.ask(safety.Deletion{Purpose: safety.Prune, Live: dropped.Live}); answer.Cause {
	case safety.Unread:
		a.spare(dropped.Ref, safety.Prune, answer)
		return false
	case "", safety.Called:
		dropped.Stage = deletionStage(a, dropped.Live)
	default:
		dropped.Action, dropped.Reason, dropped.Heir = Leave, dropped.Reason+"; "+answer.Why, a.Siblings.heirOf(dropped.Ref)
	}
	return true
}

// removal is the purpose for which the run deletes what leaves the release.
func (a *Analysis) removal() safety.Purpose {
	switch {
	case !a.uninstalls:
		return safety.Prune
	case a.Options.Purge:
		return safety.Purge
	}
	return safety.Uninstall
}

// holds reports whether a listed object, which may be nil, is the release's to delete.
// One without a label is not, unless the release shared it and its owner has given it up.
func (a *Analysis) holds(live *object.Object) bool {
	if live == nil {
		return false
	}
	if owner := object.ReleaseOf(live); owner != "" {
		return owner == a.Release.Name
	}
	return a.isLeftByHelm(live) ||
		(a.History.Inventory[object.RefOf(live)].Digest != "" && writtenByAnotherRelease(live, a.Manager))
}

// deletionStage also notes a workload as retired at each server that it is behind.
func deletionStage(a *Analysis, live *object.Object) StageName {
	ref := object.RefOf(live)
	switch {
	case ref.IsWebhookConfiguration():
		return Unblock
	case !ref.IsWorkload():
		return Prune
	case tearsDown(a):
		return Teardown
	}
	// The API server keeps calling an old pod for as long as it runs.
	stage := Prune
	for i := range a.Servers {
		server := &a.Servers[i]
		behind := object.Selects(a.Snapshot.Live[server.Service], live) || object.Selects(a.final(server.Service), live)
		if behind && len(server.Workloads) > 0 {
			server.Retired, stage = append(server.Retired, ref), Endpoints
			a.grace = max(a.grace, object.GracePeriod(live))
		}
	}
	return stage
}

func (a *Analysis) droppedStep(dropped Dropped) Step {
	step := a.step(dropped.Action, dropped.Ref, dropped.Reason)
	switch {
	case dropped.Action == Delete:
		step = a.deleteStep(dropped.Live, a.removal(), dropped.Reason)
	case dropped.Heir != "":
		step.Patch = mergePatch(dropped.Heir, "metadata", "labels", object.ReleaseLabel)
	case dropped.Action == Leave && dropped.Live != nil:
		// Without the label, any release may adopt the object.
		step.Patch = mergePatch(nil, "metadata", "labels", object.ReleaseLabel)
	}
	step.Forgets = dropped.forget
	return step
}

func droppedSteps(a *Analysis, stage StageName, action Action) (steps []Step) {
	for _, dropped := range a.Dropped {
		if dropped.Stage == stage && dropped.Action == action {
			steps = append(steps, a.droppedStep(dropped))
		}
	}
	return steps
}

// finalizerTime is how long an object that is stuck may hold up a prune that takes nothing it needs.
const finalizerTime = 30 * time.Second

// pruneStage first deletes what a controller may have to finalize. A controller that the release drops stays until
// those objects are gone, since no later run could finish their deletion without it.
func pruneStage(a *Analysis) Stage {
	first, rest := split(droppedSteps(a, Prune, Delete), func(step Step) bool {
		return !step.Object.IsBuiltIn() || object.IsFinalized(a.Snapshot.Live[step.Object])
	})
	var headStart, finalized []Step
	lastChance := a.disablesAController()
	for _, step := range first {
		wait := quiet(a.waitUntilGone(a.Snapshot.Live[step.Object], ""))
		if lastChance && !a.inUse(step.Object) {
			wait.Wait.Required = object.IsFinalized(a.Snapshot.Live[step.Object])
			finalized = append(finalized, wait)
		} else {
			wait.Wait.AtMost = finalizerTime
			headStart = append(headStart, wait)
		}
	}
	stage := newStage(Prune, workloadsLast(first), slices.Concat(
		[][]Step{slices.Concat(mark(Current), headStart), finalized}, aggregatesFirst(a, rest), remnantWaves(a),
		[][]Step{droppedSteps(a, Prune, Leave), droppedSteps(a, Prune, Postpone), retireSteps(a)}))
	stage.KeepsGoing = true
	return stage
}

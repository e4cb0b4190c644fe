package steps

import (
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/safety"
)

// Uninstall returns the plan of an uninstall.
func Uninstall(o *order.Order) *plan.Plan {
	callers := callersOf(o)
	var noCallers []plan.Step
	if len(droppedSteps(o, plan.Teardown, plan.Delete)) > 0 {
		// The pods may register their webhooks again before they stop.
		noCallers = []plan.Step{{Action: plan.Wait, Quiet: true, Wait: &plan.Waiting{Until: plan.NoCallerIsLeft, Callers: callers}}}
	}
	data, rest := split(droppedSteps(o, plan.Prune, plan.Delete), func(step plan.Step) bool { return step.Object.HoldsUserData() })
	// A purge may delete the namespace in which the last hooks run.
	postDelete, beforeHooks := hookStage(o, plan.PostDelete), plan.Stage{}
	if len(postDelete.Steps) > 0 {
		beforeHooks, rest = newStage(plan.Prune, aggregatesFirst(o, rest)), nil
	}
	prune := newStage(plan.Prune, slices.Concat(aggregatesFirst(o, rest), [][]plan.Step{data}, remnantWaves(o),
		[][]plan.Step{markLeftNamespaces(o, droppedSteps(o, plan.Prune, plan.Leave)), staysGoneWaits(o)}))
	prune.KeepsGoing = true

	p := newPlan(o, slices.Concat(lockContingencies(o), when(plan.HookFails, failedHookDeletes(o)...), when(plan.CameBack, remnantSteps(o)...)))
	p.Stages = withSteps(
		hookStage(o, plan.PreDelete, preDeleteExemptions(o)...),
		newStage(plan.Unblock, [][]plan.Step{slices.Concat(droppedSteps(o, plan.Unblock, plan.Delete), callerRemovals(o, callers), leftTwinSteps(o))}),
		newStage(plan.Resources, [][]plan.Step{slices.Concat(droppedSteps(o, plan.Resources, plan.Delete), purgeSteps(o))}),
		newStage(plan.Teardown, append(teardownWaves(o), noCallers)),
		beforeHooks, postDelete, prune)
	// With the hooks listed, a later run without them deletes one that hangs.
	unlisted := slices.DeleteFunc(hookEntries(o), func(entry record.Entry) bool { return o.History.Inventory[entry.Ref].Digest != "" })
	p.Stores, p.Record = true, &plan.Record{Uninstalls: true, Hooks: o.HookRun, Inventory: unlisted}
	return &p
}

// staysGoneWaits look once more at all that was deleted, but for what a later hook has the name of.
func staysGoneWaits(o *order.Order) (steps []plan.Step) {
	for _, dropped := range o.Dropped {
		isHook := slices.ContainsFunc(o.Hooks, func(h *decide.Hook) bool { return h.Ref == dropped.Ref })
		if dropped.Action == plan.Delete && !isHook {
			step := quiet(waitUntilGone(o, dropped.Live, ""))
			step.Resource, step.Wait.Until = droppedStep(o, dropped).Resource, plan.StaysGone
			steps = append(steps, step)
		}
	}
	return steps
}

// markLeftNamespaces lets a late purge find them. Without its label, a bare Namespace has no field of the release's.
func markLeftNamespaces(o *order.Order, steps []plan.Step) []plan.Step {
	for i, step := range steps {
		if step.Object.Is(object.Namespace) && step.Patch != nil {
			patch := map[string]any{}
			object.Set(patch, nil, "metadata", "labels", object.ReleaseLabel)
			object.Set(patch, o.Release.Name, "metadata", "annotations", object.LeftByAnnotation)
			steps[i].Patch = encode(patch)
		}
	}
	return steps
}

// purgeSteps deletes users' custom resources of the kinds that go.
func purgeSteps(o *order.Order) (steps []plan.Step) {
	for _, dropped := range o.Dropped {
		if dropped.Action != plan.Delete || !dropped.Ref.Is(object.CRD) {
			continue
		}
		for _, live := range o.CustomResources(dropped.Live).Objects {
			if _, shipped := o.History.Inventory[object.RefOf(live)]; !shipped {
				steps = append(steps, deleteStep(o, live, safety.Purge, "purged"))
			}
		}
	}
	return steps
}

func callersOf(o *order.Order) *plan.Callers {
	callers := &plan.Callers{Release: o.Release.Name}
	for _, service := range o.Webhooks.Services {
		if live := o.Snapshot.Live[service]; o.History.UsedElsewhere[service] == "" && (live == nil || o.Holds(live)) {
			callers.Services = append(callers.Services, service)
		}
	}
	callers.Kept = slices.DeleteFunc(object.SortedRefs(o.History.UsedElsewhere), func(ref object.Ref) bool {
		return !ref.IsCaller() || ref.Name == ""
	})
	return callers
}

// callerRemovals stops the API server from calling the release's Services through what the release did not ship.
func callerRemovals(o *order.Order, callers *plan.Callers) (steps []plan.Step) {
	candidates := maps.Clone(o.Snapshot.Live)
	for _, live := range o.Snapshot.Lists[safety.Lookup{Kind: object.APIService}].Objects {
		candidates[object.RefOf(live)] = live
	}
	for _, ref := range object.SortedRefs(candidates) {
		whole, webhooks := callers.In(candidates[ref])
		if (!whole && len(webhooks) == 0) || o.Prune.Deletes(ref) {
			continue
		}
		if whole {
			steps = append(steps, deleteStep(o, candidates[ref], o.Prune.Purpose, "it calls a Service of the release"))
		}
		for _, hook := range webhooks {
			steps = append(steps, gateStep(o, plan.Remove, hook, "webhook "+hook.Name+" calls a Service of the release"))
		}
	}
	return steps
}

package plan

import (
	"maps"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// Uninstall plans the removal of everything in the inventory. The input's only desired objects are delete hooks.
func Uninstall(input Input) (*Plan, *Analysis) {
	a := analyse(input, object.Manager(input.Release.Name))
	a.uninstalls = true
	a.judge = safety.New(a.safetyFacts())
	a.findWebhooks()
	decideDeleteHooks(a)
	gone := vanished(a)
	for _, ref := range object.SortedRefs(a.History.Inventory) {
		if reason, unreadable := a.Snapshot.Unreadable[ref]; unreadable {
			a.Dropped = append(a.Dropped, Dropped{Ref: ref, Action: Leave, Stage: Prune, Reason: reason})
		} else if live := a.Snapshot.Live[ref]; a.holds(live) && !a.isDeleteHook(live) {
			dropped := decideRemoval(a, live)
			if a.Dropped = append(a.Dropped, dropped); dropped.Stage == Teardown {
				gone[ref] = live
			}
		}
	}
	for _, crd := range a.Stranded() {
		a.need(safety.Lookup{Kind: object.DefinedKind(crd)})
	}
	a.drain(gone)
	finalizeBeforeTeardown(a)

	callers := callersOf(a)
	var noCallers []Step
	if len(droppedSteps(a, Teardown, Delete)) > 0 {
		// The pods may register their webhooks again before they stop.
		noCallers = []Step{{Action: Wait, Quiet: true, Wait: &Waiting{Until: NoCallerIsLeft, Callers: callers}}}
	}
	data, rest := split(droppedSteps(a, Prune, Delete), func(step Step) bool { return step.Object.HoldsUserData() })
	// A purge may delete the namespace in which the last hooks run.
	postDelete, beforeHooks := hookStage(a, PostDelete), Stage{}
	if len(postDelete.Steps) > 0 {
		beforeHooks, rest = newStage(Prune, aggregatesFirst(a, rest)), nil
	}
	prune := newStage(Prune, slices.Concat(aggregatesFirst(a, rest), [][]Step{data}, remnantWaves(a),
		[][]Step{markLeftNamespaces(a, droppedSteps(a, Prune, Leave)), staysGoneWaits(a)}))
	prune.KeepsGoing = true

	p := newPlan(a, slices.Concat(lockContingencies(a), when(HookFails, failedHookDeletes(a)...), when(CameBack, remnantSteps(a)...)),
		hookStage(a, PreDelete, preDeleteExemptions(a)...),
		newStage(Unblock, [][]Step{slices.Concat(droppedSteps(a, Unblock, Delete), callerRemovals(a, callers), leftTwinSteps(a))}),
		// Custom resources go while their controller still runs.
		newStage(Resources, [][]Step{slices.Concat(droppedSteps(a, Resources, Delete), purgeSteps(a))}),
		newStage(Teardown, append(teardownWaves(a), noCallers)),
		beforeHooks, postDelete, prune)
	// With the hooks listed, a later run without them deletes one that hangs.
	unlisted := slices.DeleteFunc(hookEntries(a), func(entry Entry) bool { return a.History.Inventory[entry.Ref].Digest != "" })
	p.Stores, p.Record = true, &Record{Uninstalls: true, Hooks: a.hookRun, Inventory: unlisted}
	a.Losses = a.Judge(p)
	return p, a
}

// staysGoneWaits look once more at all that was deleted, but for what a later hook has the name of.
func staysGoneWaits(a *Analysis) (steps []Step) {
	for _, dropped := range a.Dropped {
		isHook := slices.ContainsFunc(a.Hooks, func(h *Hook) bool { return h.Ref == dropped.Ref })
		if dropped.Action == Delete && !isHook {
			step := quiet(a.waitUntilGone(dropped.Live, ""))
			step.Resource, step.Wait.Until = a.droppedStep(dropped).Resource, StaysGone
			steps = append(steps, step)
		}
	}
	return steps
}

// markLeftNamespaces lets a late purge find them. Without its label, a bare Namespace has no field of the release's.
func markLeftNamespaces(a *Analysis, steps []Step) []Step {
	for i, step := range steps {
		if step.Object.Is(object.Namespace) && step.Patch != nil {
			patch := map[string]any{}
			object.Set(patch, nil, "metadata", "labels", object.ReleaseLabel)
			object.Set(patch, a.Release.Name, "metadata", "annotations", object.LeftByAnnotation)
			steps[i].Patch = encode(patch)
		}
	}
	return steps
}

func decideRemoval(a *Analysis, live *object.Object) Dropped {
	ref := object.RefOf(live)
	dropped := Dropped{Ref: ref, Live: live, Action: Delete, Stage: Prune, Reason: "uninstalled"}
	if a.Options.Purge {
		cause := a.ask(safety.Deletion{Purpose: safety.Uninstall, Live: live}).Cause
		dropped.Loses = cause == safety.Data || cause == safety.Marked
	}
	// No later run could make up for a doubt, so such an object is planned to go, and the verdict refuses the whole run.
	switch answer := a.ask(safety.Deletion{Purpose: a.removal(), Live: live}); {
	case !answer.Yes() && answer.Cause != safety.Called && answer.Cause != safety.Unread:
		dropped.Action, dropped.Reason = Leave, answer.Why+readability(live)
	case ref.IsCaller():
		dropped.Stage = Unblock
	case !ref.IsBuiltIn():
		dropped.Stage = Resources
	case ref.IsWorkload():
		dropped.Stage = Teardown
	}
	return dropped
}

// readability says what a CRD's objects lose with their conversion webhook, or returns "".
// The webhook stays in the CRD, since without it the server would serve unconverted data.
func readability(live *object.Object) string {
	if _, _, converts := webhook.CalledService(live); !converts || object.KindOf(live) != object.CRD {
		return ""
	}
	if stored := object.Strings(live.Object, "status", "storedVersions"); len(stored) == 1 {
		return "; without the conversion webhook its objects can be read only as " + stored[0]
	}
	return "; its objects are stored in several versions, " +
		"and cannot all be read until the conversion webhook is installed again"
}

// purgeSteps deletes users' custom resources of the kinds that go.
func purgeSteps(a *Analysis) (steps []Step) {
	for _, dropped := range a.Dropped {
		if dropped.Action != Delete || !dropped.Ref.Is(object.CRD) {
			continue
		}
		for _, live := range a.CustomResources(dropped.Live).Objects {
			if _, shipped := a.History.Inventory[object.RefOf(live)]; !shipped {
				steps = append(steps, a.deleteStep(live, safety.Purge, "purged"))
			}
		}
	}
	return steps
}

// CustomResources returns the metadata of a CRD's objects. An uninstall reads those of each CRD that goes, or is Stranded.
func (a *Analysis) CustomResources(crd *object.Object) safety.List {
	return a.Snapshot.Lists[safety.Lookup{Kind: object.DefinedKind(crd)}]
}

// Stranded returns the CRDs that an uninstall leaves with a conversion webhook whose Service goes.
func (a *Analysis) Stranded() (crds []*object.Object) {
	for _, crd := range a.Snapshot.Lists[safety.Lookup{Kind: object.CRD}].Objects {
		if service, _, converts := webhook.CalledService(crd); converts && a.deletes(service) && !a.deletes(object.RefOf(crd)) {
			crds = append(crds, crd)
		}
	}
	return crds
}

// need asks for a lookup, unless it was tried.
func (a *Analysis) need(lookup safety.Lookup) {
	if _, tried := a.Snapshot.Lists[lookup]; !tried {
		a.lookups[lookup] = true
	}
}

// Callers tells which webhooks and APIServices an uninstall must remove, whoever has made them.
type Callers struct {
	Release string `json:"release"`
	// Services are those that go.
	Services []object.Ref `json:"services,omitempty"`
	// Kept are the configurations and APIServices that other releases use.
	Kept []object.Ref `json:"kept,omitempty"`
}

func callersOf(a *Analysis) *Callers {
	callers := &Callers{Release: a.Release.Name}
	for _, service := range a.Ownership.Services {
		if live := a.Snapshot.Live[service]; a.History.UsedElsewhere[service] == "" && (live == nil || a.holds(live)) {
			callers.Services = append(callers.Services, service)
		}
	}
	callers.Kept = slices.DeleteFunc(object.SortedRefs(a.History.UsedElsewhere), func(ref object.Ref) bool {
		return !ref.IsCaller() || ref.Name == ""
	})
	return callers
}

// In returns what must go of a live object: all of it, some of its webhooks, or nothing.
func (c *Callers) In(live *object.Object) (whole bool, webhooks []webhook.Webhook) {
	ref := object.RefOf(live)
	if !ref.IsCaller() || safety.IsOthers(live, c.Release) || slices.Contains(c.Kept, ref) || safety.IsPinned(live) {
		return false, nil
	}
	if service, _, calls := webhook.CalledService(live); calls {
		return slices.Contains(c.Services, service), nil
	}
	all := webhook.Webhooks(live)
	for _, hook := range all {
		if slices.ContainsFunc(c.Services, hook.Calls) {
			webhooks = append(webhooks, hook)
		}
	}
	if len(all) > 0 && len(webhooks) == len(all) {
		return true, nil
	}
	return false, webhooks
}

// callerRemovals stops the API server from calling the release's Services through what the release did not ship.
func callerRemovals(a *Analysis, callers *Callers) (steps []Step) {
	apiServices := safety.Lookup{Kind: object.APIService}
	a.need(apiServices)
	candidates := maps.Clone(a.Snapshot.Live)
	for _, live := range a.Snapshot.Lists[apiServices].Objects {
		candidates[object.RefOf(live)] = live
	}
	for _, ref := range object.SortedRefs(candidates) {
		whole, webhooks := callers.In(candidates[ref])
		deleted := func(dropped Dropped) bool { return dropped.Ref == ref && dropped.Action == Delete }
		if (!whole && len(webhooks) == 0) || slices.ContainsFunc(a.Dropped, deleted) {
			continue
		}
		if whole {
			steps = append(steps, a.deleteStep(candidates[ref], a.removal(), "it calls a Service of the release"))
		}
		for _, hook := range webhooks {
			steps = append(steps, a.gateStep(Remove, hook, "webhook "+hook.Name+" calls a Service of the release"))
		}
	}
	return steps
}

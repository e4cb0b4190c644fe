package steps

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/safety"
)

// rollOut returns the stages of an apply or a repair. Each [][]Step is a lane: a list of waves.
func rollOut(o *order.Order) plan.Plan {
	p := newPlan(o, rolloutContingencies(o))
	exemptions := exemptSteps(o)
	emptying, others := split(exemptions, func(step plan.Step) bool { return len(step.Gate.Exemption.Emptying) > 0 })
	established := establishedWaits(o)
	var establishedLater []plan.Step
	preReplace, preInstall := preInstallStages(o)
	usesOwnKind := func(t *order.Target) bool { return t.OwnKind && t.Stage == plan.Config && t.Writes() }
	if len(preInstall.Steps) == 0 && !slices.ContainsFunc(o.Targets, usesOwnKind) {
		// The config can be written while the server establishes the CRDs.
		established, establishedLater = nil, established
	}
	p.Stages = withSteps(
		preflightStage(o, emptying),
		unblockStage(o, p, others),
		preReplace,
		teardownStage(o),
		newStage(plan.CRDs, append(writeWaves(o, plan.CRDs), established)),
		preInstall,
		newStage(plan.Config, slices.Concat(
			[][]plan.Step{slices.Concat(trustSteps(o), newCASteps(o))}, writeWaves(o, plan.Config), [][]plan.Step{establishedLater, noteSteps(o)})),
		newStage(plan.Workloads, slices.Concat(
			writeWaves(o, plan.Workloads), [][]plan.Step{scaleSteps(o), rollSteps(o)},
			restartWaves(o, plan.Workloads), [][]plan.Step{slices.Concat(staleRestarts(o), hungRestarts(o))}, wakeWaves(o, exemptions),
			[][]plan.Step{slices.Concat(react(p, plan.BackingOff), react(p, plan.PodsStall))}), hookWaves(o, plan.Workloads)),
		endpointsStage(o),
		webhooksStage(o, p, exemptions),
		resourcesStage(o, p),
		newStage(plan.Ready, append(readyWaves(o, plan.Ready), discoverSteps(o), verifySteps(o, o.Release.Checks))),
		newStage(plan.PostInstall, slices.Concat(writeWaves(o, plan.PostInstall), restartWaves(o, plan.PostInstall),
			readyWaves(o, plan.PostInstall), hookWaves(o, plan.PostInstall), [][]plan.Step{hookDeletes(o, plan.Workloads, plan.PostInstall)})),
		pruneStage(o),
	)
	p.MayStall = mayStall(o)
	if len(p.Steps(plan.Arm)) > 0 {
		p.BeforeArming = missedWrites(o)
	}
	p.Stores = p.HasChanges() || len(o.Terminating()) > 0 || len(p.Steps(plan.Twin)) > 0
	return p
}

// preflightStage waits for deletions to end. The stages after it only show what the next plan will do.
func preflightStage(o *order.Order, exemptions []plan.Step) plan.Stage {
	var waits, postponed []plan.Step
	for _, live := range o.Terminating() {
		waits = append(waits, waitUntilGone(o, live, "until its deletion has ended"))
		postponed = append(postponed, quiet(stepOn(o, plan.Postpone, object.RefOf(live), "its deletion has ended")))
	}
	return newStage(plan.Preflight, [][]plan.Step{exemptions, blockingAPIServices(o), waits, postponed})
}

// blockingAPIServices deletes those of the release that hold up the deletion of a Namespace: Kubernetes empties one
// only while every API answers. The next plan registers them again.
func blockingAPIServices(o *order.Order) (steps []plan.Step) {
	terminating := object.OfKind(o.Terminating(), object.Namespace)
	for _, t := range o.Targets {
		if len(terminating) == 0 || !t.Ref.Is(object.APIService) || t.Live == nil || t.Owner != "" {
			continue
		}
		service, down := o.Snapshot.CallsInVain(t.Live)
		if down || slices.ContainsFunc(terminating, func(namespace *object.Object) bool { return namespace.GetName() == service.Namespace }) {
			steps = append(steps, deleteStep(o, t.Live, safety.Recreate, "while it does not answer, "+object.RefOf(terminating[0]).String()+" cannot be emptied"))
		}
	}
	return steps
}

func unblockStage(o *order.Order, p plan.Plan, exemptions []plan.Step) plan.Stage {
	var journal []plan.Step
	if len(p.When(plan.NotAccepted)) > 0 {
		journal = mark(plan.PreviousValues)
	}
	removals, disablings := slices.Concat(droppedSteps(o, plan.Unblock, plan.Delete), removeSteps(o)), writeSteps(o, plan.Unblock)
	// A denial by a webhook that is gone would still fail the run.
	propagation := propagationAfter(slices.Concat(removals, disablings))
	// A migration needs the old conversion webhook, so it comes before any teardown.
	return newStage(plan.Unblock, [][]plan.Step{
		leftTwinSteps(o), migrateSteps(o), exemptions, journal, dryRunSteps(o), removals, disablings, propagation, disownSteps(o),
	})
}

func teardownStage(o *order.Order) plan.Stage {
	if !o.Teardown.Happens {
		return plan.Stage{}
	}
	return newStage(plan.Teardown, append(teardownWaves(o), mark(plan.TornDown)))
}

// endpointsStage gives each server a lane, so that none waits for another.
func endpointsStage(o *order.Order) plan.Stage {
	var lanes [][][]plan.Step
	for _, server := range o.Rollouts.Servers {
		lanes = append(lanes, serverWaves(o, server))
	}
	return newStage(plan.Endpoints, lanes...)
}

func webhooksStage(o *order.Order, p plan.Plan, exemptions []plan.Step) plan.Stage {
	var proven []plan.Step
	if len(p.When(plan.NotProven)) > 0 {
		proven = mark(plan.WebhooksProven)
	}
	callersReady, callersConnect := callerWaits(o)
	twins, _ := twinSteps(o)
	writes, again := writtenTwice(o, writeSteps(o, plan.Webhooks))
	return newStage(plan.Webhooks, [][]plan.Step{
		slices.Concat(writes, distrustSteps(o)),
		propagationAfter(again),
		again,
		slices.Concat(twins, proofSteps(o, p.When(plan.StaysSilent))),
		proven,
		verifySteps(o, earlyDenials(o)),
		recheckSteps(o, p.When(plan.NotAccepted)),
		passedSteps(o, exemptions),
		liftSteps(o, exemptions),
		react(p, plan.StillExempt),
		react(p, plan.MissedMutation),
		callersReady,
		callersConnect,
	})
}

func resourcesStage(o *order.Order, p plan.Plan) plan.Stage {
	var served, gone, postponed []plan.Step
	for _, t := range o.Targets {
		if t.Action != plan.Postpone {
			continue
		}
		wait := quiet(waitFor(o, t, plan.IsServed, ""))
		wait.Wait.APIVersion = t.Object.GetAPIVersion()
		served, postponed = append(served, wait), append(postponed, stepFor(t, plan.Postpone, t.Reason))
		if t.Live != nil && t.Live.GetDeletionTimestamp() != nil {
			gone = append(gone, quiet(waitUntilGone(o, t.Live, "")))
		}
	}
	return newStage(plan.Resources, slices.Concat(
		[][]plan.Step{react(p, plan.OldWebhookDenies)}, writeWaves(o, plan.Resources), restartWaves(o, plan.Resources),
		[][]plan.Step{servedNext(o, served), gone, postponed}))
}

package plan

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// layOut turns the analysis of an apply or a repair into stages. Each [][]Step is a lane: a list of waves.
func layOut(a *Analysis) *Plan {
	stale := staleRestarts(a)
	p := newPlan(a, rolloutContingencies(a))
	exemptions := exemptSteps(a)
	emptying, others := split(exemptions, func(step Step) bool { return len(step.Gate.Exemption.Emptying) > 0 })
	established := establishedWaits(a)
	var establishedLater []Step
	preReplace, preInstall := preInstallStages(a)
	usesOwnKind := func(t *Target) bool { return t.OwnKind && t.Stage == Config && t.writes() }
	if len(preInstall.Steps) == 0 && !slices.ContainsFunc(a.Targets, usesOwnKind) {
		// The config can be written while the server establishes the CRDs.
		established, establishedLater = nil, established
	}
	p.Stages = withSteps(
		preflightStage(a, emptying),
		unblockStage(a, p, others),
		preReplace,
		teardownStage(a),
		newStage(CRDs, append(writeWaves(a, CRDs), established)),
		preInstall,
		newStage(Config, slices.Concat(
			[][]Step{trustSteps(a)}, writeWaves(a, Config), [][]Step{establishedLater, noteSteps(a)})),
		newStage(Workloads, slices.Concat(
			writeWaves(a, Workloads), [][]Step{scaleSteps(a), rollSteps(a)},
			restartWaves(a, Workloads), [][]Step{stale},
			[][]Step{react(p, BackingOff)}), hookWaves(a, Workloads)),
		endpointsStage(a),
		webhooksStage(a, p, exemptions),
		resourcesStage(a, p),
		newStage(Ready, append(readyWaves(a, Ready), verifySteps(a, a.Release.Checks))),
		newStage(PostInstall, slices.Concat(writeWaves(a, PostInstall), restartWaves(a, PostInstall),
			readyWaves(a, PostInstall), hookWaves(a, PostInstall), [][]Step{hookDeletes(a, Workloads, PostInstall)})),
		pruneStage(a),
	)
	p.Stores = p.HasChanges() || len(a.Terminating) > 0 || len(p.Steps(Twin)) > 0
	return p
}

// finish adds the record to a plan that stores something, cuts any other down to what must be read, and has it judged.
func finish(p *Plan, a *Analysis, record func(*Analysis) *Record) *Plan {
	defer func() { a.Losses, a.records = a.Judge(p), p.Record != nil }()
	switch {
	case p.Stores && len(a.Terminating) == 0:
		p.Record = record(a)
	case p.Stores:
		// The run ends in preflight, with a new plan.
	case len(a.Problems()) > 0:
		p.Contingencies = nil
		p.keep(func(_ StageName, step Step) bool { return slices.Contains([]Action{Wait, Probe, Verify}, step.Action) })
	default:
		// The probes that went into the snapshot have shown that all is well.
		p.Contingencies = nil
		p.keep(func(stage StageName, step Step) bool { return stage == Ready && step.Action == Verify })
		return p
	}
	p.Scope = scopeAtWebhooks(a)
	return p
}

// preflightStage waits for deletions to end. The stages after it only show what the next plan will do.
func preflightStage(a *Analysis, exemptions []Step) Stage {
	var waits, postponed []Step
	for _, live := range a.Terminating {
		waits = append(waits, a.waitUntilGone(live, "until its deletion has ended"))
		postponed = append(postponed, quiet(a.step(Postpone, object.RefOf(live), "its deletion has ended")))
	}
	return newStage(Preflight, [][]Step{exemptions, waits, postponed})
}

func unblockStage(a *Analysis, p *Plan, exemptions []Step) Stage {
	var journal, propagation []Step
	if len(p.When(NotAccepted)) > 0 {
		journal = mark(PreviousValues)
	}
	removals, disablings := slices.Concat(droppedSteps(a, Unblock, Delete), removeSteps(a)), writeSteps(a, Unblock)
	if len(removals)+len(disablings) > 0 {
		// A denial by a webhook that is gone would still fail the run.
		propagation = []Step{{Action: Wait, Quiet: true, Wait: &Waiting{Until: HasPropagated}}}
	}
	// A migration needs the old conversion webhook, so it comes before any teardown.
	return newStage(Unblock, [][]Step{
		leftTwinSteps(a), migrateSteps(a), exemptions, journal, trialSteps(a), removals, disablings, propagation,
	})
}

func teardownStage(a *Analysis) Stage {
	if !a.Replaces {
		return Stage{}
	}
	return newStage(Teardown, append(teardownWaves(a), mark(TornDown)))
}

// endpointsStage gives each server a lane, so that none waits for another.
func endpointsStage(a *Analysis) Stage {
	var lanes [][][]Step
	for _, server := range a.Servers {
		lanes = append(lanes, serverWaves(a, server))
	}
	return newStage(Endpoints, lanes...)
}

func webhooksStage(a *Analysis, p *Plan, exemptions []Step) Stage {
	var proven []Step
	if len(p.When(NotProven)) > 0 {
		proven = mark(WebhooksProven)
	}
	callersReady, callersConnect := callerWaits(a)
	twins, _ := twinSteps(a)
	return newStage(Webhooks, [][]Step{
		slices.Concat(writeSteps(a, Webhooks), distrustSteps(a)),
		slices.Concat(twins, proofSteps(a, p.When(StaysSilent))),
		proven,
		verifySteps(a, earlyDenials(a)),
		recheckSteps(a, p.When(NotAccepted)),
		liftSteps(a, exemptions),
		react(p, StillExempt),
		react(p, MissedMutation),
		callersReady,
		callersConnect,
	})
}

func resourcesStage(a *Analysis, p *Plan) Stage {
	var served, gone, postponed []Step
	for _, t := range a.Targets {
		if t.Action != Postpone {
			continue
		}
		wait := quiet(t.wait(IsServed, ""))
		wait.Wait.APIVersion = t.Object.GetAPIVersion()
		served, postponed = append(served, wait), append(postponed, t.step(Postpone, t.Reason))
		if t.Live != nil && t.Live.GetDeletionTimestamp() != nil {
			gone = append(gone, quiet(a.waitUntilGone(t.Live, "")))
		}
	}
	return newStage(Resources, slices.Concat(
		[][]Step{react(p, OldWebhookDenies)}, writeWaves(a, Resources), restartWaves(a, Resources),
		[][]Step{servedNext(a, served), gone, postponed}))
}

func newPlan(a *Analysis, contingencies []Contingency, stages ...Stage) *Plan {
	return &Plan{
		Release: a.Release.Name, Manager: a.Manager, Stages: withSteps(stages...), Contingencies: contingencies,
		Grace: a.grace, Servers: a.Servers, Ownership: a.Ownership, Scope: Scope{Admission: a.Admission},
	}
}

func withSteps(stages ...Stage) []Stage {
	return checkAgainAfterDelays(slices.DeleteFunc(stages, func(stage Stage) bool { return len(stage.Steps) == 0 }))
}

// newStage numbers the lanes and waves that have steps.
func newStage(name StageName, lanes ...[][]Step) Stage {
	stage, lane := Stage{Name: name, MayExempt: name.Before(Webhooks)}, 0
	for _, waves := range lanes {
		waves = slices.DeleteFunc(waves, func(steps []Step) bool { return len(steps) == 0 })
		for wave, steps := range waves {
			for _, step := range steps {
				step.Lane, step.Wave = lane, wave
				stage.Steps = append(stage.Steps, step)
			}
		}
		lane += min(len(waves), 1)
	}
	return stage
}

// react returns the step at which the run looks at a condition, if the plan has a contingency for it.
func react(p *Plan, condition Condition) []Step {
	if len(p.When(condition)) == 0 {
		return nil
	}
	return []Step{{Action: React, On: condition, Quiet: true}}
}

func mark(milestone Milestone) []Step {
	return []Step{{Action: Mark, Milestone: milestone, Quiet: true}}
}

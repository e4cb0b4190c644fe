// Package apply runs a plan. It knows actions, and not what the plan is for.
// It writes only what a step or a contingency says; for anything else it returns a Surprise.
package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/gate"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
	"github.com/staged-installer/installer/internal/webhook"
)

// Session is what outlives a plan, since a pass may run several, each with an executor of its own.
type Session struct {
	Client   *cluster.Client
	Keeper   *gate.Keeper
	Recorder *state.Recorder
	Progress *Progress
	Redactor *object.Redactor
	// MayWrite returns an error once another run may have the release's lock.
	MayWrite func() error
	// CheckAgain returns the deletions of the stages that are no longer safe.
	CheckAgain func(context.Context, []plan.Stage) ([]plan.Loss, error)
}

// Executor runs one plan.
type Executor struct {
	Session
	plan       *plan.Plan
	sender     *sender
	background *background

	// What the run has seen so far.
	oldPods       podSet
	deferrals     deferrals
	rechecked     refSet
	undeleted     refSet
	armed, proven syncSet[webhook.ID]
	// These are the configurations that were loaded again, for their CA and for their gate.
	reloadedCA, reloadedGate refSet
	replicas                 joinedReads[[]webhook.Served]
	// configurations are read by the proofs of their webhooks.
	configurations joinedReads[reading]
	// refusals holds a *plan.Refusal for each write that was refused as a surprise.
	refusals sync.Map
	// jobs holds a *job for each Job that is watched.
	jobs     sync.Map
	hookRuns hookRuns
}

// New returns an executor for a plan.
func New(session Session, p *plan.Plan) *Executor {
	return &Executor{Session: session, plan: p, sender: newSender(session, p)}
}

// Surprise ends a run whose plan no longer fits the cluster. The cure is a new snapshot and a new plan.
type Surprise struct{ Cause string }

func (s Surprise) Error() string { return s.Cause }

func surprise(format string, args ...any) error { return Surprise{fmt.Sprintf(format, args...)} }

func isSurprise(err error) bool {
	_, surprised := errors.AsType[Surprise](err)
	return surprised
}

// Run carries out the plan's stages, and stops at the first that fails.
func (e *Executor) Run(ctx context.Context) error {
	for _, step := range e.plan.When(plan.StillExempt) {
		e.adoptIfExempt(step)
	}
	ctx, e.background = newBackground(ctx)
	var err error
	for n, stage := range e.plan.Stages {
		e.Progress.Enter(stage.Name)
		e.sender.mayExempt.Store(stage.MayExempt)
		if stage.ChecksAgain {
			if err = e.checkAgain(ctx, e.plan.Stages[n:]); err != nil {
				break
			}
		}
		if err = e.runStage(ctx, stage); err != nil {
			break
		}
	}
	return e.deferrals.explain(e.background.stop(err))
}

func (e *Executor) checkAgain(ctx context.Context, stages []plan.Stage) error {
	losses, err := e.CheckAgain(ctx, stages)
	if len(losses) > 0 {
		return surprise("%s may no longer be deleted: %s", losses[0].Step.Object, losses[0].Answer.Why)
	}
	return err
}

func (e *Executor) runStage(ctx context.Context, stage plan.Stage) error {
	lanes := groupBy(stage.Steps, func(step plan.Step) int { return step.Lane })
	if !stage.KeepsGoing {
		return each(ctx, unlimited, lanes, e.runWaves)
	}
	errs := make([][]error, len(lanes))
	var running sync.WaitGroup
	for n, lane := range lanes {
		running.Go(func() {
			for _, wave := range wavesOf(lane) {
				err := e.runWave(ctx, wave)
				if errs[n] = append(errs[n], err); ctx.Err() != nil || (err != nil && slices.ContainsFunc(wave, isRequired)) {
					return
				}
			}
		})
	}
	running.Wait()
	// A new plan would only meet the same failures again.
	failures := slices.DeleteFunc(slices.Concat(errs...), isSurprise)
	if err := errors.Join(failures...); err != nil {
		return err
	}
	return errors.Join(slices.Concat(errs...)...)
}

func isRequired(step plan.Step) bool { return step.Wait != nil && step.Wait.Required }

func wavesOf(steps []plan.Step) [][]plan.Step {
	waves := groupBy(steps, func(step plan.Step) int { return step.Wave })
	slices.SortFunc(waves, func(a, b []plan.Step) int { return a[0].Wave - b[0].Wave })
	return waves
}

func (e *Executor) runWaves(ctx context.Context, steps []plan.Step) error {
	for _, wave := range wavesOf(steps) {
		if err := e.runWave(ctx, wave); err != nil {
			return err
		}
	}
	return nil
}

// runWave hands like steps over together, so that they can share their reads.
func (e *Executor) runWave(ctx context.Context, steps []plan.Step) error {
	return each(ctx, unlimited, groupBy(steps, likeness), e.do)
}

func likeness(step plan.Step) plan.Action {
	switch action := step.Action; {
	case step.Hook != nil:
		return plan.Run
	case action.Writes(), action == plan.Register:
		return plan.Update
	case action == plan.Arm, action == plan.Twin:
		return plan.Probe
	default:
		return action
	}
}

// do carries out steps that are alike.
func (e *Executor) do(ctx context.Context, steps []plan.Step) error {
	switch action := likeness(steps[0]); action {
	case plan.Update:
		return each(ctx, cluster.Parallelism, steps, e.write)
	case plan.Patch, plan.Scale, plan.Leave:
		return all(steps, func(step plan.Step) error { return e.patch(ctx, step) })
	case plan.Delete:
		return e.delete(ctx, steps)
	case plan.Run:
		return each(ctx, cluster.Parallelism, steps, e.hook)
	case plan.Migrate:
		return each(ctx, 1, steps, e.migrate)
	case plan.Exempt:
		return each(ctx, 1, byConfiguration(steps), e.sender.exempt)
	case plan.Remove:
		return each(ctx, 1, byConfiguration(steps), e.remove)
	case plan.Trust:
		return e.trust(ctx, steps)
	case plan.Lift:
		return e.lift(ctx, steps)
	case plan.Probe:
		return e.prove(ctx, steps)
	case plan.Discover:
		return each(ctx, 1, steps, e.discover)
	case plan.Recheck:
		return e.recheck(ctx, steps)
	case plan.Restart:
		return each(ctx, cluster.Parallelism, byNamespace(steps), e.restartAsPlanned)
	case plan.NotePods:
		return each(ctx, cluster.Parallelism, steps, e.notePods)
	case plan.Wait:
		return each(ctx, unlimited, groupBy(steps, func(step plan.Step) plan.Until { return step.Wait.Until }), e.wait)
	case plan.Watch:
		e.watchJobs(steps)
		return nil
	case plan.Verify:
		return each(ctx, unlimited, steps, e.verify)
	case plan.DryRun:
		return all(steps, func(step plan.Step) error { return e.dryRun(ctx, step) })
	case plan.Mark:
		return each(ctx, 1, steps, e.mark)
	case plan.React:
		return each(ctx, 1, steps, e.react)
	case plan.Postpone:
		return surprise("%s: %s", steps[0].Object, steps[0].Reason)
	default:
		return fmt.Errorf("the plan has the unknown action %q", action)
	}
}

// react acts on the contingencies whose condition can be told at this point of the plan.
func (e *Executor) react(ctx context.Context, step plan.Step) error {
	switch step.On {
	case plan.BackingOff:
		e.watchBackOffs()
		return nil
	case plan.PodsStall:
		e.watchStalls()
		return nil
	case plan.StillExempt:
		return e.LiftAll(ctx)
	case plan.CameBack:
		return e.deleteRemnants(ctx)
	case plan.MissedMutation:
		return e.mutateAgain(ctx)
	case plan.OldWebhookDenies:
		return e.writeDeferred(ctx)
	default:
		return fmt.Errorf("the plan has the unknown condition %q", step.On)
	}
}

func (e *Executor) mark(ctx context.Context, step plan.Step) error {
	switch step.Milestone {
	case plan.PreviousValues:
		return e.sender.journal(ctx, object.Ref{})
	case plan.TornDown:
		return e.Recorder.EndTeardown(ctx)
	case plan.WebhooksProven:
		e.Recorder.ClearUnproven()
		return e.Recorder.Settle(ctx)
	case plan.Current:
		e.Recorder.Promote()
	default:
		return fmt.Errorf("the plan has the unknown milestone %q", step.Milestone)
	}
	return nil
}

// done notes in the record and in the output that steps were carried out.
func (e *Executor) done(steps ...plan.Step) {
	for _, step := range steps {
		if step.Confirms != nil {
			e.Recorder.Confirm(*step.Confirms)
		}
		if step.Forgets {
			e.Recorder.Forget(step.Object)
		}
		if !step.Quiet || step.Write == nil {
			e.Progress.Did(step.Action, step.Object, step.Reason)
		}
	}
}

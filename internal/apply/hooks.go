package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
)

// Hooks are made, replaced and deleted within one run, so a plan cannot name their UIDs. It names their mark.

// HookError is the failure of a step on a hook.
type HookError struct {
	Phase string
	Err   error
}

func (h HookError) Error() string { return h.Phase + " hook: " + h.Err.Error() }

func (h HookError) Unwrap() error { return h.Err }

// hook carries out a step on a hook's object.
func (e *Executor) hook(ctx context.Context, step plan.Step) error {
	return e.hookRuns.once(step, func() error {
		if err := e.tryHook(ctx, step); err != nil {
			return HookError{Phase: step.Hook.Phase, Err: err}
		}
		return nil
	})
}

func (e *Executor) tryHook(ctx context.Context, step plan.Step) error {
	if step.Action == plan.Delete {
		return e.deleteHook(ctx, step)
	}
	if err := e.writeHook(ctx, step); err != nil {
		return withCure(err, step)
	}
	if e.done(step); step.Action != plan.Run {
		return nil
	}
	err := e.followJob(ctx, step)
	if err != nil && !errors.Is(err, errJobFailed) {
		return err
	}
	e.Recorder.EndHook(record.HookOutcome{Phase: step.Hook.Phase, Object: step.Object, Succeeded: err == nil})
	if err != nil {
		return errors.Join(err, e.deleteAfterFailure(ctx, step))
	}
	return e.Recorder.Save(ctx)
}

func isMarked(live *object.Object, step plan.Step) bool {
	return live != nil && live.GetAnnotations()[plan.HookMark] == step.Hook.Mark
}

// writeHook leaves alone what a killed pass of the same run has started.
func (e *Executor) writeHook(ctx context.Context, step plan.Step) error {
	live, err := e.Client.Get(ctx, step.Resource, step.Object)
	if err != nil {
		return err
	}
	if live != nil {
		status, going := health.OfRun(live), live.GetDeletionTimestamp() != nil
		spent := step.Action == plan.Run && (status.Failed || (step.Hook.Again && status.Ready()))
		if isMarked(live, step) && !spent && !going {
			return nil
		}
		if step.Hook.Replaces || going {
			if err := e.deleteAndAwait(ctx, step, live); err != nil {
				return err
			}
		}
	}
	return e.create(ctx, step)
}

func (e *Executor) deleteAndAwait(ctx context.Context, step plan.Step, live *object.Object) error {
	if err := e.unforeseen(step, live, true); err != nil {
		return err
	}
	step.Deletion = backgroundDeletion(live)
	if err := e.deleteObject(ctx, step); err != nil {
		return fmt.Errorf("deleting %s: %w", step.Object, err)
	}
	return e.awaitGone(ctx, []plan.Step{step})
}

func (e *Executor) deleteHook(ctx context.Context, step plan.Step) error {
	live, err := e.Client.Get(ctx, step.Resource, step.Object)
	if err != nil || !isMarked(live, step) {
		return err
	}
	if err = e.deleteAndAwait(ctx, step, live); err == nil {
		e.done(step)
	}
	return err
}

// deleteAfterFailure acts on the contingencies for a phase in which a hook has failed.
func (e *Executor) deleteAfterFailure(ctx context.Context, failed plan.Step) error {
	steps := slices.DeleteFunc(e.plan.When(plan.HookFails), func(step plan.Step) bool {
		itself := step.Object == failed.Object
		return step.Hook.Phase != failed.Hook.Phase || (itself && !step.Hook.IfItFailed) || (!itself && !step.Hook.IfAnotherFailed)
	})
	return all(steps, func(step plan.Step) error { return e.deleteHook(ctx, step) })
}

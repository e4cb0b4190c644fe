package apply

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/plan"
)

// patch sends a step's merge patch, if it has one. An object that is gone needs none.
func (e *Executor) patch(ctx context.Context, step plan.Step) error {
	if step.Revert != nil {
		return e.wake(ctx, step)
	}
	if step.Patch != nil && step.Resource.Served() {
		manager := cmp.Or(step.Manager, e.plan.Manager)
		var r request
		if step.Request != nil {
			r.content = &step
		}
		err := e.sender.send(ctx, r, func() error {
			return ignoreNotFound(e.Client.Patch(ctx, step.Resource, step.Object, step.Patch, manager))
		})
		if err != nil {
			return fmt.Errorf("%s: %w", step.Object, err)
		}
	}
	e.done(step)
	return nil
}

// wake makes the controller of an object try again. Without the right to, that happens later by itself.
func (e *Executor) wake(ctx context.Context, step plan.Step) error {
	live, err := e.Client.Get(ctx, step.Resource, step.Object)
	if err == nil && live != nil {
		err = e.retry(ctx, step, live, true)
	}
	if cluster.LacksRight(err) {
		e.Progress.Notice("%s is left to try again by itself: %v", step.Object, err)
		return nil
	} else if err == nil {
		e.done(step)
	}
	return err
}

// touch sends a patch and takes it back, since any change to its object wakes those who watch it.
func (e *Executor) touch(ctx context.Context, step plan.Step) error {
	return ignoreNotFound(e.sender.send(ctx, request{urgent: true}, func() error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		// The end of the run should not fall between the two, so they get a little time beyond it.
		both, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(retryInterval, cancel) })()
		if err := e.Client.Patch(both, step.Resource, step.Object, step.Patch, e.plan.Manager); err != nil {
			return err
		}
		return e.Client.Patch(both, step.Resource, step.Object, step.Revert, e.plan.Manager)
	}))
}

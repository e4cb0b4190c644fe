package apply

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/staged-installer/installer/internal/plan"
)

// patch sends a step's merge patch, if it has one. An object that is gone needs none.
func (e *Executor) patch(ctx context.Context, step plan.Step) error {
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

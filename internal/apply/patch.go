package apply

import (
	"cmp"
	"context"
	"fmt"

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

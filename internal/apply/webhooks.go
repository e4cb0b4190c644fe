package apply

import (
	"context"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// writeWebhooks applies a configuration. It is composed from a fresh read, since the gates must stay as they are.
func (e *Executor) writeWebhooks(ctx context.Context, step plan.Step) error {
	_, mayPutBack := stepOn(e.plan.When(plan.NotProven), step.Object)
	return e.sendContent(ctx, step, func() error {
		live, err := e.takeOver(ctx, step)
		if err != nil {
			return err
		}
		if live != nil && mayPutBack && step.Action != plan.Register {
			if err := e.Recorder.AddUnproven(ctx, live); err != nil {
				return cluster.NoRetry(err)
			}
		}
		if live != nil && step.Action != plan.Register && len(step.Write.Readdressed) > 0 {
			if live, err = e.readdress(ctx, step); err != nil {
				return err
			}
		}
		send := step.Write.Configuration().Compose(live, e.plan.Manager, step.Action == plan.Register)
		if live != nil {
			send.SetResourceVersion(live.GetResourceVersion())
		}
		reply, err := e.Client.Apply(ctx, step.Resource, send, e.plan.Manager)
		if err == nil && step.Action != plan.Register {
			e.noteStored(send, reply)
		}
		return err
	})
}

// readdress returns the configuration as it is afterwards.
func (e *Executor) readdress(ctx context.Context, step plan.Step) (*object.Object, error) {
	if err := e.Keeper.Readdress(ctx, e.plan.Manager, step.Write.Readdressed...); err != nil {
		return nil, cluster.NoRetry(err)
	}
	return e.takeOver(ctx, step)
}

package apply

import (
	"cmp"
	"context"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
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
		if live != nil && step.Action != plan.Register && len(step.Write.Readdressed)+len(step.Write.HandMade) > 0 {
			if live, err = e.undoHandEdits(ctx, step); err != nil {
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

// undoHandEdits takes back those that an apply would leave, and returns the configuration as it is afterwards.
func (e *Executor) undoHandEdits(ctx context.Context, step plan.Step) (*object.Object, error) {
	err := e.Keeper.Readdress(ctx, e.plan.Manager, step.Write.Readdressed...)
	for _, condition := range step.Write.HandMade {
		err = cmp.Or(err, e.Keeper.DropCondition(ctx, webhook.ID{Configuration: step.Object, Name: condition.Webhook}, condition.Name))
	}
	if err != nil {
		return nil, cluster.NoRetry(err)
	}
	return e.takeOver(ctx, step)
}

package apply

import (
	"context"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/webhook"
)

// recheckPassed sends what others may have written under an exemption through the webhooks. A denial only brings a warning:
// to take such an object back would bring back the outage.
func (e *Executor) recheckPassed(ctx context.Context, steps []plan.Step) error {
	ctx = probe.Quietly(ctx) // Nobody has asked for the old kinds that the server would warn of.
	hooks, err := e.liveWebhooks(ctx)
	if err != nil {
		return err
	}
	return all(steps, func(step plan.Step) error {
		refs, err := e.passedObjects(ctx, step)
		for _, ref := range refs {
			step.Object = ref
			err = e.resend(ctx, step, hooks)
			if webhook.DeniedBy(err) != "" {
				e.Progress.Warn(check.PassedAndDenied(ref, err))
			}
		}
		if cluster.LacksRight(err) {
			e.Progress.Warn(check.PassedUnchecked(step.Object, err))
		}
		// Any other refusal is of the dry-run alone, since the real write has passed.
		return context.Cause(ctx)
	})
}

func (e *Executor) passedObjects(ctx context.Context, step plan.Step) (refs []object.Ref, err error) {
	for _, name := range step.Passed.Names {
		refs = append(refs, object.NewRef(step.Object.GroupKind(), step.Object.Namespace, name))
	}
	if len(refs) > 0 || !step.Resource.Served() {
		return refs, nil
	}
	listed, err := e.Client.ListMetadata(ctx, step.Resource, step.Object.Namespace, cluster.Selector(step.Passed.Labels))
	for _, o := range listed {
		if o.GetDeletionTimestamp() == nil {
			refs = append(refs, object.RefOf(o))
		}
	}
	return refs, err
}

package apply

import (
	"context"
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/probe"
	"github.com/staged-installer/installer/internal/webhook"
)

// recheck sends the writes that passed under an exemption through the webhooks, which answer by now.
func (e *Executor) recheck(ctx context.Context, steps []plan.Step) error {
	if steps[0].Passed != nil {
		return e.recheckPassed(ctx, steps)
	}
	steps = slices.DeleteFunc(steps, func(step plan.Step) bool {
		_, unchecked := e.Recorder.Unchecked(step.Object)
		return !unchecked && !step.Always
	})
	if len(steps) == 0 {
		return nil
	}
	hooks, err := e.liveWebhooks(ctx)
	if err != nil {
		return err
	}
	// One denial must not stop the others, since whatever is still unchecked at the end is put back.
	err = all(steps, func(step plan.Step) error {
		switch err := e.resend(ctx, step, hooks); {
		case webhook.DeniedBy(err) != "":
			return fmt.Errorf("%s was written while its webhook was down, and is refused now: %w", step.Object, err)
		case err != nil:
			return fmt.Errorf("checking %s again: %w", step.Object, err)
		}
		e.Progress.Did(plan.Recheck, step.Object, "the webhook accepts it")
		e.Recorder.RemoveUnchecked(step.Object)
		e.rechecked.add(step.Object)
		return nil
	})
	if err != nil {
		return err
	}
	// Were this only in memory, a later run could put back what the webhook has accepted.
	return e.Recorder.Save(ctx)
}

func (e *Executor) resend(ctx context.Context, step plan.Step, hooks []webhook.Webhook) error {
	if !step.Resource.Served() {
		return nil
	}
	live, err := e.Client.Get(ctx, step.Resource, step.Object)
	if err != nil || live == nil {
		return err
	}
	for _, request := range probesOf(live, step.Resource, e.plan.Scope.Admission, hooks) {
		err := e.Client.Retry(ctx, func() error {
			err := request.Send(ctx, e.Client, object.ProbeManager)
			if webhook.Unanswered(err) != "" {
				return cluster.TryAgain(err)
			}
			return err
		})
		// A second object like the live one can only be refused the port or the quota that the live one holds.
		twin := request.Operation == webhook.Create && cluster.IsAllocated(err) && webhook.DeniedBy(err) == ""
		if ignoreNotFound(err) != nil && !twin {
			return err
		}
	}
	return nil
}

// sendMissedWrites comes before webhooks are armed. So a denial leaves them dormant, and the object can still be corrected.
func (e *Executor) sendMissedWrites(ctx context.Context, hooks []webhook.Webhook) error {
	guarded := slices.DeleteFunc(slices.Clone(e.plan.BeforeArming), func(step plan.Step) bool {
		create, update := *step.Request, *step.Request
		create.Operation, update.Operation = webhook.Create, webhook.Update
		return e.deferrals.has(step.Object) ||
			!slices.ContainsFunc(hooks, func(hook webhook.Webhook) bool { return hook.Guards(create) || hook.Guards(update) })
	})
	return all(guarded, func(step plan.Step) error {
		err := e.resend(ctx, step, hooks)
		switch {
		case slices.ContainsFunc(hooks, func(hook webhook.Webhook) bool { return hook.Name == webhook.DeniedBy(err) }):
			return fmt.Errorf("%s was written while its webhook was dormant, and is refused now; correct it in the release: %w", step.Object, err)
		case err != nil && ctx.Err() != nil:
			return fmt.Errorf("checking %s again: %w", step.Object, err)
		}
		return nil // Any other refusal is of this dry-run alone, since the real write has passed.
	})
}

// probesOf returns an update of the object, and a create too if some webhook sees only creates.
func probesOf(
	live *object.Object, resource object.Resource, admission webhook.Admission, hooks []webhook.Webhook,
) []probe.Probe {
	probes := []probe.Probe{{Operation: webhook.Update, Resource: resource, Object: live}}
	if slices.ContainsFunc(hooks, func(hook webhook.Webhook) bool {
		return hook.Guards(admission.Request(webhook.Create, live)) && !hook.Guards(admission.Request(webhook.Update, live))
	}) {
		fresh := live.DeepCopy()
		object.StripServerFields(fresh)
		probes = append(probes, probe.Probe{Operation: webhook.Create, Resource: resource, Object: fresh})
	}
	return probes
}

// mutateAgain acts on the contingencies for writes that a mutating webhook has missed.
func (e *Executor) mutateAgain(ctx context.Context) error {
	missed := slices.DeleteFunc(e.plan.When(plan.MissedMutation), func(step plan.Step) bool {
		return !e.rechecked.has(step.Object)
	})
	return each(ctx, cluster.Parallelism, missed, func(ctx context.Context, step plan.Step) error {
		if err := e.patch(ctx, step); err != nil || step.Write == nil {
			return err
		}
		mutated, err := e.Client.Get(ctx, step.Resource, step.Object)
		if mutated != nil {
			e.noteStored(step.Write.Object, mutated)
		}
		return err
	})
}

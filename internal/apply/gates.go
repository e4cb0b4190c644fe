package apply

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// propagation is how long the API server may take to act on a changed configuration. It gives no sign when it has.
const propagation = 100 * time.Millisecond

// byConfiguration groups steps on webhooks, since each group is one write.
func byConfiguration(steps []plan.Step) [][]plan.Step {
	return groupBy(steps, func(step plan.Step) object.Ref { return step.Gate.Webhook.Configuration })
}

func webhooksOf(steps []plan.Step) (hooks []webhook.Webhook) {
	for _, step := range steps {
		hooks = append(hooks, step.Gate.Webhook)
	}
	return hooks
}

// adoptIfExempt takes on an exemption that a killed run left.
func (e *Executor) adoptIfExempt(step plan.Step) {
	if step.Gate.Webhook.State() == webhook.Exempt {
		e.Keeper.Adopt(step.Gate.Webhook)
	}
}

func (e *Executor) remove(ctx context.Context, steps []plan.Step) error {
	err := e.Keeper.Remove(ctx, webhooksOf(steps)...)
	if err == nil {
		e.done(steps...)
	}
	return err
}

// trust returns once the API server accepts certificates of the new CA.
func (e *Executor) trust(ctx context.Context, steps []plan.Step) error {
	for _, steps := range byConfiguration(steps) {
		if err := e.Keeper.Trust(ctx, cmp.Or(steps[0].Manager, e.plan.Manager), webhooksOf(steps)...); err != nil {
			return err
		}
		e.done(steps...)
	}
	time.Sleep(propagation)
	return nil
}

func (e *Executor) lift(ctx context.Context, steps []plan.Step) error {
	var lifted []webhook.ID
	defer func() { e.reportLifted(lifted) }()
	for _, steps := range byConfiguration(steps) {
		done, err := e.Keeper.Lift(ctx, webhooksOf(steps)...)
		if lifted = append(lifted, done...); err != nil {
			return err
		}
	}
	return nil
}

// LiftAll removes every exemption that the pass has made or adopted. Every way out of a pass must call it.
func (e *Executor) LiftAll(ctx context.Context) error {
	lifted, err := e.Keeper.LiftAll(ctx)
	e.reportLifted(lifted)
	return err
}

// reportLifted returns once the API server calls the webhooks for the installer again.
func (e *Executor) reportLifted(lifted []webhook.ID) {
	for _, id := range lifted {
		e.Progress.Did(plan.Lift, id.Configuration, id.Name+" is called for everyone again")
	}
	if len(lifted) > 0 {
		time.Sleep(propagation)
	}
}

// ReportGates puts into the summary which webhooks a failed run leaves dormant or exempt.
func (e *Executor) ReportGates(ctx context.Context) {
	hooks, _ := e.liveWebhooks(ctx)
	for _, hook := range hooks {
		if hook.State() != webhook.Armed {
			e.Progress.SetWebhook(hook.Status(webhook.Answer{}))
		} else if _, planned := stepFor(e.plan.Steps(plan.Arm), hook.ID); planned && !e.armed.has(hook.ID) && !hook.Disabled() {
			e.Progress.Warn(check.StrippedGate(hook))
		}
	}
}

// liveWebhooks reads the release's webhooks anew, since its pods may have made or changed some.
func (e *Executor) liveWebhooks(ctx context.Context) ([]webhook.Webhook, error) {
	configurations, err := e.Client.WebhookConfigurations(ctx)
	return slices.DeleteFunc(webhook.Webhooks(configurations...), func(hook webhook.Webhook) bool {
		return !e.plan.Ownership.Owns(hook)
	}), err
}

// stepFor returns the step on one webhook.
func stepFor(steps []plan.Step, id webhook.ID) (plan.Step, bool) {
	for _, step := range steps {
		if step.Gate != nil && step.Gate.Webhook.ID == id {
			return step, true
		}
	}
	return plan.Step{}, false
}

package steps

import (
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/safety"
)

// twinSteps returns the twins that the run is known to need, and those that it needs only if something changes.
func twinSteps(o *order.Order) (needed, possible []plan.Step) {
	for _, hook := range o.Webhooks.Remaining {
		if !o.Webhooks.Owns(hook) || (hook.FailsClosed() && o.FinalWebhook(hook).FailsClosed()) {
			continue
		}
		step := stepOn(o, plan.Twin, hook.TwinID().Configuration, "to prove "+hook.Name+", which fails open; it is deleted after the probe")
		step.Gate = &plan.Gate{Webhook: hook}
		unproven := o.Snapshot.Answers[hook.ID].NeedsTwin && !o.History.Guessed
		if !hook.InService() || unproven || o.Rollouts.IsChanging(hook) {
			needed = append(needed, step)
		} else {
			possible = append(possible, step)
		}
	}
	return needed, possible
}

func leftTwinSteps(o *order.Order) (steps []plan.Step) {
	for _, twin := range o.LeftTwins() {
		steps = append(steps, deleteStep(o, twin, safety.Tidy, "an unfinished run left this twin"))
	}
	return steps
}

package steps

import (
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/webhook"
)

// proofSteps probes every webhook of the release, and arms those that are dormant.
// Silent are the restarts that the run may make for a webhook that stays silent.
func proofSteps(o *order.Order, silent []plan.Step) (steps []plan.Step) {
	for _, hook := range o.Webhooks.Remaining {
		step := gateStep(o, plan.Probe, hook, "")
		if t := o.Target(hook.Configuration); t != nil && t.Writes() && len(t.Rules.Ignored) == 0 {
			step.Gate.Asked = new(o.FinalWebhook(hook))
		}
		step.Gate.Unconfirmed = o.History.Unsettled && hook.State() == webhook.Armed && hook.InService()
		mayRestart := slices.ContainsFunc(silent, func(restart plan.Step) bool { return slices.Contains(o.WorkloadsOf(hook), restart.Object) })
		switch {
		case !hook.InService() && hook.State() != webhook.Exempt && o.Webhooks.MayArm(hook):
			step.Action, step.Reason = plan.Arm, "once "+hook.Name+" has answered a probe"
		case mayRestart && o.Snapshot.Outage(hook) != "":
			step.Reason = "until " + hook.Name + " answers"
		default:
			step.Quiet = true
		}
		steps = append(steps, step)
	}
	for _, hook := range o.Webhooks.WithoutServer {
		if !hook.InService() && !o.FinalWebhook(hook).FailsClosed() && o.Webhooks.Owns(hook) {
			steps = append(steps, gateStep(o, plan.Arm, hook, hook.Name+" fails open, so it need not wait for its Service"))
		}
	}
	return append(steps, plan.Step{Action: plan.Probe, Quiet: true, Reason: "any other webhook that the release's pods register"})
}

// recheckSteps sends through the webhooks whatever may have bypassed them.
func recheckSteps(o *order.Order, putBacks []plan.Step) (steps []plan.Step) {
	for _, putBack := range putBacks {
		step := stepOn(o, plan.Recheck, putBack.Object, "an earlier run wrote it under an exemption")
		if !slices.Contains(o.History.Unchecked, putBack.Object) {
			step.Quiet, step.Reason = true, "if it was written under an exemption"
		}
		steps = append(steps, step)
	}
	for _, t := range o.Targets {
		if t.Early && t.Writes() {
			steps = slices.DeleteFunc(steps, func(step plan.Step) bool { return step.Object == t.Ref })
			step := stepFor(t, plan.Recheck, "it is written before its webhooks have answered")
			step.Always = true
			steps = append(steps, step)
		}
	}
	return steps
}

// missedWrites returns those that precede the webhooks stage, in this run or in one that did not succeed.
func missedWrites(o *order.Order) (steps []plan.Step) {
	for _, t := range o.Targets {
		written := (t.Writes() && t.Stage.Before(plan.Webhooks)) || (o.History.Unsettled && t.Live != nil && t.Action == "")
		if written && t.Sharing == decide.Own && !t.Ref.IsWebhookConfiguration() {
			step := quiet(stepFor(t, plan.Recheck, "it was written while its webhook was dormant"))
			step.Request = new(o.RequestOf(t.Target))
			steps = append(steps, step)
		}
	}
	return steps
}

// callerWaits covers APIServices and conversion webhooks, which have no gate.
func callerWaits(o *order.Order) (ready, connects []plan.Step) {
	probed := map[webhook.Address]bool{}
	for _, hook := range o.Webhooks.Remaining {
		hook = o.FinalWebhook(hook)
		service, _ := hook.Service()
		probed[webhook.Address{Service: service, Port: hook.Port()}] = true
	}
	for _, t := range o.Targets {
		service, port, calls := webhook.CalledService(t.Final)
		written := t.Writes() && t.Stage.Before(plan.Resources)
		if !calls || (t.Live == nil && !written) {
			continue
		}
		// CRDs are large, so one that is in order and is not written is not read again.
		if !t.Ref.Is(object.CRD) || written || !health.Of(t.Live).Ready() || health.LacksConversionCA(t.Live) {
			ready = append(ready, quiet(waitFor(o, t, plan.IsReady, "")))
		}
		if to := (webhook.Address{Service: service, Port: port}); t.Ref.Is(object.CRD) && !probed[to] {
			probed[to] = true
			step := quiet(waitFor(o, t, plan.Connects, ""))
			step.Wait.Service, step.Wait.Port = service, port
			connects = append(connects, step)
		}
	}
	return ready, connects
}

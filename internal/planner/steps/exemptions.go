package steps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/webhook"
)

// exemptSteps exempts the installer from each webhook that cannot answer and is in the way of its own server.
func exemptSteps(o *order.Order) (steps []plan.Step) {
	for _, hook := range o.Webhooks.Remaining {
		why := ""
		if outage := o.Snapshot.Outage(hook); outage != "" {
			why = "cannot answer (" + outage + ")"
		} else if o.LosesServer(hook) {
			why = "is being replaced"
		}
		if why == "" || !hook.Blocks() || !o.Webhooks.Owns(hook) {
			continue
		}
		exemption, guarded := inTheWay(o, hook)
		if len(guarded) == 0 {
			continue
		}
		reason := plan.Naming(fmt.Sprintf("%s %s and guards", hook.Name, why), guarded)
		if starts := startsAmong(o.Blocked(hook)); len(starts) > 0 {
			reason += "; widened to what starts " + strings.Join(starts, ", ")
		}
		steps = append(steps, exemptStep(o, hook, exemption, reason))
	}
	return steps
}

// inTheWay lists what a silent webhook would stop, and how far its exemption must reach.
func inTheWay(o *order.Order, hook webhook.Webhook) (exemption webhook.Exemption, guarded []string) {
	for _, t := range o.Targets {
		if (t.Writes() || o.Rollouts.Workloads[t.Ref].ScaleTo > 0) && t.Stage.Before(plan.Webhooks) && o.Guards(hook, t.Target) {
			guarded = append(guarded, t.Ref.String())
		}
	}
	for _, live := range earlyDeletes(o) {
		if hook.Guards(o.Admission.Request(webhook.Delete, live)) {
			exemption.Deletes, guarded = true, append(guarded, object.RefOf(live).String())
		}
	}
	for _, h := range o.DueHooks() {
		if h.Stage != plan.PostInstall && hook.Guards(o.Admission.Request(webhook.Create, h.Object)) {
			guarded = append(guarded, h.Ref.String())
		}
	}
	blocked := o.Blocked(hook)
	exemption.Passes = passesOf(blocked)
	for _, need := range blocked {
		if need.MayBeMade() && !slices.Contains(guarded, need.Object.String()) {
			guarded = append(guarded, need.Object.String())
		}
	}
	for _, live := range o.Terminating() {
		if object.KindOf(live) == object.Namespace && hook.GuardsDeletes() {
			exemption.Emptying = append(exemption.Emptying, live.GetName())
			guarded = append(guarded, "the deletes that empty "+object.RefOf(live).String())
		}
	}
	if o.RestartIfCrashing && o.Admission.GuardsLeasesOrSecrets(hook, o.StateNamespace) {
		guarded = append(guarded, "the installer's lock and record")
	}
	return exemption, guarded
}

func passesOf(needs []outage.Need) (passes []webhook.Pass) {
	for _, need := range needs {
		passes = append(passes, need.Pass)
	}
	return passes
}

// startsAmong names the workloads that may be waiting for one of the needs.
func startsAmong(needs []outage.Need) (workloads []string) {
	for _, need := range needs {
		if need.MayBeMade() {
			workloads = append(workloads, need.For.String())
		}
	}
	return object.Unique(workloads)
}

func earlyDeletes(o *order.Order) (deleted []*object.Object) {
	for _, dropped := range o.Dropped {
		if dropped.Stage == plan.Teardown {
			deleted = append(deleted, dropped.Live)
		}
	}
	for _, t := range o.Targets {
		if t.TornDown || t.Action == plan.Recreate {
			deleted = append(deleted, t.Live)
		}
	}
	return deleted
}

// preDeleteExemptions lets delete hooks start although a webhook of the release is down.
func preDeleteExemptions(o *order.Order) (steps []plan.Step) {
	for _, hook := range o.Webhooks.Own {
		blocked := o.BlockedHooks(hook)
		if starts := startsAmong(blocked); len(starts) > 0 && o.Snapshot.Blocks(hook) {
			reason := hook.Name + " cannot answer, and guards the start of " + starts[0]
			steps = append(steps, exemptStep(o, hook, webhook.Exemption{Passes: passesOf(blocked)}, reason))
		}
	}
	return steps
}

func liftSteps(o *order.Order, exemptions []plan.Step) (steps []plan.Step) {
	for _, hook := range o.Webhooks.Own {
		exempted := slices.ContainsFunc(exemptions, func(step plan.Step) bool { return step.Gate.Webhook.ID == hook.ID })
		if (exempted || hook.State() == webhook.Exempt) && !slices.ContainsFunc(o.Webhooks.Dropped, hook.Is) {
			steps = append(steps, gateStep(o, plan.Lift, hook, "once "+hook.Name+" has answered and accepted what it missed"))
		}
	}
	return steps
}

package steps

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/webhook"
)

func when(condition plan.Condition, steps ...plan.Step) []plan.Contingency {
	contingencies := make([]plan.Contingency, len(steps))
	for i, step := range steps {
		contingencies[i] = plan.Contingency{When: condition, Step: step}
	}
	return contingencies
}

// lockContingencies are those of every plan that stores something, since a webhook may guard the record too.
func lockContingencies(o *order.Order) []plan.Contingency {
	var all []plan.Contingency
	if _, exists := o.Snapshot.Namespaces[o.StateNamespace]; !exists {
		namespace := object.NewRef(object.Namespace, "", o.StateNamespace)
		all = when(plan.NoStateNamespace, stepOn(o, plan.Create, namespace, "it holds the lock and the record"))
	}
	for _, hook := range o.Webhooks.Own {
		if hook.FailsClosed() {
			exemption := webhook.Exemption{Passes: passesOf(o.Blocked(hook))}
			all = append(all, when(plan.CallFails, exemptStep(o, hook, exemption, ""))...)
		}
		if hook.FailsClosed() || hook.State() == webhook.Exempt {
			all = append(all, when(plan.StillExempt, gateStep(o, plan.Lift, hook, ""))...)
		}
	}
	// Before the clean-up, such a webhook leads to a new plan.
	for _, service := range o.Webhooks.Services {
		step := stepOn(o, plan.Exempt, service, "")
		step.Gate = &plan.Gate{Exemption: webhook.Exemption{Managers: managers(o)}}
		all = append(all, when(plan.CleanUpFails, step)...)
	}
	return all
}

// rolloutContingencies are those of an apply or a repair.
func rolloutContingencies(o *order.Order) []plan.Contingency {
	putBacks := putBackSteps(o)
	_, twins := twinSteps(o)
	return slices.Concat(
		lockContingencies(o),
		when(plan.OldWebhookDenies, deferSteps(o)...),
		backOffContingencies(o),
		when(plan.StaysSilent, silentRestarts(o)...),
		when(plan.NotLoaded, reloadSteps(o)...),
		when(plan.ProofIsStale, twins...),
		when(plan.MissedMutation, mutationSteps(o, putBacks)...),
		when(plan.NotAccepted, putBacks...),
		when(plan.NotProven, unprovenSteps(o)...),
		when(plan.CrashedOnValues, crashRestarts(o, putBacks)...),
		when(plan.HookFails, failedHookDeletes(o)...),
		when(plan.PodsStall, earlyPostHooks(o)...),
		when(plan.CameBack, remnantSteps(o)...),
		when(plan.RepairOwnsFields, handBackSteps(o)...),
	)
}

func deferSteps(o *order.Order) (steps []plan.Step) {
	for _, hook := range o.Webhooks.Own {
		if o.Rollouts.IsChanging(hook) && hook.InService() {
			steps = append(steps, gateStep(o, plan.Defer, hook, ""))
		}
	}
	return steps
}

// touching makes a patch step set an annotation and remove it again.
func touching(step plan.Step) plan.Step {
	path := []string{"metadata", "annotations", object.RetryAnnotation}
	step.Patch, step.Revert = mergePatch("now", path...), mergePatch(nil, path...)
	return step
}

// reloadSteps has a step for each configuration whose webhooks the run proves.
func reloadSteps(o *order.Order) (steps []plan.Step) {
	configurations := map[object.Ref]bool{}
	for _, hook := range o.Webhooks.Remaining {
		if o.Webhooks.Owns(hook) {
			configurations[hook.Configuration] = true
		}
	}
	for _, ref := range object.SortedRefs(configurations) {
		steps = append(steps, touching(stepOn(o, plan.Patch, ref, "to make the API server load it again")))
	}
	return steps
}

package steps

import (
	"encoding/json"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/webhook"
)

// putBackSteps covers what earlier runs left unchecked, and every write that may get an exemption.
// It does not ask whether a webhook's rules match, since the API server has the last word on that.
func putBackSteps(o *order.Order) (steps []plan.Step) {
	exemptible := slices.ContainsFunc(o.Webhooks.Own, func(hook webhook.Webhook) bool {
		return hook.Blocks() || hook.State() == webhook.Exempt
	})
	const reason = "no webhook accepted the new value"
	planned := map[object.Ref]bool{}
	for _, t := range o.Targets {
		early := o.Rollouts.Workloads[t.Ref].ScaleTo > 0 || t.Migrates || (t.Action.Writes() && t.Stage.Before(plan.Resources))
		if exemptible && early && !t.Ref.IsWebhookConfiguration() {
			step := stepFor(t, plan.PutBack, reason)
			step.Request, step.Undo = new(o.RequestOf(t.Target)), undoOf(o, t.Ref)
			// It is journaled and checked again like any other, but there is nothing to write.
			step.Quiet = step.Undo.Stays && t.Live == nil && !slices.Contains(o.History.Unchecked, t.Ref)
			steps, planned[t.Ref] = append(steps, step), true
		}
	}
	for _, ref := range o.History.Unchecked {
		if !planned[ref] {
			step := stepOn(o, plan.PutBack, ref, reason)
			step.Undo = undoOf(o, ref)
			steps = append(steps, step)
		}
	}
	return steps
}

func undoOf(o *order.Order, ref object.Ref) *plan.Undo {
	undo := &plan.Undo{Live: o.Snapshot.Live[ref], Stays: !o.Safety.MayDelete(o.Undoing(ref)).Yes()}
	// The last revision has a value that once passed the webhook.
	if accepted := o.History.Previous[ref]; o.WasMissing(ref) && !undo.Stays && accepted != nil && o.History.Installed != "" {
		if t := o.Target(ref); t != nil && object.Digest(t.Object) == object.Digest(accepted) {
			undo.Stays = true
		} else {
			undo.Accepted = accepted
		}
	}
	return undo
}

// mutationSteps gives mutating webhooks the real write that they missed, since a re-check is only a dry-run.
func mutationSteps(o *order.Order, putBacks []plan.Step) (steps []plan.Step) {
	mutating := slices.DeleteFunc(slices.Clone(o.Webhooks.Remaining), func(hook webhook.Webhook) bool {
		return !hook.Mutating() || !hook.InService()
	})
	for _, putBack := range putBacks {
		t := o.Target(putBack.Object)
		if t != nil && slices.ContainsFunc(mutating, func(hook webhook.Webhook) bool {
			return hook.Guards(o.Admission.Request(webhook.Update, t.Object))
		}) {
			step := stepFor(t, plan.Patch, "for the mutating webhook that it missed")
			step.Patch = json.RawMessage("{}")
			if t.Writes() {
				step.Write = &plan.Write{Object: t.Write.Send, Origin: t.Origin}
			}
			steps = append(steps, step)
		}
	}
	return steps
}

func unprovenSteps(o *order.Order) (steps []plan.Step) {
	changed := map[object.Ref]bool{}
	for _, ref := range o.History.Unproven {
		changed[ref] = true
	}
	for _, t := range o.Targets {
		if t.Ref.IsWebhookConfiguration() && t.Action.Writes() && splitWebhookWrite(t).inService {
			changed[t.Ref] = true
		}
	}
	for _, ref := range object.SortedRefs(changed) {
		steps = append(steps, stepOn(o, plan.PutBack, ref, "its changed webhooks were not seen to answer"))
	}
	return steps
}

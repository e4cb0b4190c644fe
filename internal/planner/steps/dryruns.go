package steps

import (
	"slices"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/webhook"
)

// DryRunOf returns the dry-run of a target's write. It is false if that would say nothing before the run has got there.
func DryRunOf(o *order.Order, t *order.Target) (plan.Step, bool) {
	if !t.Writes() || o.GetsNewCRD(t) || t.Follows {
		return plan.Step{}, false
	}
	// Where the real write takes several requests, only the end result can be tried.
	// A role is tried by its name, since the right to escalate may be granted by name.
	plainUpdate := t.Action == plan.Update && t.Write.Before == nil && !t.Ref.IsWebhookConfiguration()
	write := &plan.DryRunWrite{Object: t.Write.Send, Origin: t.Origin, AsNew: !plainUpdate && !t.Ref.Is(object.Role, object.ClusterRole)}
	if _, exists := o.Snapshot.Namespaces[t.Ref.Namespace]; write.AsNew && !exists && t.Ref.Namespace != "" {
		write = write.InDefaultNamespace()
	}
	// Policies and webhooks select by a namespace's labels.
	namespace := o.Target(object.NewRef(object.Namespace, "", t.Ref.Namespace))
	write.Relabelled, write.PolicyChanges = namespace != nil && namespace.Changes("metadata.labels"), o.ChangesPolicies
	write.Blocked = slices.ContainsFunc(o.Webhooks.Own, func(hook webhook.Webhook) bool {
		return o.Snapshot.Outage(hook) != "" && hook.State() != webhook.Dormant && hook.Guards(o.Admission.Request(webhook.Create, t.Object))
	})
	step := stepFor(t, plan.DryRun, "")
	step.DryRun = write
	return step, true
}

// dryRunSteps has those that a silent webhook has kept from preflight, for a plan that deletes before all writes have succeeded.
func dryRunSteps(o *order.Order) (steps []plan.Step) {
	if !deletesEarly(o) {
		return nil
	}
	for _, t := range o.Targets {
		if step, possible := DryRunOf(o, t); possible && !o.Snapshot.Validated[t.Ref] {
			steps = append(steps, quiet(step))
		}
	}
	return steps
}

func deletesEarly(o *order.Order) bool {
	return len(removeSteps(o)) > 0 ||
		slices.ContainsFunc(o.Dropped, func(dropped order.Dropped) bool { return dropped.Stage != plan.Prune }) ||
		slices.ContainsFunc(o.Targets, func(t *order.Target) bool {
			return t.TornDown || (t.Action == plan.Recreate && !t.Ref.Is(object.Job))
		})
}

// lacksDryRun reports whether a new plan could do something about a refusal that this one cannot foresee.
func lacksDryRun(o *order.Order, t *order.Target) bool {
	if !o.DependsOnDryRun(t) {
		return false
	}
	if o.Snapshot.RefusalOf(t.Ref) != nil {
		return o.ChangesPolicies && !t.Follows
	}
	// A dry-run sees neither that an address is taken, nor that several creates together exceed a quota.
	return o.DryRunIsBlocked(t) || o.IsContested(t)
}

// uncheckedDrops describes the dropped fields of an update that no dry-run has accepted.
func uncheckedDrops(o *order.Order, t *order.Target) []string {
	if !o.DependsOnDryRun(t) || t.Ref.HasKeys() || (!o.DryRunIsBlocked(t) && o.Snapshot.RefusalOf(t.Ref) == nil) {
		return nil
	}
	return fields.Describe(t.Live, t.Write.DroppedFields())
}

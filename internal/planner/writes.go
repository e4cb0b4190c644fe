package planner

import (
	"cmp"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/planner/steps"
	"github.com/staged-installer/installer/internal/webhook"
)

// Write is one write of a plan, as it is validated before the first is made.
type Write struct {
	*order.Target
	// Content is what the server would get.
	Content *object.Object
	// DryRun is nil if the cluster cannot check the write before the run.
	DryRun *plan.Step
	// Result is what an earlier dry-run has shown of the same write, which then needs no other.
	Result facts.DryRunResult
	// RefusalHolds means that a refusal for want of a quota or a port is final, since the run frees none.
	RefusalHolds bool
	// Mutated means that a webhook may fill in what a schema finds lacking.
	Mutated bool
}

// Writes returns those of the run, its hooks and the postponed ones included.
func (a *Analysis) Writes() (writes []Write) {
	freesNothing := len(a.Dropped) == 0 && !a.ChangesPolicies &&
		!slices.ContainsFunc(a.Targets, func(t *order.Target) bool { return t.Live != nil && t.Writes() })
	for _, t := range slices.Concat(a.Targets, a.HookTargets()) {
		if (!t.Writes() && t.Action != plan.Postpone) || a.getsAnotherSchema(t) {
			continue
		}
		write := Write{Target: t, Content: cmp.Or(t.Write.Send, t.Object), Mutated: a.mayBeMutated(t)}
		if a.DependsOnDryRun(t) && t == a.Target(t.Ref) {
			write.Result = a.Snapshot.DryRuns[t.Ref]
			write.Result.Refusal = a.Snapshot.RefusalOf(t.Ref)
		}
		if step, possible := steps.DryRunOf(a.Order, t); possible && !t.Migrates {
			write.RefusalHolds = freesNothing && t.Live == nil && !step.DryRun.Moved
			if !step.DryRun.Blocked {
				write.DryRun = &step
			}
		}
		writes = append(writes, write)
	}
	return writes
}

func (a *Analysis) mayBeMutated(t *order.Target) bool {
	return slices.ContainsFunc(slices.Concat(a.Webhooks.Own, a.Snapshot.Webhooks), func(hook webhook.Webhook) bool {
		// A pod may yet write the rules of one that has none.
		return hook.Mutating() && (len(hook.Spec.Rules) == 0 || hook.Guards(a.Admission.Request(webhook.Create, t.Object)))
	})
}

// getsAnotherSchema reports whether a controller or a pre hook may change the target's kind before it is written.
// Then neither the server nor the present schema can check it.
func (a *Analysis) getsAnotherSchema(t *order.Target) bool {
	writesCRDs := func(h *decide.Hook) bool {
		return h.Starts() && h.Stage == plan.PreInstall && a.AccountMayWrite(h.Object, "customresourcedefinitions")
	}
	return a.SchemaMayChange(t) || (!t.Ref.IsBuiltIn() && !t.OwnKind && slices.ContainsFunc(a.Hooks, writesCRDs))
}

// MayAcceptLater reports whether one of the release's webhooks may take a write that it denies now: other pods will answer,
// or it may go by something that the run writes first.
func (a *Analysis) MayAcceptLater(name string, denied *order.Target) bool {
	named := slices.DeleteFunc(slices.Clone(a.Webhooks.Own), func(hook webhook.Webhook) bool { return hook.Name != name })
	if len(named) == 0 {
		return false
	}
	informs := func(t *order.Target) bool {
		return t.Writes() && t.Stage.Before(denied.Stage) && (t.Ref.HasKeys() || !t.Ref.IsBuiltIn() || t.Ref == named[0].Configuration)
	}
	return a.Teardown.Happens || slices.ContainsFunc(a.Targets, informs) || slices.ContainsFunc(named, func(hook webhook.Webhook) bool {
		return a.Rollouts.IsChanging(hook) || !slices.ContainsFunc(a.Webhooks.Remaining, hook.Is)
	})
}

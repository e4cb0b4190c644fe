// Package steps is the planner's last phase: it writes ordered decisions out as a plan's stages, steps and contingencies. It is pure.
package steps

import (
	"maps"
	"slices"
	"time"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/planner/order"
)

// Apply returns the plan of an install, an upgrade or a rollback.
func Apply(o *order.Order) *plan.Plan {
	p := rollOut(o)
	if forbidden := o.Snapshot.Forbidden; len(forbidden) > 0 {
		// Hooks are written whatever the cluster has.
		p.Stages = only(p.Stages, func(_ plan.StageName, step plan.Step) bool { return step.Hook != nil || !forbidden[step.Object] })
	}
	history := o.History
	p.Stores = p.Stores || history.Unsettled || len(o.Prune.Forgotten) > 0 || o.HasUnrecordedWebhooks() || len(o.GoneWebhooks()) > 0 ||
		history.Installed != o.Digest || history.InstalledRules != facts.RulesDigest(o.Release) ||
		slices.ContainsFunc(o.Targets, func(t *order.Target) bool { return t.AwaitJob || t.OnlyIgnoredChanged })
	return finished(o, p, applyRecord)
}

// Repair returns the plan of a repair.
func Repair(o *order.Order) *plan.Plan {
	p := rollOut(o)
	p.Stores = p.Stores || o.History.Killed || len(p.When(plan.RepairOwnsFields)) > 0
	if len(p.Steps(plan.Create, plan.Recreate, plan.Run, plan.Trust)) == 0 {
		p.AfterRestart = patience // Nothing but the restart could have helped.
	}
	if !p.Stores {
		p = lookingAgain(o, p)
	}
	return finished(o, p, repairRecord)
}

// finished adds the record to a plan that stores something, and cuts any other down to what must be read.
func finished(o *order.Order, p plan.Plan, recordOf func(*order.Order) *plan.Record) *plan.Plan {
	switch {
	case p.Stores && len(o.Terminating()) == 0:
		p.Record = recordOf(o)
	case p.Stores:
		// The run ends in preflight, with a new plan.
	case len(o.Problems()) > 0:
		p.Contingencies = nil
		p.Stages = only(p.Stages, func(_ plan.StageName, step plan.Step) bool {
			return slices.Contains([]plan.Action{plan.Wait, plan.Probe, plan.Discover, plan.Verify}, step.Action) ||
				(step.Action == plan.Postpone && step.Quiet && o.IsRepair)
		})
	default:
		// The probes that went into the snapshot have shown that all is well.
		p.Contingencies = nil
		p.Stages = only(p.Stages, func(stage plan.StageName, step plan.Step) bool {
			return stage == plan.Ready && step.Action == plan.Verify
		})
		return &p
	}
	// Probes are sent once the stages before webhooks have run.
	p.Scope = o.ScopeWith(o.Admission, func(known *facts.Target) *object.Object {
		if t := o.Target(known.Ref); t.Writes() && t.Stage.Before(plan.Webhooks) {
			return t.Write.Send
		}
		return known.Live
	})
	return &p
}

func newPlan(o *order.Order, contingencies []plan.Contingency) plan.Plan {
	return plan.Plan{
		Release: o.Release.Name, Manager: o.Manager, Contingencies: contingencies, Grace: graceOf(o),
		Servers: o.Rollouts.Servers, Ownership: o.Webhooks.Ownership, WithoutServer: o.Webhooks.WithoutServer,
		Scope: plan.Scope{Admission: o.Admission},
	}
}

// graceOf returns the longest time that a pod which must go may take.
func graceOf(o *order.Order) (grace time.Duration) {
	stopping := slices.Collect(maps.Values(o.Teardown.Workloads))
	for _, server := range o.Rollouts.Servers {
		for _, ref := range server.Retired {
			stopping = append(stopping, o.Snapshot.Live[ref])
		}
	}
	for ref, rollout := range o.Rollouts.Workloads {
		if rollout.Rolls || rollout.Certificate != "" {
			stopping = append(stopping, o.Snapshot.Live[ref])
		}
	}
	for _, restart := range staleRestarts(o) {
		stopping = append(stopping, o.Snapshot.Live[restart.Object])
	}
	for _, workload := range stopping {
		if workload != nil {
			grace = max(grace, object.GracePeriod(workload))
		}
	}
	return grace
}

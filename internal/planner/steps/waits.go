package steps

import (
	"slices"

	"github.com/staged-installer/installer/internal/crd"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/record"
)

func establishedWaits(o *order.Order) (steps []plan.Step) {
	for _, t := range o.Targets {
		if t.Ref.Is(object.CRD) && t.Stage == plan.CRDs && (t.Writes() || (t.Live != nil && !health.Of(t.Live).Ready())) {
			steps = append(steps, quiet(waitFor(o, t, plan.IsEstablished, "")))
		}
	}
	return steps
}

// readyWaves waits for what must be ready in the ready stage, or in post-install.
func readyWaves(o *order.Order, stage plan.StageName) [][]plan.Step {
	jobs, patches := jobWaits(o, stage)
	var waits []plan.Step
	for _, t := range o.Targets {
		// Jobs and CRDs have waits of their own.
		hasStatus := health.HasStatus(t.Ref) && !t.Ref.Is(object.CRD)
		if !t.Awaited || t.Action == plan.Postpone || t.Ref.Is(object.Job) || awaitedIn(t) != stage ||
			(!hasStatus && len(t.Rules.Filled) == 0) {
			continue
		}
		step := waitFor(o, t, plan.IsReady, "until it is rolled out")
		step.Wait.Filled = t.Rules.Filled
		if !t.Ref.KeepsPodsRunning() || !t.Writes() || o.Serves(t.Ref) {
			step.Quiet, step.Reason = true, ""
		}
		// An earlier plan may have written it, and ended before this wait.
		step.Wait.Written, step.Wait.FirstStatus = t.Writes(), (t.Writes() || o.History.Unsettled) && mayGetStatus(o, t)
		rollout := o.Rollouts.Workloads[t.Ref]
		// After a failed run, a pod that keeps crashing is Ready now and then.
		newPods := t.Writes() || t.Restart != order.NoRestart || rollout.ScaleTo > 0 || rollout.Certificate != "" || o.History.Unsettled
		step.Wait.StaysUp = newPods && t.Ref.IsWorkload() && health.LacksProbe(t.Final)
		waits = append(waits, step)
	}
	return [][]plan.Step{jobs, slices.Concat(patches, waits)}
}

func awaitedIn(t *order.Target) plan.StageName {
	if t.Stage == plan.PostInstall && (t.Action != "" || t.AwaitJob) {
		return plan.PostInstall
	}
	return plan.Ready
}

// mayGetStatus is false for a custom resource whose shipped CRD has no place for a status. The wait reads any other CRD.
func mayGetStatus(o *order.Order, t *order.Target) bool {
	definition := o.CRDOf(t.Resource)
	if definition == nil {
		return !t.Ref.IsBuiltIn()
	}
	return crd.KeepsStatus(definition.Object, t.Resource.Version)
}

// jobWatches end the run as soon as a Job fails, also while a pod waits for what that Job should make.
func jobWatches(o *order.Order, stage plan.StageName) (steps []plan.Step) {
	for _, t := range o.Targets {
		if t.AwaitJob && t.Stage == stage {
			step := stepFor(t, plan.Watch, "")
			step.Quiet, step.Confirms = true, &record.Entry{Ref: t.Ref, Digest: t.Digest}
			steps = append(steps, step)
		}
	}
	return steps
}

// jobWaits returns the waits for the Jobs that must be complete in a stage, and the patches that follow them.
func jobWaits(o *order.Order, stage plan.StageName) (waits, patches []plan.Step) {
	for _, t := range o.Targets {
		if !t.AwaitJob || awaitedIn(t) != stage {
			continue
		}
		waits = append(waits, waitFor(o, t, plan.IsComplete, "until it completes"))
		if object.HasTTL(t.Object) {
			step := stepFor(t, plan.Patch, "its time to live, once its success is recorded")
			step.Patch = mergePatch(object.Value(t.Object.Object, object.JobTTL...), object.JobTTL...)
			patches = append(patches, step)
		}
	}
	return waits, patches
}

// servedNext drops the waits for kinds that only a postponed object will bring, since a later plan writes that.
func servedNext(o *order.Order, waits []plan.Step) []plan.Step {
	next := slices.DeleteFunc(slices.Clone(waits), func(wait plan.Step) bool {
		t := o.Target(wait.Object)
		return !t.Served() && slices.ContainsFunc(waits, func(other plan.Step) bool {
			return o.Target(other.Object).Describes(t.Desired)
		})
	})
	if len(next) == 0 {
		return waits
	}
	return next
}

package steps

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/safety"
)

// hookWaves writes the hooks of a stage by weight. Within a weight, Jobs and Pods come last, and one at a time.
func hookWaves(o *order.Order, stage plan.StageName) (waves [][]plan.Step) {
	hooks := slices.DeleteFunc(slices.Clone(o.Hooks), func(h *decide.Hook) bool { return h.Stage != stage })
	for len(hooks) > 0 {
		weight := object.HookWeight(hooks[0].Object)
		var objects []plan.Step
		var runs [][]plan.Step
		for ; len(hooks) > 0 && object.HookWeight(hooks[0].Object) == weight; hooks = hooks[1:] {
			switch h := hooks[0]; {
			case h.Runs():
				runs = append(runs, runWaves(o, h)...)
			case h.Due:
				objects = append(objects, hookStep(o, h))
			}
		}
		second, first := split(objects, needsOthersFirst)
		waves = slices.Concat(waves, [][]plan.Step{first, second}, runs)
	}
	return waves
}

// runWaves sets a Job's time to live only once its success is recorded, since it could be gone before that is read.
func runWaves(o *order.Order, h *decide.Hook) (waves [][]plan.Step) {
	if h.Due {
		waves = append(waves, []plan.Step{hookStep(o, h)})
	}
	unset := h.Due || (h.IsMarked() && !object.HasTTL(h.Live))
	if unset && object.HasTTL(h.Object) && !object.HasDeletePolicy(h.Object, object.HookSucceeded) {
		patch := plan.Step{Action: plan.Patch, Object: h.Ref, Resource: h.Resource, Reason: "its time to live, once its success is recorded"}
		patch.Patch = mergePatch(object.Value(h.Object.Object, object.JobTTL...), object.JobTTL...)
		waves = append(waves, []plan.Step{patch})
	}
	return waves
}

func stepOnHook(o *order.Order, h *decide.Hook, action plan.Action, reason string) plan.Step {
	return plan.Step{
		Action: action, Object: h.Ref, Reason: reason, Resource: h.Resource, Saw: seen(h.Ref, h.Live, o.Manager),
		Hook: &plan.HookStep{Phase: h.Phase, Mark: h.Mark, KeepMark: safety.MarkOf(h.Object)},
	}
}

func hookStep(o *order.Order, h *decide.Hook) plan.Step {
	step, send := stepOnHook(o, h, plan.Create, h.Reason), h.Object.DeepCopy()
	object.Set(send.Object, h.Mark, "metadata", "annotations", plan.HookMark)
	step.Write = &plan.Write{Object: send, Origin: h.Origin}
	step.Hook.Again, step.Hook.Replaces = h.Again, h.Policy.Replaces
	switch {
	case h.Runs():
		object.Remove(send.Object, object.JobTTL...)
		step.Action = plan.Run
	case h.Policy.Replaces && findsObject(o, h):
		step.Action = plan.Recreate
	case h.Live != nil && !h.Policy.Replaces:
		step.Action = plan.Update
		// Keys that people or controllers have set stay.
		for _, key := range object.KeysOf(h.Live) {
			if !safety.MayOverwrite(h.Overwrite(o.Facts, key)).Yes() {
				object.Remove(send.Object, key.Field, key.Key)
			}
		}
	}
	// An ignored key is sent as it is, since it would go with the old object, or with its last owner.
	for _, key := range object.KeysOf(h.Live) {
		if h.Rules.Ignores(key) {
			object.Set(send.Object, key.Value, key.Field, key.Key)
		}
	}
	return step
}

// findsObject reports whether an object has the hook's name when its turn comes.
func findsObject(o *order.Order, h *decide.Hook) bool {
	for _, earlier := range o.Hooks[:slices.Index(o.Hooks, h)] {
		if earlier.Ref == h.Ref && earlier.IsWritten() {
			return !earlier.Policy.AfterSuccess
		}
	}
	return h.Live != nil && !h.IsMarked()
}

// hookDeletes honours hook-succeeded once all the hooks of the stages have run.
func hookDeletes(o *order.Order, stages ...plan.StageName) (steps []plan.Step) {
	for _, h := range o.Hooks {
		if h.Policy.AfterSuccess && slices.Contains(stages, h.Stage) {
			steps = append(steps, stepOnHook(o, h, plan.Delete, h.Phase+" hook; its policy is "+object.HookSucceeded))
		}
	}
	return steps
}

// hookStage is that of a phase whose hooks all run in one stage.
func hookStage(o *order.Order, name plan.StageName, first ...plan.Step) plan.Stage {
	return newStage(name, slices.Concat([][]plan.Step{first}, hookWaves(o, name), [][]plan.Step{hookDeletes(o, name)}))
}

// preInstallStages has the pre hooks in one of two places. They come before a teardown where they can,
// since they may use the old revision, and so that their failure leaves it running.
func preInstallStages(o *order.Order) (beforeTeardown, afterCRDs plan.Stage) {
	needsCRDsStage := func(h *decide.Hook) bool {
		_, hasNamespace := o.Snapshot.Namespaces[h.Ref.Namespace]
		return h.Stage == plan.PreInstall && (h.OwnKind || (h.Ref.Namespace != "" && !hasNamespace))
	}
	if o.Teardown.Happens && !slices.ContainsFunc(o.DueHooks(), needsCRDsStage) {
		return hookStage(o, plan.PreInstall), plan.Stage{}
	}
	return plan.Stage{}, hookStage(o, plan.PreInstall)
}

// failedHookDeletes honours the policies when a phase fails: hook-failed for the one, hook-succeeded for the others.
func failedHookDeletes(o *order.Order) (steps []plan.Step) {
	for _, h := range o.Hooks {
		if h.Policy.AfterFailure {
			step := stepOnHook(o, h, plan.Delete, h.Phase+" hook; the phase has failed")
			step.Hook.IfItFailed, step.Hook.IfAnotherFailed = h.Policy.IfItFailed, h.Policy.IfAnotherFailed
			steps = append(steps, step)
		}
	}
	return steps
}

// earlyPostHooks are the steps that start the post hooks, in their waves. Helm without --wait starts them whether pods are Ready or not.
func earlyPostHooks(o *order.Order) []plan.Step {
	if len(mayStall(o)) == 0 {
		return nil
	}
	return slices.DeleteFunc(newStage(plan.PostInstall, hookWaves(o, plan.PostInstall)).Steps, func(step plan.Step) bool { return step.Hook == nil })
}

// mayStall returns the workloads that the run waits for before it starts a post hook.
func mayStall(o *order.Order) (workloads []object.Ref) {
	if !slices.ContainsFunc(o.DueHooks(), func(h *decide.Hook) bool { return h.Stage == plan.PostInstall }) {
		return nil
	}
	for _, t := range o.Targets {
		if t.Ref.IsWorkload() && !t.Ref.Is(object.CronJob) && (t.Awaited || t.AwaitJob) && awaitedIn(t) == plan.Ready {
			workloads = append(workloads, t.Ref)
		}
	}
	return workloads
}

package plan

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

// hookWaves writes the hooks of a stage by weight. Within a weight, Jobs and Pods come last, and one at a time.
func hookWaves(a *Analysis, stage StageName) (waves [][]Step) {
	hooks := slices.DeleteFunc(slices.Clone(a.Hooks), func(h *Hook) bool { return h.Stage != stage })
	for len(hooks) > 0 {
		weight := object.HookWeight(hooks[0].Object)
		var objects []Step
		var runs [][]Step
		for ; len(hooks) > 0 && object.HookWeight(hooks[0].Object) == weight; hooks = hooks[1:] {
			switch h := hooks[0]; {
			case h.Runs():
				runs = append(runs, runWaves(a, h)...)
			case h.Due:
				objects = append(objects, hookStep(a, h))
			}
		}
		second, first := split(objects, needsOthersFirst)
		waves = slices.Concat(waves, [][]Step{first, second}, runs)
	}
	return waves
}

// runWaves sets a Job's time to live only once its success is recorded, since it could be gone before that is read.
func runWaves(a *Analysis, h *Hook) (waves [][]Step) {
	if h.Due {
		waves = append(waves, []Step{hookStep(a, h)})
	}
	unset := h.Due || (h.liveMark() == h.mark && !hasTTL(h.Live))
	if unset && hasTTL(h.Object) && !object.HasDeletePolicy(h.Object, object.HookSucceeded) {
		patch := Step{Action: Patch, Object: h.Ref, Resource: h.Resource, Reason: "its time to live, once its success is recorded"}
		patch.Patch = mergePatch(object.Value(h.Object.Object, jobTTL...), jobTTL...)
		waves = append(waves, []Step{patch})
	}
	return waves
}

func (a *Analysis) stepOnHook(h *Hook, action Action, reason string) Step {
	return Step{
		Action: action, Object: h.Ref, Reason: reason, Resource: h.Resource, Saw: seen(h.Ref, h.Live, a.Manager),
		Hook: &HookStep{Phase: h.Phase, Mark: h.mark, KeepMark: safety.MarkOf(h.Object)},
	}
}

func hookStep(a *Analysis, h *Hook) Step {
	step, send := a.stepOnHook(h, Create, h.Reason), h.Object.DeepCopy()
	object.Set(send.Object, h.mark, "metadata", "annotations", HookMark)
	if a.Manager == object.RepairManager {
		// Another tool made the install, and it stays that tool's.
		send = withoutReleaseLabel(send)
	}
	step.Write = &Write{Object: send, Origin: h.Origin}
	step.Hook.Again = h.again
	step.Hook.Replaces = h.Runs() ||
		(object.HasDeletePolicy(h.Object, object.BeforeHookCreation) && a.mayDelete(a.hookDeletion(h, safety.ReplaceHook)))
	switch {
	case h.Runs():
		object.Remove(send.Object, jobTTL...)
		step.Action = Run
	case step.Hook.Replaces && a.findsObject(h):
		step.Action = Recreate
	case h.Live != nil && !step.Hook.Replaces:
		step.Action = Update
		keepHandEdits(a, h, send)
	}
	return step
}

// findsObject reports whether an object has the hook's name when its turn comes.
func (a *Analysis) findsObject(h *Hook) bool {
	for _, earlier := range a.Hooks[:slices.Index(a.Hooks, h)] {
		if earlier.Ref == h.Ref && earlier.isWritten() {
			return !a.goesAfterSuccess(earlier)
		}
	}
	return h.Live != nil && h.liveMark() != h.mark
}

// isWritten reports whether the hook's object is the run's by the end of its phase.
func (h *Hook) isWritten() bool { return h.Due || h.liveMark() == h.mark }

func (a *Analysis) goesAfterSuccess(h *Hook) bool {
	return object.HasDeletePolicy(h.Object, object.HookSucceeded) && a.mayDelete(a.hookDeletion(h, safety.CleanUpHook))
}

// keepHandEdits leaves out the keys that people or controllers have set.
func keepHandEdits(a *Analysis, h *Hook, send *object.Object) {
	for _, key := range object.KeysOf(h.Live) {
		if !safety.MayOverwrite(a.hookOverwrite(h, key)).Yes() {
			object.Remove(send.Object, key.Field, key.Key)
		}
	}
}

// hookDeletes honours hook-succeeded once all the hooks of the stages have run.
func hookDeletes(a *Analysis, stages ...StageName) (steps []Step) {
	for _, h := range a.Hooks {
		if h.isWritten() && slices.Contains(stages, h.Stage) && a.goesAfterSuccess(h) {
			steps = append(steps, a.stepOnHook(h, Delete, h.Phase+" hook; its policy is "+object.HookSucceeded))
		}
	}
	return steps
}

// hookStage is that of a phase whose hooks all run in one stage.
func hookStage(a *Analysis, name StageName, first ...Step) Stage {
	return newStage(name, slices.Concat([][]Step{first}, hookWaves(a, name), [][]Step{hookDeletes(a, name)}))
}

// failedHookDeletes honours the policies when a phase fails: hook-failed for the one, hook-succeeded for the others.
func failedHookDeletes(a *Analysis) (steps []Step) {
	for _, h := range a.dueHooks() {
		step := a.stepOnHook(h, Delete, h.Phase+" hook; the phase has failed")
		step.Hook.IfItFailed = h.Runs() && object.HasDeletePolicy(h.Object, object.HookFailed)
		step.Hook.IfAnotherFailed = object.HasDeletePolicy(h.Object, object.HookSucceeded)
		mayFail := slices.ContainsFunc(a.dueHooks(), func(other *Hook) bool {
			return other.Runs() && other.Phase == h.Phase && ((other == h && step.Hook.IfItFailed) || (other != h && step.Hook.IfAnotherFailed))
		})
		if mayFail && a.mayDelete(a.hookDeletion(h, safety.CleanUpHook)) {
			steps = append(steps, step)
		}
	}
	return steps
}

// blockedHookPods returns the pods of hooks that a webhook guards, and that run before it can answer.
func blockedHookPods(a *Analysis, hook webhook.Webhook) (blocked []webhook.Pods) {
	for _, h := range a.dueHooks() {
		early := h.Stage != PostInstall && h.Stage != PostDelete
		if h.Runs() && early && (a.Admission.guardsPods(hook, h.Object) || guardsStartUp(a, hook, h.Ref.Namespace)) {
			blocked = append(blocked, podsOf(h.Object))
		}
	}
	return blocked
}

// preDeleteExemptions lets delete hooks start although a webhook of the release is down.
func preDeleteExemptions(a *Analysis) (steps []Step) {
	for _, hook := range a.Webhooks {
		if pods := blockedHookPods(a, hook); len(pods) > 0 && a.blocksNow(hook) {
			reason := hook.Name + " cannot answer, and guards the start of " + pods[0].Workload.String()
			steps = append(steps, a.exemptStep(hook, webhook.Exemption{Pods: pods}, reason))
		}
	}
	return steps
}

// hookEntries list the objects of hooks, so that an uninstall finds what their policies leave.
func hookEntries(a *Analysis) (entries []Entry) {
	for _, h := range a.dueHooks() {
		if h.Served() && a.Target(h.Ref) == nil {
			entries = append(entries, Entry{Ref: h.Ref})
		}
	}
	return entries
}

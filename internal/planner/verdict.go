package planner

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
	"github.com/staged-installer/installer/internal/safety"
)

// harmless are the actions that neither delete an object nor write a key. A restart deletes only pods that come back.
// An action that is not listed here and not known to onStep is refused.
var harmless = []plan.Action{
	plan.Register, plan.Migrate, plan.Scale, plan.Remove, plan.Trust, plan.Exempt, plan.Arm, plan.Lift, plan.Twin, plan.Restart, plan.Defer, plan.HandBack,
	plan.Wait, plan.Probe, plan.Discover, plan.Recheck, plan.Verify, plan.DryRun, plan.Postpone, plan.NotePods, plan.Mark, plan.Watch, plan.React,
}

// Verdict puts every step and contingency to package safety, whichever rule has planned it.
// With the lookups, it may be another.
func Verdict(d *decide.Decisions, p *plan.Plan) (losses []plan.Loss, lookups []safety.Lookup) {
	var steps []plan.Step
	for _, stage := range p.Stages {
		steps = append(steps, stage.Steps...)
	}
	for _, contingency := range p.Contingencies {
		steps = append(steps, contingency.Step)
	}
	v, refused := verdict{d, d.Safety}, map[object.Ref]bool{}
	for _, step := range steps {
		loss := plan.Loss{Step: step, Answer: v.onStep(step)}
		if lookups = append(lookups, loss.Answer.Needs...); loss.Answer.Yes() {
			loss.Answer, loss.Scales = v.onScaling(step), true
			lookups = append(lookups, loss.Answer.Needs...)
		}
		if !loss.Answer.Yes() && !refused[step.Object] {
			losses, refused[step.Object] = append(losses, loss), true
		}
	}
	return losses, lookups
}

// LossesWith asks again about the deletions of some stages with newer lists, and returns those that were no loss before.
func (a *Analysis) LossesWith(lists map[safety.Lookup]safety.List, stages []plan.Stage) (losses []plan.Loss) {
	newer := a.Safety.Facts
	newer.Lists = lists
	before, now := verdict{a.Decisions, a.Safety}, verdict{a.Decisions, safety.New(newer)}
	for _, stage := range stages {
		for _, step := range stage.Steps {
			if !step.DeletesWhatWasRead() || now.known(step.Object) == nil || !before.onDeletion(step).Yes() {
				continue
			}
			if answer := now.onDeletion(step); !answer.Yes() {
				losses = append(losses, plan.Loss{Step: step, Answer: answer})
			}
		}
	}
	return losses
}

// verdict turns steps into questions for one judge.
type verdict struct {
	*decide.Decisions
	judge *safety.Judge
}

func (v verdict) onStep(step plan.Step) safety.Answer {
	switch action := step.Action; {
	case step.Hook != nil:
		return v.onHookStep(step)
	case action == plan.Delete, action == plan.Recreate, step.Deletion != nil:
		return v.onDeletion(step)
	case action == plan.PutBack:
		if undo := step.Undo; undo == nil || undo.Stays || undo.Accepted != nil || !v.WasMissing(step.Object) {
			return safety.Answer{} // It brings back earlier values, and leaves others' keys alone.
		}
		return v.judge.MayDelete(v.Undoing(step.Object))
	case action == plan.Create, action == plan.Update, action == plan.Adopt:
		return v.onKeys(step, v.Target(step.Object))
	case action == plan.Patch, action == plan.Leave:
		if len(plan.PatchedKeys(step.Patch)) > 0 && step.Object.HasKeys() {
			return unfit("a patch cannot hold to the data that the plan saw")
		}
	case !slices.Contains(harmless, action):
		return unfit("it is not known what the action " + string(action) + " may destroy")
	}
	return safety.Answer{}
}

func unfit(why string) safety.Answer { return safety.Answer{Cause: safety.Unfit, Why: why} }

func (v verdict) onDeletion(step plan.Step) safety.Answer {
	live, t := v.known(step.Object), v.Target(step.Object)
	switch {
	case live != nil && step.Deletion != nil && step.Deletion.Purpose == safety.Remnant:
		return v.judge.MayDelete(safety.Deletion{Purpose: safety.Remnant, Live: live})
	case step.Deletion == nil, step.Saw == nil, live == nil, live.GetUID() != step.Deletion.UID:
		return unfit("the step does not name the object that was read")
	case t == nil:
		return v.judge.MayDelete(safety.Deletion{Purpose: step.Deletion.Purpose, Live: live})
	}
	deletion := t.Deletion(step.Deletion.Purpose)
	deletion.Orphans = step.Deletion.Propagation == metav1.DeletePropagationOrphan
	answer := v.judge.MayDelete(deletion)
	if !answer.Yes() {
		return answer
	}
	// The successor must have every key that may not be overwritten.
	onKeys := firstNo(object.KeysOf(live), func(key object.Key) bool { return !key.IsIn(t.Write.Send) }, t.Write.Overwrite)
	onKeys.Needs = answer.Needs
	return onKeys
}

// onScaling covers the writes of a StatefulSet whose pods stay until it lets them go.
func (v verdict) onScaling(step plan.Step) safety.Answer {
	if !step.Object.Is(object.StatefulSet) || step.Write == nil || step.Action == plan.Create {
		return safety.Answer{}
	}
	t := v.Target(step.Object)
	if t == nil || t.Live == nil {
		return safety.Answer{}
	}
	return v.judge.MayScale(safety.Scaling{Live: t.Live, Sent: step.Write.Object, Ours: t.Deletion(safety.Recreate).Ours})
}

func (v verdict) onKeys(step plan.Step, t *decide.Target) safety.Answer {
	switch {
	case !step.Object.HasKeys():
		return safety.Answer{}
	case t == nil, step.Saw == nil, !step.Saw.Keys:
		return unfit("the write does not hold to the data that the plan saw")
	}
	return firstNo(object.KeysOf(t.Live), step.Write.Replaces, t.Write.Overwrite)
}

func (v verdict) onHookStep(step plan.Step) safety.Answer {
	at := slices.IndexFunc(v.Hooks, func(h *decide.Hook) bool { return h.Ref == step.Object && h.Phase == step.Hook.Phase })
	if at < 0 || step.Saw == nil {
		return unfit("it is not a hook of this run")
	}
	switch h := v.Hooks[at]; {
	case step.Action == plan.Delete:
		return v.judge.MayDelete(h.Deletion(v.Facts, safety.CleanUpHook))
	case step.Hook.Replaces:
		return v.judge.MayDelete(h.Deletion(v.Facts, h.Replacement()))
	default:
		return firstNo(object.KeysOf(h.Live), step.Write.Replaces, func(key object.Key) safety.Overwrite { return h.Overwrite(v.Facts, key) })
	}
}

func firstNo(keys []object.Key, isReplaced func(object.Key) bool, question func(object.Key) safety.Overwrite) safety.Answer {
	for _, key := range keys {
		if !isReplaced(key) {
			continue
		}
		if answer := safety.MayOverwrite(question(key)); !answer.Yes() {
			return answer
		}
	}
	return safety.Answer{}
}

// known returns an object of the snapshot or of one of its lists, or nil.
func (v verdict) known(ref object.Ref) *object.Object {
	if live := v.Snapshot.Live[ref]; live != nil {
		return live
	}
	return v.judge.Known(ref)
}

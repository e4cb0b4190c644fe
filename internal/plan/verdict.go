package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

// Loss is a step or a contingency of a finished plan to which package safety says no.
type Loss struct {
	Step   Step
	Answer safety.Answer
}

// harmless are the actions that neither delete an object nor write a key. A restart deletes only pods that come back.
// An action that is not listed here and not known to judgeStep is refused.
var harmless = []Action{
	Register, Migrate, Scale, Remove, Trust, Exempt, Arm, Lift, Twin, Restart, Defer,
	Wait, Probe, Recheck, Verify, DryRun, Postpone, NotePods, Mark, Watch, React,
}

// Judge puts every step and contingency to package safety, whichever rule has planned it.
func (a *Analysis) Judge(p *Plan) (losses []Loss) {
	var steps []Step
	for _, stage := range p.Stages {
		steps = append(steps, stage.Steps...)
	}
	for _, contingency := range p.Contingencies {
		steps = append(steps, contingency.Step)
	}
	refused := map[object.Ref]bool{}
	for _, step := range steps {
		if answer := a.judgeStep(step); !answer.Yes() && !refused[step.Object] {
			losses, refused[step.Object] = append(losses, Loss{Step: step, Answer: answer}), true
		}
	}
	return losses
}

// checkAgainAfterDelays marks each stage that deletes something after the run has waited for a hook or for pods.
func checkAgainAfterDelays(stages []Stage) []Stage {
	delayed := false
	for n, stage := range stages {
		if delayed && slices.ContainsFunc(stage.Steps, Step.deletesWhatWasRead) {
			stages[n].ChecksAgain, delayed = true, false
		}
		delayed = delayed || slices.ContainsFunc(stage.Steps, func(step Step) bool {
			return step.Hook != nil || (step.Action == Wait && (stage.Name == Endpoints || stage.Name == Ready))
		})
	}
	return stages
}

func (s Step) deletesWhatWasRead() bool { return s.Hook == nil && s.Deletion != nil }

// LossesWith judges the deletions of some stages again with newer lists, and returns those that were no loss before.
func (a *Analysis) LossesWith(lists map[safety.Lookup]safety.List, stages []Stage) (losses []Loss) {
	later, facts := *a, a.judge.Facts
	facts.Lists = lists
	later.judge, later.lookups = safety.New(facts), map[safety.Lookup]bool{}
	for _, stage := range stages {
		for _, step := range stage.Steps {
			if !step.deletesWhatWasRead() || later.known(step.Object) == nil || !a.judgeDeletion(step).Yes() {
				continue
			}
			if answer := later.judgeDeletion(step); !answer.Yes() {
				losses = append(losses, Loss{Step: step, Answer: answer})
			}
		}
	}
	return losses
}

func (a *Analysis) judgeStep(step Step) safety.Answer {
	switch action := step.Action; {
	case step.Hook != nil:
		return a.judgeHookStep(step)
	case action == Delete, action == Recreate, step.Deletion != nil:
		return a.judgeDeletion(step)
	case action == PutBack:
		if undo := step.Undo; undo == nil || undo.Stays || undo.Accepted != nil || !a.wasMissing(step.Object) {
			return safety.Answer{} // It brings back earlier values, and leaves others' keys alone.
		}
		return a.ask(a.undoing(step.Object))
	case action == Create, action == Update, action == Adopt:
		return a.judgeKeys(step, a.Target(step.Object))
	case action == Patch, action == Leave:
		if len(patchedKeys(step.Patch)) > 0 && step.Object.HasKeys() {
			return unfit("a patch cannot hold to the data that the plan saw")
		}
	case !slices.Contains(harmless, action):
		return unfit("it is not known what the action " + string(action) + " may destroy")
	}
	return safety.Answer{}
}

func unfit(why string) safety.Answer { return safety.Answer{Cause: safety.Unfit, Why: why} }

func (a *Analysis) judgeDeletion(step Step) safety.Answer {
	live, t := a.known(step.Object), a.Target(step.Object)
	switch {
	case live != nil && step.Deletion != nil && step.Deletion.Purpose == safety.Remnant:
		return a.ask(safety.Deletion{Purpose: safety.Remnant, Live: live})
	case step.Deletion == nil, step.Saw == nil, live == nil, live.GetUID() != step.Deletion.UID:
		return unfit("the step does not name the object that was read")
	case t == nil:
		return a.ask(safety.Deletion{Purpose: step.Deletion.Purpose, Live: live})
	}
	deletion := t.deletion(step.Deletion.Purpose)
	deletion.Orphans = step.Deletion.Propagation == metav1.DeletePropagationOrphan
	if answer := a.ask(deletion); !answer.Yes() {
		return answer
	}
	// The successor must have every key that may not be overwritten.
	return firstNo(object.KeysOf(live), func(key object.Key) bool { return !key.IsIn(t.Send) }, t.overwrite)
}

func (a *Analysis) judgeKeys(step Step, t *Target) safety.Answer {
	switch {
	case !step.Object.HasKeys():
		return safety.Answer{}
	case t == nil, step.Saw == nil, !step.Saw.Keys:
		return unfit("the write does not hold to the data that the plan saw")
	}
	return firstNo(object.KeysOf(t.Live), step.Write.Replaces, t.overwrite)
}

func (a *Analysis) judgeHookStep(step Step) safety.Answer {
	at := slices.IndexFunc(a.Hooks, func(h *Hook) bool { return h.Ref == step.Object && h.Phase == step.Hook.Phase })
	if at < 0 || step.Saw == nil {
		return unfit("it is not a hook of this run")
	}
	switch h := a.Hooks[at]; {
	case step.Action == Delete:
		return a.ask(a.hookDeletion(h, safety.CleanUpHook))
	case step.Hook.Replaces:
		return a.ask(a.hookDeletion(h, h.replacement()))
	default:
		return firstNo(object.KeysOf(h.Live), step.Write.Replaces, func(key object.Key) safety.Overwrite { return a.hookOverwrite(h, key) })
	}
}

func firstNo(keys []object.Key, isReplaced func(object.Key) bool, question func(object.Key) safety.Overwrite) safety.Answer {
	for _, key := range keys {
		if !isReplaced(key) {
			continue
		} else if answer := safety.MayOverwrite(question(key)); !answer.Yes() {
			return answer
		}
	}
	return safety.Answer{}
}

// known returns an object of the snapshot or of one of its lists, or nil.
func (a *Analysis) known(ref object.Ref) *object.Object {
	if live := a.Snapshot.Live[ref]; live != nil {
		return live
	}
	return a.judge.Known(ref)
}

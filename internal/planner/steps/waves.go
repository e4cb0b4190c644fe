package steps

import (
	"slices"

	"github.com/staged-installer/installer/internal/plan"
)

// withSteps leaves out the empty stages.
func withSteps(stages ...plan.Stage) []plan.Stage {
	return checkAgainAfterDelays(slices.DeleteFunc(stages, func(stage plan.Stage) bool { return len(stage.Steps) == 0 }))
}

// newStage numbers the lanes and waves that have steps.
func newStage(name plan.StageName, lanes ...[][]plan.Step) plan.Stage {
	stage, lane := plan.Stage{Name: name, MayExempt: name.Before(plan.Webhooks)}, 0
	for _, waves := range lanes {
		waves = slices.DeleteFunc(waves, func(steps []plan.Step) bool { return len(steps) == 0 })
		for wave, steps := range waves {
			for _, step := range steps {
				step.Lane, step.Wave = lane, wave
				stage.Steps = append(stage.Steps, step)
			}
		}
		lane += min(len(waves), 1)
	}
	return stage
}

// react returns the step at which the run looks at a condition, if the plan has a contingency for it.
func react(p plan.Plan, condition plan.Condition) []plan.Step {
	if len(p.When(condition)) == 0 {
		return nil
	}
	return []plan.Step{{Action: plan.React, On: condition, Quiet: true}}
}

func mark(milestone plan.Milestone) []plan.Step {
	return []plan.Step{{Action: plan.Mark, Milestone: milestone, Quiet: true}}
}

// checkAgainAfterDelays marks each stage that deletes something after the run has waited for a hook or for pods.
func checkAgainAfterDelays(stages []plan.Stage) []plan.Stage {
	delayed := false
	for n, stage := range stages {
		if delayed && slices.ContainsFunc(stage.Steps, plan.Step.DeletesWhatWasRead) {
			stages[n].ChecksAgain, delayed = true, false
		}
		delayed = delayed || slices.ContainsFunc(stage.Steps, func(step plan.Step) bool {
			return step.Hook != nil || (step.Action == plan.Wait && (stage.Name == plan.Endpoints || stage.Name == plan.Ready))
		})
	}
	return stages
}

// only returns the stages with just the wanted steps.
func only(stages []plan.Stage, wanted func(plan.StageName, plan.Step) bool) (kept []plan.Stage) {
	for _, stage := range stages {
		stage.Steps = slices.DeleteFunc(slices.Clone(stage.Steps), func(step plan.Step) bool { return !wanted(stage.Name, step) })
		if len(stage.Steps) > 0 {
			kept = append(kept, stage)
		}
	}
	return kept
}

// split parts steps into those that match and the rest.
func split(steps []plan.Step, matches func(plan.Step) bool) (matching, rest []plan.Step) {
	for _, step := range steps {
		if matches(step) {
			matching = append(matching, step)
		} else {
			rest = append(rest, step)
		}
	}
	return matching, rest
}

// workloadsLast makes two waves, since a workload among the steps may be the controller of the others.
func workloadsLast(steps []plan.Step) [][]plan.Step {
	workloads, others := split(steps, func(step plan.Step) bool { return step.Object.IsWorkload() })
	return [][]plan.Step{others, workloads}
}

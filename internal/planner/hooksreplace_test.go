package planner_test

import (
	"slices"
	"testing"

	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/manifests"
)

func TestPreHookRunsBeforeATeardownUnlessItNeedsANewKind(t *testing.T) {
	job := helmHook("Job/h", "pre-upgrade", "", "spec: {template: {spec: {serviceAccountName: webhook}}}")
	const ownKind = `{apiVersion: sample.test/v1, kind: Widget, metadata: {name: h, annotations: {helm.sh/hook: pre-upgrade}}}`
	for hook, goesFirst := range map[string]bool{job: true, ownKind: false} {
		input := upgrade(t, manifests.Sample, with(version2, hook))
		input.Options.Strategy = plan.Replacing
		p, _ := build(applying, input)
		place := func(name plan.StageName) int {
			return slices.IndexFunc(p.Stages, func(stage plan.Stage) bool { return stage.Name == name })
		}
		if pre, teardown := place(plan.PreInstall), place(plan.Teardown); pre < 0 || teardown < 0 || (pre < teardown) != goesFirst {
			t.Errorf("%s is in stage %d, and the teardown is stage %d", hook, pre, teardown)
		}
	}
}

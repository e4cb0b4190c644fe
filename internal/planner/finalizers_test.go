package planner_test

import (
	"slices"
	"testing"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/manifests"
)

const heldSetting = `{apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [sample.test/cleanup]}}`

func TestWholePlansWithFinalizers(t *testing.T) {
	const (
		controller = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: controller},
			spec: {template: {spec: {volumes: [{name: a, secret: {secretName: mounted}}]}}}}`
		mounted = `{apiVersion: v1, kind: Secret, metadata: {name: mounted, finalizers: [other.test/in-use]}}`
	)
	input := upgrade(t, with(manifests.Sample, controller, mounted, heldSetting, oldWidget, oldSetting), manifests.Sample)
	p, _ := build(applying, input)
	wantGolden(t, "prune-of-a-controller", p)
}

func TestReplaceUpdatesInPlaceWhatAFinalizerWouldHold(t *testing.T) {
	input := upgrade(t, with(manifests.Sample, heldSetting), with(version2, heldSetting))
	input.Options.Strategy = plan.Replacing
	p, _ := build(applying, input)
	if slices.Contains(steps(p), "teardown delete "+ref(object.ConfigMap, "held").String()) {
		t.Error("it is deleted once its controller is gone")
	}
}

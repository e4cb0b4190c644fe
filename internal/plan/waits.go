package plan

import (
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
)

func establishedWaits(a *Analysis) (steps []Step) {
	for _, t := range a.Targets {
		if t.Ref.Is(object.CRD) && t.Stage == CRDs && (t.writes() || (t.Live != nil && !health.Of(t.Live).Ready())) {
			steps = append(steps, quiet(t.wait(IsEstablished, "")))
		}
	}
	return steps
}

// readyWaves waits for what must be ready in the ready stage, or in post-install.
func readyWaves(a *Analysis, stage StageName) [][]Step {
	jobs, patches := jobWaits(a, stage)
	var waits []Step
	for _, t := range a.Targets {
		// Jobs and CRDs have waits of their own.
		hasStatus := health.HasStatus(t.Ref) && !t.Ref.Is(object.CRD)
		if !t.awaited || t.Action == Postpone || t.Ref.Is(object.Job) || awaitedIn(t) != stage ||
			(!hasStatus && len(t.Rules.Filled) == 0) {
			continue
		}
		step := t.wait(IsReady, "until it is rolled out")
		if step.Wait.Filled = t.Rules.Filled; !t.Ref.KeepsPodsRunning() || !t.writes() || a.serves(t) {
			step.Quiet, step.Reason = true, ""
		}
		// An earlier plan may have written it, and ended before this wait.
		step.Wait.Written, step.Wait.FirstStatus = t.writes(), (t.writes() || a.History.Unsettled) && mayGetStatus(a, t)
		// After a failed run, a pod that keeps crashing is Ready now and then.
		newPods := t.writes() || t.restarts || t.scaleTo > 0 || t.certificate != "" || a.History.Unsettled
		step.Wait.StaysUp = newPods && t.Ref.IsWorkload() && health.LacksProbe(t.Final)
		waits = append(waits, step)
	}
	return [][]Step{jobs, slices.Concat(patches, waits)}
}

func awaitedIn(t *Target) StageName {
	if t.Stage == PostInstall && (t.Action != "" || t.AwaitJob) {
		return PostInstall
	}
	return Ready
}

// mayGetStatus is false for a custom resource whose shipped CRD has no place for a status.
func mayGetStatus(a *Analysis, t *Target) bool {
	crd := a.crdOf(t.Resource)
	if crd == nil {
		return !t.Ref.IsBuiltIn()
	}
	version := object.Named(crd.Object.Object, t.Resource.Version, "spec", "versions")
	return object.Map(version, "subresources", "status") != nil ||
		object.Map(version, "schema", "openAPIV3Schema", "properties", "status") != nil
}

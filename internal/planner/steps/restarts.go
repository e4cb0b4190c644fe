package steps

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
	"github.com/staged-installer/installer/internal/planner/order"
	"github.com/staged-installer/installer/internal/webhook"
)

// restartWaves lets a StatefulSet's controller see the new revision first, or it would make the old pod again.
func restartWaves(o *order.Order, stage plan.StageName) [][]plan.Step {
	var waits, restarts []plan.Step
	for _, t := range o.Targets {
		if t.Restart == order.UnblocksRollout && (t.Stage == stage || (t.Stage == plan.Config && stage == plan.Workloads)) {
			step := restartStep(o, t, "its controller never replaces a broken pod of an old revision")
			step.OldRevision = true
			waits, restarts = append(waits, quiet(waitFor(o, t, plan.IsObserved, ""))), append(restarts, step)
		} else if t.Restart == order.EndsBackOff && stage == plan.Workloads {
			restarts = append(restarts, restartStep(o, t, "its pods are backing off"))
		}
	}
	return [][]plan.Step{waits, restarts}
}

func restartStep(o *order.Order, t *order.Target, reason string) plan.Step {
	step := stepFor(t, plan.Restart, reason)
	// The kubelet tries a missing volume again only every two minutes.
	comesBack := func(mount object.Ref) bool {
		isLostHook := slices.ContainsFunc(o.Hooks, func(h *decide.Hook) bool { return h.Ref == mount && h.Due && h.Live == nil })
		return isLostHook || (o.Target(mount) != nil && o.Target(mount).Live == nil)
	}
	step.AlsoPending = slices.ContainsFunc(slices.Concat(object.Mounts(t.Live), object.Mounts(t.Final)), comesBack) ||
		(o.Serves(t.Ref) && o.WaitsForAToken(t.Ref))
	return step
}

// noteSteps remembers which pods started before their config was written.
func noteSteps(o *order.Order) (steps []plan.Step) {
	namespaces := map[object.Ref]bool{}
	for _, t := range o.Targets {
		if hasOldPods(t) {
			namespaces[object.NewRef(object.Namespace, "", t.Ref.Namespace)] = true
		}
	}
	for _, namespace := range object.SortedRefs(namespaces) {
		steps = append(steps, plan.Step{Action: plan.NotePods, Object: namespace, Quiet: true})
	}
	return steps
}

// hasOldPods reports whether the target is a workload whose pods may be older than their config.
func hasOldPods(t *order.Target) bool {
	return t.Ref.KeepsPodsRunning() && t.Live != nil && t.Action != plan.Create
}

// backOffContingencies spare the workloads that the run waits for a back-off whose cause it may have cured.
func backOffContingencies(o *order.Order) (all []plan.Contingency) {
	for _, t := range o.Targets {
		if o.RestartIfCrashing && hasOldPods(t) && t.MayRestart() && (t.Awaited || o.Serves(t.Ref)) {
			all = append(all, when(plan.BackingOff, restartStep(o, t, ""))...)
			all = append(all, when(plan.MakesNoPods, touching(stepFor(t, plan.Patch, "to make its controller try again")))...)
		}
	}
	return all
}

// silentRestarts needs a reason to hope that a restart helps, since Ready pods may have other work.
func silentRestarts(o *order.Order) (steps []plan.Step) {
	for _, server := range o.Rollouts.Servers {
		silent := slices.ContainsFunc(o.Webhooks.Remaining, func(hook webhook.Webhook) bool {
			outage := o.Snapshot.Outage(hook)
			return hook.Calls(server.Service) && outage != "" && outage != string(webhook.NoEndpoints)
		})
		if !silent || server.Changing || !slices.Contains(o.RestartIfUnanswered, server.Service) {
			continue
		}
		for _, workload := range server.Workloads {
			if o.Target(workload).MayRestart() && health.AnyPod(object.PodsOf(o.Snapshot.Pods, workload), health.PodReady) {
				steps = append(steps, stepOn(o, plan.Restart, workload, "it is Ready, and its webhook does not answer"))
			}
		}
	}
	return steps
}

func crashRestarts(o *order.Order, putBacks []plan.Step) (steps []plan.Step) {
	for _, t := range o.Targets {
		if len(putBacks) > 0 && o.Serves(t.Ref) && t.MayRestart() {
			steps = append(steps, stepFor(t, plan.Restart, "to start on the values that were put back"))
		}
	}
	return steps
}

// staleRestarts replaces the stale pods of a server that keeps a good one, and that the run does not roll anyway.
func staleRestarts(o *order.Order) (steps []plan.Step) {
	for _, stale := range o.StalePods() {
		server := plan.FindServer(o.Rollouts.Servers, stale.Service)
		if !stale.Alone || server == nil || server.Changing {
			continue
		}
		for _, ref := range server.Workloads {
			runs := slices.ContainsFunc(object.PodsOf(o.Snapshot.Pods, ref), func(pod corev1.Pod) bool { return pod.UID == stale.UID })
			if t := o.Target(ref); runs && t.MayRestart() {
				step := stepFor(t, plan.Restart, "pod "+stale.Pod+" serves a certificate that the caBundle does not vouch for")
				step.Pods = []types.UID{stale.UID}
				steps = append(steps, step)
			}
		}
	}
	return steps
}

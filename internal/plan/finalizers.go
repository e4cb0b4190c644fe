package plan

import (
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
)

// droppedControllers returns the long-running workloads that the run deletes for good.
func (a *Analysis) droppedControllers() (controllers []Dropped) {
	for _, dropped := range a.Dropped {
		if dropped.Action == Delete && (dropped.Ref.KeepsPodsRunning() || dropped.Ref.Is(object.Pod)) {
			controllers = append(controllers, dropped)
		}
	}
	return controllers
}

// disablesAController reports whether the prune deletes a controller, or its rights.
func (a *Analysis) disablesAController() bool {
	return len(a.droppedControllers()) > 0 || slices.ContainsFunc(a.Dropped, func(d Dropped) bool {
		return d.Action == Delete && (d.Ref.Group == object.Role.Group || d.Ref.Is(object.ServiceAccount))
	})
}

// inUse reports whether a dropped controller's pods use an object. Its finalizer may then wait for those pods to go.
func (a *Analysis) inUse(ref object.Ref) bool {
	return slices.ContainsFunc(a.droppedControllers(), func(controller Dropped) bool {
		account := object.NewRef(object.ServiceAccount, controller.Ref.Namespace, object.ServiceAccountOf(controller.Live))
		return ref == account || slices.Contains(object.Mounts(controller.Live), ref)
	})
}

// finalizeBeforeTeardown moves the deletes that need a controller ahead of its early removal: in a teardown, or as
// a webhook's old server. One that is down could not help, and would hold up the run that replaces it.
func finalizeBeforeTeardown(a *Analysis) {
	controllers := a.droppedControllers()
	at := slices.IndexFunc(controllers, func(d Dropped) bool { return d.Stage != Prune && health.Of(d.Live).Ready() })
	if at < 0 {
		return
	}
	for i, d := range a.Dropped {
		if d.Action == Delete && object.IsFinalized(d.Live) && !d.Ref.HoldsUserData() && !a.inUse(d.Ref) {
			if d.Stage == Prune || d.Stage == Teardown {
				a.Dropped[i].Stage, a.Dropped[i].needsController = controllers[at].Stage, true
			}
		}
	}
}

// workloadsLast makes two waves, since a workload among the steps may be the controller of the others.
func workloadsLast(steps []Step) [][]Step {
	workloads, others := split(steps, func(step Step) bool { return step.Object.IsWorkload() })
	return [][]Step{others, workloads}
}

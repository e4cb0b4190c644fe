package order

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
)

// Restart says why the run deletes pods of a workload.
type Restart int

// The reasons.
const (
	NoRestart Restart = iota
	// EndsBackOff spares pods the rest of their back-off, since the run may remove its cause.
	EndsBackOff
	// UnblocksRollout is for a StatefulSet with a broken pod that its controller will not replace.
	UnblocksRollout
)

func (o *Order) restartOf(t *Target) Restart {
	if !t.MayRestart() || t.Live == nil || t.Action == plan.Create || t.Action == plan.Postpone {
		return NoRestart
	}
	pods := object.PodsOf(o.Snapshot.Pods, t.Ref)
	blocks := func(pod *corev1.Pod) bool {
		return health.BlocksRollout(t.Live, pod) || (t.Changes("spec.template") && health.MayBlockRollout(t.Live, pod))
	}
	switch {
	case health.AnyPod(pods, blocks):
		return UnblocksRollout
	case o.RestartIfCrashing && t.Action != plan.Recreate && health.AnyPod(pods, health.BackingOff):
		return EndsBackOff
	}
	return NoRestart
}

// mayCureSilence reports whether the run, or an unfinished one, writes something that a server's pods may have read.
func mayCureSilence(d *decide.Decisions, service object.Ref) bool {
	return len(d.History.Unchecked) > 0 || slices.ContainsFunc(d.DueHooks(), func(h *decide.Hook) bool { return h.Again }) ||
		slices.ContainsFunc(d.Targets, func(t *decide.Target) bool {
			return t.Writes() && t.Ref.Namespace == service.Namespace && t.Ref.Is(object.ConfigMap, object.Secret, object.Job)
		})
}

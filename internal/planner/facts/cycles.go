package facts

import (
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Cycle is a webhook that guards something which its own server needs.
type Cycle struct {
	Webhook                   webhook.Webhook
	Service, Workload, Needed object.Ref
	// Deadlocked means that the webhook cannot answer now.
	Deadlocked bool
}

// Cycles finds, for each webhook, the most telling thing that it guards and its server needs.
func (f *Facts) Cycles(admission webhook.Admission) []Cycle {
	return slices.DeleteFunc(f.cyclesOrNone(admission), Cycle.isNone)
}

// GuessedCycles is for a cluster without a manifest, where what is missing cannot be known.
// There the sign is a server that crashes while its webhook guards the ConfigMaps beside it.
func (f *Facts) GuessedCycles() []Cycle {
	admission := webhook.Admission{APIs: f.APIs, Namespaces: f.Snapshot.Namespaces}
	cycles := f.cyclesOrNone(admission)
	for n, cycle := range cycles {
		hook, namespace := cycle.Webhook, cycle.Service.Namespace
		if cycle.isNone() && hook.Guards(admission.KindRequest(webhook.Create, object.ConfigMap, namespace, hook.SelectedLabels())) {
			cycles[n].Needed = object.NewRef(object.ConfigMap, namespace, "*")
			cycles[n].Deadlocked = f.Snapshot.Blocks(hook) && health.AnyPod(object.PodsOf(f.Snapshot.Pods, cycle.Workload), health.BackingOff)
		}
	}
	return slices.DeleteFunc(cycles, Cycle.isNone)
}

func (c Cycle) isNone() bool { return c.Needed == object.Ref{} }

// cyclesOrNone has an entry for each webhook that fails closed and has a server in the release.
func (f *Facts) cyclesOrNone(admission webhook.Admission) (cycles []Cycle) {
	for _, hook := range f.Webhooks.Remaining {
		if workloads := f.WorkloadsOf(hook); len(workloads) > 0 && hook.FailsClosed() {
			cycles = append(cycles, f.cycleOf(admission, hook, workloads[0]))
		}
	}
	return cycles
}

func (f *Facts) cycleOf(admission webhook.Admission, hook webhook.Webhook, workload object.Ref) Cycle {
	service, _ := hook.Service()
	cycle, down := Cycle{Webhook: hook, Service: service, Workload: workload}, f.Snapshot.Blocks(hook)
	for _, t := range f.Targets {
		needed := t.Ref == workload || t.Ref == service ||
			(t.Ref.Namespace == service.Namespace && t.Ref.Is(object.ConfigMap, object.Secret, object.ServiceAccount))
		deadlocks := down && t.Live == nil && !cycle.Deadlocked
		if needed && (cycle.isNone() || deadlocks) && hook.Guards(admission.Request(webhook.Create, t.Object)) {
			cycle.Needed, cycle.Deadlocked = t.Ref, deadlocks
		}
	}
	if !cycle.Deadlocked && admission.GuardsPods(hook, f.Target(workload).Final) {
		cycle.Needed, cycle.Deadlocked = object.NewRef(object.Pod, service.Namespace, workload.Name+"-*"), down
	}
	return cycle
}

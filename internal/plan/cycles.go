package plan

import (
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Cycle is a webhook that guards something which its own server needs.
type Cycle struct {
	Webhook                   webhook.ID
	Service, Workload, Needed object.Ref
	// Deadlocked means that the webhook cannot answer now.
	Deadlocked bool
}

// findCycles finds, for each webhook, the most telling thing that it guards and its server needs.
// Guess, which may be nil, is asked where the release's objects show none.
func findCycles(a *Analysis, guess func(*Analysis, webhook.Webhook, *Cycle)) (cycles []Cycle) {
	for _, hook := range a.Remaining {
		server := a.serverOf(hook)
		if server == nil || len(server.Workloads) == 0 || !hook.FailsClosed() {
			continue
		}
		cycle := cycleOf(a, hook, server)
		if cycle.Needed == (object.Ref{}) && guess != nil {
			guess(a, hook, &cycle)
		}
		if cycle.Needed != (object.Ref{}) {
			cycles = append(cycles, cycle)
		}
	}
	return cycles
}

func cycleOf(a *Analysis, hook webhook.Webhook, server *Server) Cycle {
	service, workload, down := server.Service, server.Workloads[0], a.blocksNow(hook)
	cycle := Cycle{Webhook: hook.ID, Service: service, Workload: workload}
	for _, t := range a.Targets {
		needed := t.Ref == workload || t.Ref == service ||
			(t.Ref.Namespace == service.Namespace && t.Ref.Is(object.ConfigMap, object.Secret, object.ServiceAccount))
		deadlocks := down && t.Live == nil && !cycle.Deadlocked
		if needed && (cycle.Needed == object.Ref{} || deadlocks) &&
			hook.Guards(a.Admission.Request(webhook.Create, t.Object)) {
			cycle.Needed, cycle.Deadlocked = t.Ref, deadlocks
		}
	}
	if !cycle.Deadlocked && a.Admission.guardsPods(hook, a.Target(workload).Final) {
		cycle.Needed, cycle.Deadlocked = object.NewRef(object.Pod, service.Namespace, workload.Name+"-*"), down
	}
	return cycle
}

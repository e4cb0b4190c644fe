package plan

import (
	"github.com/staged-installer/installer/internal/gate"
	"github.com/staged-installer/installer/internal/object"
)

// findCycles finds, for each webhook, the most telling thing that it guards and its server needs.
func (p *Plan) findCycles() {
	for _, webhook := range p.RemainingWebhooks() {
		service, _ := webhook.Service()
		server := p.Server(service)
		if server == nil || len(server.Workloads) == 0 || !webhook.FailsClosed() {
			continue
		}
		workload := server.Workloads[0]
		cycle := Cycle{Webhook: webhook.ID, Service: service, Workload: workload.Ref}
		down := p.blocks(webhook) && p.Outage(webhook) != ""
		for _, t := range p.Targets {
			needed := t == workload || t.Ref == service ||
				(t.Ref.Namespace == service.Namespace && t.Ref.Is(object.ConfigMap, object.Secret, object.ServiceAccount))
			urgent := down && t.Live == nil && !cycle.Deadlocked
			if needed && (cycle.Needed == object.Ref{} || urgent) && webhook.Guards(p.Request(gate.Create, t.Object)) {
				cycle.Needed, cycle.Deadlocked = t.Ref, urgent
			}
		}
		if !cycle.Deadlocked && p.guardsPods(webhook, p.effective(workload)) {
			cycle.Needed, cycle.Deadlocked = object.NewRef(object.Pod, service.Namespace, workload.Ref.Name+"-*"), down
		}
		if cycle.Needed != (object.Ref{}) {
			p.Cycles = append(p.Cycles, cycle)
		}
	}
}

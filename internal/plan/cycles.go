package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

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
		// In a stranger's install, what is missing cannot be known; a server that crashes while it is guarded is the sign.
		if p.Options.Mode == Examine && cycle.Needed == (object.Ref{}) && p.guardsOwnConfigMaps(webhook, service.Namespace) {
			cycle.Needed = object.NewRef(object.ConfigMap, service.Namespace, "*")
			cycle.Deadlocked = down && slices.ContainsFunc(p.podsOf(workload), func(pod corev1.Pod) bool { return object.BackingOff(&pod) })
		}
		if cycle.Needed != (object.Ref{}) {
			p.Cycles = append(p.Cycles, cycle)
		}
	}
}

func (p *Plan) guardsOwnConfigMaps(webhook gate.Webhook, namespace string) bool {
	resource, _ := p.APIs.Preferred(object.ConfigMap)
	return webhook.Guards(p.request(gate.Create, resource, namespace, webhook.SelectedLabels()))
}

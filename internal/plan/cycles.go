package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// findCycles finds, for each webhook, the most telling thing that it guards and its server needs.
func (p *Plan) findCycles() {
	for _, hook := range p.RemainingWebhooks() {
		service, _ := hook.Service()
		server := p.Server(service)
		if server == nil || len(server.Workloads) == 0 || !hook.FailsClosed() {
			continue
		}
		workload := server.Workloads[0]
		cycle := Cycle{Webhook: hook.ID, Service: service, Workload: workload.Ref}
		down := p.blocks(hook) && p.Outage(hook) != ""
		for _, t := range p.Targets {
			needed := t == workload || t.Ref == service ||
				(t.Ref.Namespace == service.Namespace && t.Ref.Is(object.ConfigMap, object.Secret, object.ServiceAccount))
			urgent := down && t.Live == nil && !cycle.Deadlocked
			if needed && (cycle.Needed == object.Ref{} || urgent) && hook.Guards(p.Request(webhook.Create, t.Object)) {
				cycle.Needed, cycle.Deadlocked = t.Ref, urgent
			}
		}
		if !cycle.Deadlocked && p.guardsPods(hook, p.effective(workload)) {
			cycle.Needed, cycle.Deadlocked = object.NewRef(object.Pod, service.Namespace, workload.Ref.Name+"-*"), down
		}
		// In a stranger's install, what is missing cannot be known; a server that crashes while it is guarded is the sign.
		if p.Options.Mode == Examine && cycle.Needed == (object.Ref{}) && p.guardsOwnConfigMaps(hook, service.Namespace) {
			cycle.Needed = object.NewRef(object.ConfigMap, service.Namespace, "*")
			cycle.Deadlocked = down && slices.ContainsFunc(p.podsOf(workload), func(pod corev1.Pod) bool { return object.BackingOff(&pod) })
		}
		if cycle.Needed != (object.Ref{}) {
			p.Cycles = append(p.Cycles, cycle)
		}
	}
}

func (p *Plan) guardsOwnConfigMaps(hook webhook.Webhook, namespace string) bool {
	resource, _ := p.APIs.Preferred(object.ConfigMap)
	return hook.Guards(p.request(webhook.Create, resource, namespace, hook.SelectedLabels()))
}

package plan

import (
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Inspect analyses live objects as if they were one release, whoever installed them. It plans nothing.
func Inspect(input Input) *Analysis {
	a := analyse(input, "")
	a.findWebhooks()
	a.findServers()
	a.Cycles = findCycles(a, guessCycle)
	return a
}

// guessCycle stands in for a manifest. Without one, what is missing cannot be known,
// so the sign is a server that crashes while its webhook guards the ConfigMaps beside it.
func guessCycle(a *Analysis, hook webhook.Webhook, cycle *Cycle) {
	namespace := cycle.Service.Namespace
	if hook.Guards(a.Admission.kindRequest(webhook.Create, object.ConfigMap, namespace, hook.SelectedLabels())) {
		cycle.Needed = object.NewRef(object.ConfigMap, namespace, "*")
		cycle.Deadlocked = a.blocksNow(hook) &&
			health.AnyPod(object.PodsOf(a.Snapshot.Pods, cycle.Workload), health.BackingOff)
	}
}

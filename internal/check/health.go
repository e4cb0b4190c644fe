package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/webhook"
)

// unverified tells of the webhooks that are not known to be down, and not known to work either.
func unverified(f *facts.Facts) (findings Findings) {
	for _, id := range slices.SortedFunc(maps.Keys(f.Snapshot.Answers), webhook.ID.Compare) {
		answer, what := f.Snapshot.Answers[id], "webhook "+id.Name
		if id.Name == "" {
			what = "its conversion webhook"
		}
		finding := notChecked(id, what+" was not checked: "+answer.Detail)
		if answer.Detail == webhook.NeedsProxy {
			finding.Severity, finding.Fix = Warning, "allow get on services/proxy"
		}
		if answer.Proof == webhook.Unverified {
			findings = append(findings, finding)
		}
	}
	return findings
}

// onlyReachable tells of the webhooks that no probe could prove. A run says that in its result instead.
func onlyReachable(f *facts.Facts) (findings Findings) {
	for _, id := range slices.SortedFunc(maps.Keys(f.Snapshot.Answers), webhook.ID.Compare) {
		if answer := f.Snapshot.Answers[id]; answer.Proof == webhook.Reachable && id.Name != "" {
			message := "webhook " + id.Name + " takes connections, and its CA was not checked: " + answer.Detail
			findings = append(findings, notChecked(id, message))
		}
	}
	return findings
}

func notChecked(id webhook.ID, message string) Finding {
	return Finding{NotChecked, Note, id.Configuration.String(), message, "send it a request that it guards"}
}

func singleReplicas(f *facts.Facts) (findings Findings) {
	hpas := append(object.OfKind(desiredObjects(f.Desired), object.Autoscaler), f.Snapshot.Autoscalers...)
	for _, server := range f.Servers {
		at := slices.IndexFunc(f.Webhooks.Remaining, func(hook webhook.Webhook) bool {
			service, _ := hook.Service()
			return service == server.Service && hook.FailsClosed()
		})
		var workloads []*object.Object
		for _, ref := range server.Workloads {
			workloads = append(workloads, f.Target(ref).Object)
		}
		if workloads = object.OfKind(workloads, object.Deployment, object.StatefulSet); at < 0 || len(workloads) == 0 {
			continue
		}
		why := ""
		if object.MinReplicas(object.NewWorkloadSet(slices.Concat(workloads, hpas)).Workloads...) == 1 {
			why = "may have just 1 replica"
		} else if node, count := onlyNode(object.PodsOf(f.Snapshot.Pods, server.Workloads...)); count > 1 {
			why = fmt.Sprintf("has all %d pods on node %s", count, node)
		}
		if why != "" {
			findings = append(findings, Finding{WebhookSingleReplica, Note, object.RefOf(workloads[0]).String(),
				fmt.Sprintf("it %s, and what webhook %s guards is refused while it is down", why,
					f.Webhooks.Remaining[at].Name), "set highAvailability: true"})
		}
	}
	return findings
}

// onlyNode counts the Ready pods if they share one node.
func onlyNode(pods []corev1.Pod) (node string, count int) {
	for _, pod := range pods {
		if health.PodReady(&pod) {
			if count > 0 && pod.Spec.NodeName != node {
				return "", 0
			}
			node, count = pod.Spec.NodeName, count+1
		}
	}
	return node, count
}

// StaleLeases finds Leases whose holder is named like a pod of one of the workloads, and is gone.
func StaleLeases(leases []*object.Object, pods []corev1.Pod, workloads []object.Ref) (findings Findings) {
	for _, lease := range leases {
		holder, _, _ := strings.Cut(object.String(lease.Object, "spec", "holderIdentity"), "_")
		wasPod := slices.ContainsFunc(workloads, func(workload object.Ref) bool {
			return workload.Namespace == lease.GetNamespace() && strings.HasPrefix(holder, workload.Name+"-") &&
				!strings.Contains(holder, "/")
		})
		if wasPod && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
			return pod.Namespace == lease.GetNamespace() && pod.Name == holder
		}) {
			findings = append(findings, Finding{LeaseStale, Note, object.RefOf(lease).String(),
				fmt.Sprintf("pod %s holds it and is gone, so its successor waits up to %d s", holder,
					object.Int(lease.Object, 0, "spec", "leaseDurationSeconds")),
				"wait, or run kubectl delete " + kubectlName(object.RefOf(lease))})
		}
	}
	return findings
}

// Deleting finds objects that are in deletion.
func Deleting(objects []*object.Object) (findings Findings) {
	for _, live := range objects {
		if ref := object.RefOf(live); live.GetDeletionTimestamp() != nil {
			findings = append(findings, Finding{Terminating, Warning, ref.String(), object.WhyNotGone(live),
				"kubectl describe " + kubectlName(ref)})
		}
	}
	return findings
}

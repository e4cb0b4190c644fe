package check

import (
	"cmp"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// outages finds the release's live webhooks, conversion webhooks and APIServices that cannot answer.
func outages(a *plan.Analysis) (findings Findings) {
	report := func(ref object.Ref, what string, service object.Ref, outage string) {
		_, known := a.Snapshot.Endpoints[service]
		if known && a.Snapshot.Live[service] == nil {
			findings = append(findings, Finding{WebhookOrphaned, Warning, ref.String(),
				fmt.Sprintf("%s calls %s, which is gone", what, service),
				repairCommand(a) + "; or, if its release was removed on purpose, take it out with kubectl edit " +
					kubectlName(ref)})
		} else if outage != "" {
			findings = append(findings, Finding{WebhookUnreachable, Warning, ref.String(),
				fmt.Sprintf("%s cannot answer (%s)", what, outage), repairCommand(a)})
		}
	}
	for _, hook := range a.Snapshot.Webhooks {
		if service, _ := hook.Service(); hook.InService() && a.Uses(hook) {
			report(hook.Configuration, "webhook "+hook.Name, service,
				cmp.Or(a.Outage(hook), caFault(hook.Spec.ClientConfig.CABundle, a.Snapshot.Time)))
		}
	}
	for _, t := range a.Targets {
		if t.Live == nil {
			continue
		}
		if service, _, calls := webhook.CalledService(t.Live); calls && t.Ref.Is(object.CRD) {
			report(t.Ref, "its conversion webhook", service, conversionOutage(a, t.Live, service))
		} else if calls && object.Condition(t.Live, "Available") == nil {
			report(t.Ref, "it", service, "not Available")
		}
	}
	return findings
}

// unverified tells of the webhooks that are not known to be down, and not known to work either.
func unverified(a *plan.Analysis) (findings Findings) {
	for _, id := range slices.SortedFunc(maps.Keys(a.Snapshot.Answers), webhook.ID.Compare) {
		answer, what := a.Snapshot.Answers[id], "webhook "+id.Name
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
func onlyReachable(a *plan.Analysis) (findings Findings) {
	for _, id := range slices.SortedFunc(maps.Keys(a.Snapshot.Answers), webhook.ID.Compare) {
		if answer := a.Snapshot.Answers[id]; answer.Proof == webhook.Reachable && id.Name != "" {
			message := "webhook " + id.Name + " takes connections, and its CA was not checked: " + answer.Detail
			findings = append(findings, notChecked(id, message))
		}
	}
	return findings
}

func notChecked(id webhook.ID, message string) Finding {
	return Finding{NotChecked, Note, id.Configuration.String(), message, "send it a request that it guards"}
}

func conversionOutage(a *plan.Analysis, crd *object.Object, service object.Ref) string {
	if a.Snapshot.LacksEndpoints(service) {
		return string(webhook.NoEndpoints)
	}
	if answer := a.Snapshot.Answers[webhook.ID{Configuration: object.RefOf(crd)}]; answer.Proof == webhook.Down {
		return string(webhook.FaultOf(answer.Detail))
	}
	bundle, _ := base64.StdEncoding.DecodeString(object.String(crd.Object, "spec", "conversion", "webhook",
		"clientConfig", "caBundle"))
	if len(bundle) == 0 {
		return "certificate: it has no CA"
	}
	return caFault(bundle, a.Snapshot.Time)
}

// caFault finds an expired CA, which an open connection hides from a probe.
func caFault(bundle []byte, now time.Time) string {
	fault := ""
	for block, rest := pem.Decode(bundle); block != nil; block, rest = pem.Decode(rest) {
		authority, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			continue
		}
		if authority.NotAfter.After(now) {
			return ""
		}
		fault = cmp.Or(fault, "certificate: its CA expired on "+authority.NotAfter.Format(time.DateOnly))
	}
	return fault
}

func singleReplicas(a *plan.Analysis) (findings Findings) {
	hpas := append(object.OfKind(desiredObjects(a.Desired), object.Autoscaler), a.Snapshot.Autoscalers...)
	for _, server := range a.Servers {
		at := slices.IndexFunc(a.Remaining, func(hook webhook.Webhook) bool {
			service, _ := hook.Service()
			return service == server.Service && hook.FailsClosed()
		})
		var workloads []*object.Object
		for _, ref := range server.Workloads {
			workloads = append(workloads, a.Target(ref).Object)
		}
		if workloads = object.OfKind(workloads, object.Deployment, object.StatefulSet); at < 0 || len(workloads) == 0 {
			continue
		}
		why := ""
		if object.MinReplicas(object.NewWorkloadSet(slices.Concat(workloads, hpas)).Workloads...) == 1 {
			why = "may have just 1 replica"
		} else if node, count := onlyNode(object.PodsOf(a.Snapshot.Pods, server.Workloads...)); count > 1 {
			why = fmt.Sprintf("has all %d pods on node %s", count, node)
		}
		if why != "" {
			findings = append(findings, Finding{WebhookSingleReplica, Note, object.RefOf(workloads[0]).String(),
				fmt.Sprintf("it %s, and what webhook %s guards is refused while it is down", why,
					a.Remaining[at].Name), "set highAvailability: true"})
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

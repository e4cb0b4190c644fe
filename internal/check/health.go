package check

import (
	"cmp"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// outages finds the release's live webhooks, conversion webhooks and APIServices that cannot answer.
func outages(p *plan.Plan) (findings Findings) {
	report := func(ref object.Ref, what string, service object.Ref, outage string) {
		_, known := p.Snapshot.Endpoints[service]
		if known && p.Snapshot.Live[service] == nil {
			findings = append(findings, Finding{WebhookOrphaned, Warning, ref.String(), fmt.Sprintf("%s calls %s, which is gone", what, service),
				repairCommand(p) + "; or, if its release was removed on purpose, take it out with kubectl edit " + kubectlName(ref)})
		} else if outage != "" {
			findings = append(findings, Finding{WebhookUnreachable, Warning, ref.String(), fmt.Sprintf("%s cannot answer (%s)", what, outage), repairCommand(p)})
		}
	}
	for _, hook := range p.Snapshot.Webhooks {
		if service, _ := hook.Service(); hook.InService() && p.Owns(hook) {
			report(hook.Configuration, "webhook "+hook.Name, service, cmp.Or(p.Outage(hook), caFault(hook.Spec.ClientConfig.CABundle, p.Snapshot.Time)))
		}
	}
	for _, t := range p.Targets {
		if t.Live == nil {
			continue
		}
		if service, _, calls := webhook.CalledService(t.Live); calls && t.Ref.Is(object.CRD) {
			report(t.Ref, "its conversion webhook", service, conversionOutage(p, t.Live, service))
		} else if calls && object.Condition(t.Live, "Available") == nil {
			report(t.Ref, "it", service, "not Available")
		}
	}
	return findings
}

// unchecked tells of the webhooks that are not known to be down, and not known to work either.
func unchecked(p *plan.Plan) (findings Findings) {
	for _, id := range slices.SortedFunc(maps.Keys(p.Snapshot.Answers), webhook.ID.Compare) {
		answer, what := p.Snapshot.Answers[id], "webhook "+id.Name
		if id.Name == "" {
			what = "its conversion webhook"
		}
		finding := Finding{NotChecked, Note, id.Configuration.String(), what + " was not checked: " + answer.Detail, "send it a request that it guards"}
		switch {
		case answer.Detail == webhook.NeedsProxy:
			finding.Severity, finding.Fix = Warning, "allow get on services/proxy"
		case answer.Proof == webhook.Reachable && id.Name != "" && p.Options.Mode == plan.Examine:
			finding.Message = what + " takes connections, and its CA was not checked: " + answer.Detail
		case answer.Proof != webhook.Unverified:
			continue
		}
		findings = append(findings, finding)
	}
	return findings
}

func conversionOutage(p *plan.Plan, crd *object.Object, service object.Ref) string {
	if endpoints, known := p.Snapshot.Endpoints[service]; known && endpoints.Ready() == 0 {
		return string(webhook.NoEndpoints)
	}
	if answer := p.Snapshot.Answers[webhook.ID{Configuration: object.RefOf(crd)}]; answer.Proof == webhook.Down {
		return string(webhook.FaultOf(answer.Detail))
	}
	bundle, _ := base64.StdEncoding.DecodeString(object.String(crd.Object, "spec", "conversion", "webhook", "clientConfig", "caBundle"))
	if len(bundle) == 0 {
		return "certificate: it has no CA"
	}
	return caFault(bundle, p.Snapshot.Time)
}

// caFault finds an expired CA, which an open connection hides from a probe.
func caFault(bundle []byte, now time.Time) string {
	authorities, err := cert.ParseCertsPEM(bundle)
	if err != nil || slices.ContainsFunc(authorities, func(authority *x509.Certificate) bool { return authority.NotAfter.After(now) }) {
		return ""
	}
	return "certificate: its CA expired on " + authorities[0].NotAfter.Format(time.DateOnly)
}

func singleReplicas(p *plan.Plan) (findings Findings) {
	hpas := append(object.OfKind(desiredObjects(p.Desired), object.Autoscaler), p.Snapshot.Autoscalers...)
	for _, server := range p.Servers {
		at := slices.IndexFunc(p.RemainingWebhooks(), func(hook webhook.Webhook) bool {
			service, _ := hook.Service()
			return service == server.Service && hook.FailsClosed()
		})
		var workloads []*object.Object
		for _, t := range server.Workloads {
			workloads = append(workloads, t.Object)
		}
		if workloads = object.OfKind(workloads, object.Deployment, object.StatefulSet); at < 0 || len(workloads) == 0 {
			continue
		}
		why := ""
		if object.MinReplicas(object.NewWorkloadSet(slices.Concat(workloads, hpas)).Workloads...) == 1 {
			why = "may have just 1 replica"
		} else if node, count := onlyNode(p.Snapshot.Pods, workloads); count > 1 {
			why = fmt.Sprintf("has all %d pods on node %s", count, node)
		}
		if why != "" {
			findings = append(findings, Finding{WebhookSingleReplica, Note, object.RefOf(workloads[0]).String(),
				fmt.Sprintf("it %s, and what webhook %s guards is refused while it is down", why, p.RemainingWebhooks()[at].Name), "set highAvailability: true"})
		}
	}
	return findings
}

// onlyNode counts the workloads' Ready pods if they share one node.
func onlyNode(pods []corev1.Pod, workloads []*object.Object) (node string, count int) {
	for _, pod := range pods {
		if object.PodReady(&pod) && slices.ContainsFunc(workloads, func(workload *object.Object) bool { return object.Runs(workload, &pod) }) {
			if count > 0 && pod.Spec.NodeName != node {
				return "", 0
			}
			node, count = pod.Spec.NodeName, count+1
		}
	}
	return node, count
}

// StaleLeases finds Leases whose holder is named like a pod of one of the workloads, and is gone.
func StaleLeases(leases []*object.Object, pods []corev1.Pod, workloads []*object.Object) (findings Findings) {
	for _, lease := range leases {
		holder, _, _ := strings.Cut(object.String(lease.Object, "spec", "holderIdentity"), "_")
		wasPod := slices.ContainsFunc(workloads, func(workload *object.Object) bool {
			return workload.GetNamespace() == lease.GetNamespace() && strings.HasPrefix(holder, workload.GetName()+"-") && !strings.Contains(holder, "/")
		})
		if wasPod && !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Namespace == lease.GetNamespace() && pod.Name == holder }) {
			findings = append(findings, Finding{LeaseStale, Note, object.RefOf(lease).String(),
				fmt.Sprintf("pod %s holds it and is gone, so its successor waits up to %d s", holder, object.Int(lease.Object, 0, "spec", "leaseDurationSeconds")),
				"wait, or run kubectl delete " + kubectlName(object.RefOf(lease))})
		}
	}
	return findings
}

// Deleting finds objects that are in deletion.
func Deleting(objects []*object.Object) (findings Findings) {
	for _, live := range objects {
		if ref := object.RefOf(live); live.GetDeletionTimestamp() != nil {
			findings = append(findings, Finding{Terminating, Warning, ref.String(), object.WhyNotGone(live), "kubectl describe " + kubectlName(ref)})
		}
	}
	return findings
}

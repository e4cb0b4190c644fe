package outage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// IsAgent reports whether other pods need a workload before they get a node, an address, or a call from the API server.
func IsAgent(workload *object.Object) bool {
	spec := object.Map(object.PodTemplate(workload), "spec")
	installsCNI := slices.ContainsFunc(object.Maps(spec, "volumes"), func(volume map[string]any) bool {
		return strings.Contains(object.String(volume, "hostPath", "path"), "/cni")
	})
	isCritical := strings.HasPrefix(object.String(spec, "priorityClassName"), "system-")
	return isTunnel(workload) || (object.Bool(spec, "hostNetwork") && (installsCNI || isCritical))
}

func isTunnel(workload *object.Object) bool {
	return object.PodLabels(workload)["k8s-app"] == "konnectivity-agent"
}

// agentNeeds are the starts of the agents. One that runs on each node comes before any pod with an address of its own.
func (g Graph) agentNeeds(workload *object.Object) (needs []Need) {
	onHostNetwork := object.Bool(object.PodTemplate(workload), "spec", "hostNetwork")
	pending := health.AnyPod(g.podsOf(workload), func(pod *corev1.Pod) bool { return isAlive(pod) && pod.Status.Phase == corev1.PodPending })
	for _, agent := range g.workloads(IsAgent) {
		if object.RefOf(agent) == object.RefOf(workload) {
			continue
		}
		atEveryStart := isTunnel(agent) || (object.KindOf(agent) == object.DaemonSet && !onHostNetwork && wantsPods(agent))
		// A pod that runs has had all that it needs of its node.
		runs := health.Of(agent).Ready() || (!isTunnel(agent) && health.AnyPod(g.podsOf(workload), func(pod *corev1.Pod) bool { return isAlive(pod) && health.PodRuns(pod) }))
		for _, need := range slices.Concat(g.podNeeds(agent), g.accountNeeds(agent, agent.GetNamespace())) {
			if !atEveryStart {
				need.When = max(need.When, AtSomeStarts)
			}
			isCreation := need.Pass.Resource == "pods" && need.Pass.Operations[0] == webhook.Create
			need.Met, need.Outstanding = runs, isCreation && !runs && (pending || isTunnel(agent))
			needs = append(needs, need)
		}
	}
	return needs
}

// wantsPods is false for a DaemonSet that is known to match no node.
func wantsPods(workload *object.Object) bool {
	if object.KindOf(workload) == object.DaemonSet {
		return object.Int(workload.Object, 0, "status", "observedGeneration") == 0 || object.Int(workload.Object, 0, "status", "desiredNumberScheduled") > 0
	}
	return object.Int(workload.Object, 1, "spec", "replicas") > 0
}

// mostNodes bounds the names in one exemption. Any one node is enough for a server.
const mostNodes = 20

// nodeNeeds are the writes that make a node fit for a workload, if none is.
func (g Graph) nodeNeeds(workload *object.Object) (needs []Need) {
	names, waits := g.nodesAwaitedBy(workload)
	if !waits {
		return nil
	}
	first := cmp.Or(cmp.Or(names...), "*")
	node, sender := object.NewRef(object.Node, "", first), orKubelets(controllers("node-controller", "cloud-node-controller", "cloud-controller-manager"))
	for _, agent := range g.workloads(IsAgent) {
		sender.Users = append(sender.Users, object.AccountOf(agent))
	}
	taints := g.need(AtSomeStarts, node, webhook.Pass{Sender: sender, Resource: "nodes", Operations: writes, Names: names}, nil)
	for _, name := range names {
		taints.Wakes = append(taints.Wakes, object.NewRef(object.Node, "", name))
	}
	lease := object.NewRef(object.Lease, corev1.NamespaceNodeLease, first)
	needs = []Need{taints,
		g.need(AtSomeStarts, node, webhook.Pass{Sender: sender, Resource: "nodes/status", Operations: updates, Names: names}, nil),
		g.need(AtSomeStarts, lease, webhook.Pass{Sender: kubelets(), Resource: "leases", Operations: writes, Names: names}, nil)}
	for n := range needs {
		needs[n].For, needs[n].Outstanding = object.RefOf(workload), true
	}
	return needs
}

// nodesAwaitedBy returns the nodes that would run a workload once they are Ready and untainted. It is false if one would now.
func (g Graph) nodesAwaitedBy(workload *object.Object) (names []string, waits bool) {
	pod := &corev1.Pod{Spec: object.NewWorkload(workload).Pod}
	affinity := nodeaffinity.GetRequiredNodeAffinity(pod)
	for _, node := range g.Nodes {
		if matches, _ := affinity.Match(&node); !matches || node.Spec.Unschedulable {
			continue
		}
		_, tainted := schedulinghelpers.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, pod.Spec.Tolerations, keepsPodsOff, false)
		ready := slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		})
		if ready && !tainted {
			return nil, false
		}
		names = append(names, node.Name)
	}
	// With no node at all, one has yet to register.
	return names[:min(len(names), mostNodes)], len(names) > 0 || (g.Nodes != nil && len(g.Nodes) == 0)
}

func keepsPodsOff(taint *corev1.Taint) bool {
	return taint.Effect != corev1.TaintEffectPreferNoSchedule
}

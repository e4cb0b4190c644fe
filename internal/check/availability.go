package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// Availability checks the budgets, autoscalers and affinities of a release or a whole cluster.
func Availability(objects []*object.Object, snapshot facts.Snapshot) Findings {
	set := object.NewWorkloadSet(objects)
	return slices.Concat(budgets(set), autoscalers(set, snapshot), affinities(set, snapshot))
}

func releaseAvailability(f *facts.Facts) Findings {
	// The release's own HPAs come first, and so count instead of their live forms.
	objects := desiredObjects(f.Desired)
	for _, hpa := range f.Snapshot.Autoscalers {
		if object.ReleaseOf(hpa) != f.Release.Name {
			objects = append(objects, hpa)
		}
	}
	others, findings := othersBudgets(f)
	return slices.Concat(Availability(append(objects, others...), f.Snapshot), findings, tooFewNodes(f))
}

func desiredObjects(desired []facts.Desired) []*object.Object {
	objects := make([]*object.Object, len(desired))
	for i, d := range desired {
		objects[i] = d.Object
	}
	return objects
}

func autoscalers(set object.WorkloadSet, snapshot facts.Snapshot) (findings Findings) {
	_, hasMetrics := snapshot.APIs.Preferred(schema.GroupKind{Group: "metrics.k8s.io", Kind: "PodMetrics"})
	for _, workload := range set.Workloads {
		hpa := workload.Autoscaler
		if hpa == nil {
			continue
		}
		for _, utilization := range hpa.Utilizations {
			if containers := utilization.ContainersWithoutRequest(workload.Pod); len(containers) > 0 {
				findings = append(findings, missingRequest(workload, containers[0], utilization.Resource))
			}
		}
		if len(hpa.Utilizations) > 0 && !hasMetrics && snapshot.Version != "" {
			findings = append(findings, Finding{HPANoMetrics, Note, hpa.Ref.String(),
				"the cluster serves no metrics.k8s.io, so it only keeps the replicas within their bounds",
				"install metrics-server"})
		}
	}
	return findings
}

func missingRequest(workload *object.Workload, container string, resource corev1.ResourceName) Finding {
	amount := "100Mi"
	if resource == corev1.ResourceCPU {
		amount = "100m"
	}
	return Finding{HPAMissingRequests, Warning, workload.Autoscaler.Ref.String(),
		fmt.Sprintf("it scales by %s utilization, and container %s of %s requests no %[1]s",
			resource, container, workload.Ref),
		fmt.Sprintf("kubectl set resources %s -c %s --requests=%s=%s",
			kubectlName(workload.Ref), shellWord(container), shellWord(string(resource)), amount)}
}

func affinities(set object.WorkloadSet, snapshot facts.Snapshot) (findings Findings) {
	for _, workload := range set.Workloads {
		topology, pods, ref := workload.AntiAffinityTopology(), object.MinReplicas(workload), workload.Ref
		if topology == "" || !ref.Is(object.Deployment) || pods == 0 || !mustSurge(workload.Strategy, pods) {
			continue
		}
		if snapshot.Nodes == nil {
			findings = append(findings, nodesUnknown(ref, snapshot))
		} else if domains := eligibleDomains(workload.Pod, snapshot.Nodes, topology); domains <= pods {
			const message = "its %d pods and a surge pod each need their own %s, and there are %d, so a rollout would hang"
			findings = append(findings, Finding{AffinityBlocksRollout, Warning, ref.String(),
				fmt.Sprintf(message, pods, topology, domains),
				"kubectl patch " + kubectlName(ref) + ` -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":1}}}}'`})
		}
	}
	return findings
}

func nodesUnknown(ref object.Ref, snapshot facts.Snapshot) Finding {
	const question = "whether there are enough nodes for it"
	if snapshot.Version == "" {
		return Finding{NotChecked, Note, ref.String(), question + " cannot be known offline", "run without --offline"}
	}
	return Finding{NotChecked, Warning, ref.String(), question + " was not checked", "allow list on nodes"}
}

// mustSurge reports whether a rollout can go on only by starting a pod before it stops one.
func mustSurge(strategy appsv1.DeploymentStrategy, pods int) bool {
	rolling, quarter := *cmp.Or(strategy.RollingUpdate, &appsv1.RollingUpdateDeployment{}), intstr.FromString("25%")
	unavailable, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(rolling.MaxUnavailable, &quarter), pods, false)
	surge, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(rolling.MaxSurge, &quarter), pods, true)
	return strategy.Type != appsv1.RecreateDeploymentStrategyType && unavailable == 0 && surge > 0
}

// drainTaints are what node autoscalers set in place of a cordon.
var drainTaints = []string{"ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption"}

// repelsForGood is false for the taints of a cordoned or NotReady node, so that a drain changes no finding.
func repelsForGood(taint *corev1.Taint) bool {
	return taint.Effect != corev1.TaintEffectPreferNoSchedule &&
		!strings.HasPrefix(taint.Key, "node.kubernetes.io/") && !slices.Contains(drainTaints, taint.Key)
}

// eligibleDomains counts the topology domains in which a pod may run.
func eligibleDomains(pod corev1.PodSpec, nodes []corev1.Node, topology string) int {
	required, domains := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: pod}), map[string]bool{}
	for _, node := range nodes {
		_, repelled := scheduling.FindMatchingUntoleratedTaint(
			logr.Discard(), node.Spec.Taints, pod.Tolerations, repelsForGood, true)
		if matches, _ := required.Match(&node); matches && !repelled {
			domains[cmp.Or(node.Labels[topology], node.Name)] = true
		}
	}
	return len(domains)
}

func tooFewNodes(f *facts.Facts) (findings Findings) {
	for _, t := range f.Targets {
		if !t.Rules.Spread {
			continue
		}
		workload := object.NewWorkload(t.Object)
		topology := cmp.Or(workload.AntiAffinityTopology(), corev1.LabelHostname)
		if f.Snapshot.Nodes == nil {
			findings = append(findings, nodesUnknown(t.Ref, f.Snapshot))
		} else if nodes := eligibleDomains(workload.Pod, f.Snapshot.Nodes, topology); nodes < 2 {
			const message = "high availability needs 2 nodes that it can run on, each with its own %s, and the cluster has %d"
			findings = append(findings, Finding{TooFewNodes, Error, t.Ref.String(),
				fmt.Sprintf(message, topology, nodes), "add a node, or set highAvailability: false"})
		}
	}
	return findings
}

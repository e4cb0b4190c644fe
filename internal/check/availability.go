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
	"github.com/staged-installer/installer/internal/plan"
)

// Availability checks the budgets, autoscalers and affinities of a release or a whole cluster.
func Availability(fleet plan.Fleet, snapshot plan.Snapshot) Findings {
	fleet = fleet.Where(func(o *object.Object) bool {
		return object.RefOf(o).Is(object.Deployment, object.StatefulSet, object.Autoscaler, object.DisruptionBudget)
	})
	return slices.Concat(budgets(fleet), autoscalers(fleet, snapshot), affinities(fleet, snapshot))
}

func releaseAvailability(p *plan.Plan) Findings {
	if p.Options.Mode != plan.Install {
		return nil
	}
	// The release's own HPAs come first, and so count instead of their live forms.
	live := plan.Fleet(p.Snapshot.Autoscalers).Where(func(hpa *object.Object) bool { return object.ReleaseOf(hpa) != p.Release.Name })
	others, findings := othersBudgets(p)
	return slices.Concat(Availability(slices.Concat(plan.FleetOf(p.Desired), live, others), p.Snapshot), findings, tooFewNodes(p))
}

func autoscalers(fleet plan.Fleet, snapshot plan.Snapshot) (findings Findings) {
	_, hasMetrics := snapshot.APIs.Preferred(schema.GroupKind{Group: "metrics.k8s.io", Kind: "PodMetrics"})
	for _, workload := range fleet.Scalable() {
		ref := object.RefOf(workload)
		hpa := fleet.AutoscalerOf(ref)
		if hpa == nil {
			continue
		}
		resources := plan.Utilizations(hpa)
		for _, used := range resources {
			if lacking := used.Lacking(workload); len(lacking) > 0 {
				resource, container := used.Resource, object.String(lacking[0], "name")
				findings = append(findings, Finding{HPAMissingRequests, Warning, object.RefOf(hpa).String(),
					fmt.Sprintf("it scales by %s utilization, and container %s of %s requests no %[1]s", resource, container, ref),
					fmt.Sprintf("kubectl set resources %s -c %s --requests=%s=%s", kubectlName(ref), shellWord(container), shellWord(resource), cmp.Or(map[string]string{"cpu": "100m"}[resource], "100Mi"))})
			}
		}
		if len(resources) > 0 && !hasMetrics && snapshot.Version != "" {
			findings = append(findings, Finding{HPANoMetrics, Note, object.RefOf(hpa).String(),
				"the cluster serves no metrics.k8s.io, so it only keeps the replicas within their bounds", "install metrics-server"})
		}
	}
	return findings
}

func affinities(fleet plan.Fleet, snapshot plan.Snapshot) (findings Findings) {
	for _, workload := range fleet.Scalable() {
		topology, size, ref := plan.ExclusiveTopology(workload), fleet.LeastSize(workload), object.RefOf(workload)
		if topology == "" || !ref.Is(object.Deployment) || size == 0 || !mustSurge(workload, size) {
			continue
		}
		if snapshot.Nodes == nil {
			findings = append(findings, nodesUnknown(ref, snapshot))
			continue
		}
		if domains := eligibleDomains(workload, snapshot.Nodes, topology); domains <= size {
			findings = append(findings, Finding{AffinityBlocksRollout, Warning, ref.String(),
				fmt.Sprintf("its %d pods and a surge pod each need their own %s, and there are %d, so a rollout would hang", size, topology, domains),
				"kubectl patch " + kubectlName(ref) + ` -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":1}}}}'`})
		}
	}
	return findings
}

func nodesUnknown(ref object.Ref, snapshot plan.Snapshot) Finding {
	if snapshot.Version == "" {
		return Finding{NotChecked, Note, ref.String(), "whether there are enough nodes for it cannot be known offline", "run without --offline"}
	}
	return Finding{NotChecked, Warning, ref.String(), "whether there are enough nodes for it was not checked", "allow list on nodes"}
}

// mustSurge reports whether a rollout can go on only by starting a pod before it stops one.
func mustSurge(deployment *object.Object, size int) bool {
	strategy, _ := object.As[appsv1.DeploymentStrategy](object.Map(deployment.Object, "spec", "strategy"))
	rolling, quarter := *cmp.Or(strategy.RollingUpdate, &appsv1.RollingUpdateDeployment{}), intstr.FromString("25%")
	unavailable, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(rolling.MaxUnavailable, &quarter), size, false)
	surge, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(rolling.MaxSurge, &quarter), size, true)
	return strategy.Type != appsv1.RecreateDeploymentStrategyType && unavailable == 0 && surge > 0
}

// drainTaints are what node autoscalers set in place of a cordon.
var drainTaints = []string{"ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption"}

// eligibleDomains counts where a workload's pods may run. A cordoned or NotReady node counts, so that a drain changes nothing.
func eligibleDomains(workload *object.Object, nodes []corev1.Node, topology string) int {
	template, _ := object.As[corev1.PodTemplateSpec](object.PodTemplate(workload))
	required, domains := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: template.Spec}), map[string]bool{}
	lasting := func(taint *corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/") && !slices.Contains(drainTaints, taint.Key)
	}
	for _, node := range nodes {
		_, repelled := scheduling.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, template.Spec.Tolerations, lasting, true)
		if matches, _ := required.Match(&node); matches && !repelled {
			domains[cmp.Or(node.Labels[topology], node.Name)] = true
		}
	}
	return len(domains)
}

func tooFewNodes(p *plan.Plan) (findings Findings) {
	for _, t := range p.Targets {
		if !t.Rules.Spread {
			continue
		}
		topology := cmp.Or(plan.ExclusiveTopology(t.Object), corev1.LabelHostname)
		if p.Snapshot.Nodes == nil {
			findings = append(findings, nodesUnknown(t.Ref, p.Snapshot))
		} else if nodes := eligibleDomains(t.Object, p.Snapshot.Nodes, topology); nodes < 2 {
			findings = append(findings, Finding{TooFewNodes, Error, t.Ref.String(),
				fmt.Sprintf("high availability needs 2 nodes that it can run on, each with its own %s, and the cluster has %d", topology, nodes), "add a node, or set highAvailability: false"})
		}
	}
	return findings
}

package object

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// WorkloadSet holds Deployments and StatefulSets, each linked to its autoscaler, and the budgets that cover them.
type WorkloadSet struct {
	Workloads []*Workload
	Budgets   []*PDB
}

// NewWorkloadSet picks the workloads, autoscalers and budgets out of a release's or a whole cluster's objects.
// Of two autoscalers for one workload, the first counts.
func NewWorkloadSet(objects []*Object) WorkloadSet {
	var set WorkloadSet
	autoscalers := OfKind(objects, Autoscaler)
	for _, o := range OfKind(objects, Deployment, StatefulSet) {
		workload := NewWorkload(o)
		if hpa := AutoscalerOf(autoscalers, workload.Ref); hpa != nil {
			workload.Autoscaler = NewHPA(hpa)
		}
		set.Workloads = append(set.Workloads, workload)
	}
	for _, o := range OfKind(objects, DisruptionBudget) {
		set.AddBudget(o)
	}
	return set
}

// AddBudget adds a PodDisruptionBudget and links it to the workloads that it covers.
func (s *WorkloadSet) AddBudget(o *Object) {
	budget := NewPDB(o)
	for _, workload := range s.Workloads {
		if budget.Covers(workload.Object) {
			budget.Workloads = append(budget.Workloads, workload)
		}
	}
	s.Budgets = append(s.Budgets, budget)
}

// BudgetsWidestFirst returns the budgets, ordered by the number of workloads that they cover.
func (s WorkloadSet) BudgetsWidestFirst() []*PDB {
	return slices.SortedStableFunc(slices.Values(s.Budgets), func(a, b *PDB) int {
		return len(b.Workloads) - len(a.Workloads)
	})
}

// BudgetsOf returns the budgets that cover a workload of the set, widest first.
func (s WorkloadSet) BudgetsOf(workload *Workload) []*PDB {
	return slices.DeleteFunc(s.BudgetsWidestFirst(), func(b *PDB) bool { return !slices.Contains(b.Workloads, workload) })
}

// Workload is a Deployment or StatefulSet. Its fields are read once, and do not follow later changes to Object.
type Workload struct {
	Ref             Ref
	Object          *Object
	Replicas        int
	CurrentReplicas int
	Pod             corev1.PodSpec
	// Strategy is zero for a StatefulSet.
	Strategy appsv1.DeploymentStrategy
	// Autoscaler is set by NewWorkloadSet, if an HPA scales the workload.
	Autoscaler *HPA
}

// NewWorkload converts a workload. A malformed part is read as far as possible, and left for the API server to refuse.
func NewWorkload(o *Object) *Workload {
	workload := &Workload{
		Ref:             RefOf(o),
		Object:          o,
		Replicas:        int(Int(o.Object, 1, "spec", "replicas")),
		CurrentReplicas: int(Int(o.Object, 0, "status", "replicas")),
	}
	workload.Pod, _ = As[corev1.PodSpec](Map(PodTemplate(o), "spec"))
	workload.Strategy, _ = As[appsv1.DeploymentStrategy](Map(o.Object, "spec", "strategy"))
	return workload
}

// MinReplicas returns how few pods the workloads may have together. An HPA never acts on a workload at zero.
func MinReplicas(workloads ...*Workload) (total int) {
	for _, workload := range workloads {
		if workload.Autoscaler != nil && workload.Replicas > 0 {
			total += workload.Autoscaler.MinReplicas
		} else {
			total += workload.Replicas
		}
	}
	return total
}

// AntiAffinityTopology returns the topology key in which no two of the workload's pods may share a domain, or "".
func (w *Workload) AntiAffinityTopology() string {
	if w.Pod.Affinity == nil || w.Pod.Affinity.PodAntiAffinity == nil {
		return ""
	}
	for _, term := range w.Pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		perRollout := slices.Contains(term.MatchLabelKeys, appsv1.DefaultDeploymentUniqueLabelKey)
		if !perRollout && compileSelector(term.LabelSelector).Matches(PodLabels(w.Object)) {
			return term.TopologyKey
		}
	}
	return ""
}

// compileSelector returns a selector that matches nothing in place of one that is absent or invalid.
func compileSelector(selector *metav1.LabelSelector) labels.Selector {
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return compiled
}

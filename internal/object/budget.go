package object

import (
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// PDB is a PodDisruptionBudget.
type PDB struct {
	Ref    Ref
	Object *Object
	Spec   policyv1.PodDisruptionBudgetSpec
	// ExpectedPods is the number of pods that the cluster counts for a live budget.
	ExpectedPods int
	// Workloads are those of a WorkloadSet that the budget covers.
	Workloads []*Workload

	selector labels.Selector
}

// NewPDB converts a budget. One with a malformed selector covers nothing.
func NewPDB(o *Object) *PDB {
	budget := &PDB{
		Ref:          RefOf(o),
		Object:       o,
		ExpectedPods: int(Int(o.Object, 0, "status", "expectedPods")),
		selector:     labels.Nothing(),
	}
	budget.Spec, _ = As[policyv1.PodDisruptionBudgetSpec](Map(o.Object, "spec"))
	// The selector is read on its own, since the conversion above stops at a malformed limit.
	if fields := Map(o.Object, "spec", "selector"); fields != nil {
		if selector, err := As[metav1.LabelSelector](fields); err == nil {
			budget.selector = compileSelector(&selector)
		}
	}
	return budget
}

// Covers reports whether the budget counts a workload's pods.
func (b *PDB) Covers(workload *Object) bool {
	return b.Ref.Namespace == workload.GetNamespace() && b.selector.Matches(PodLabels(workload))
}

// AllowedDisruptions returns how many of the healthy pods the budget lets go. Kubernetes rounds both percentages up.
func (b *PDB) AllowedDisruptions(healthy int) int {
	if b.Spec.MaxUnavailable != nil {
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(b.Spec.MaxUnavailable, healthy, true)
		return min(unavailable, healthy)
	}
	if b.Spec.MinAvailable == nil {
		return 0
	}
	available, _ := intstr.GetScaledValueFromIntOrPercent(b.Spec.MinAvailable, healthy, true)
	return max(healthy-available, 0)
}

// BlocksDrain reports whether the budget lets no pod go when its workloads are at their fewest replicas.
func (b *PDB) BlocksDrain() bool {
	pods := MinReplicas(b.Workloads...)
	return pods > 0 && b.AllowedDisruptions(pods) == 0
}

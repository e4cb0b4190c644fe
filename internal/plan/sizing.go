package plan

import (
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/staged-installer/installer/internal/object"
)

// Fleet is a set of workloads with their autoscalers, budgets and Services: a release's, or a whole cluster's.
type Fleet []*object.Object

// FleetOf returns the objects of a release.
func FleetOf(desired []Desired) Fleet {
	fleet := make(Fleet, len(desired))
	for i, d := range desired {
		fleet[i] = d.Object
	}
	return fleet
}

// Where returns the objects that pass a test.
func (f Fleet) Where(wanted func(*object.Object) bool) Fleet {
	return slices.DeleteFunc(slices.Clone(f), func(o *object.Object) bool { return !wanted(o) })
}

// Scalable returns the workloads that have a number of replicas.
func (f Fleet) Scalable() Fleet {
	return f.Where(func(o *object.Object) bool { return object.RefOf(o).Is(object.Deployment, object.StatefulSet) })
}

// Budgets returns the PodDisruptionBudgets.
func (f Fleet) Budgets() Fleet {
	return f.Where(func(o *object.Object) bool { return object.KindOf(o) == object.DisruptionBudget })
}

// WidestFirst sorts budgets by the number of workloads that they cover.
func (f Fleet) WidestFirst(budgets Fleet) Fleet {
	reach := map[*object.Object]int{}
	for _, budget := range budgets {
		reach[budget] = len(f.Covered(budget))
	}
	slices.SortStableFunc(budgets, func(a, b *object.Object) int { return reach[b] - reach[a] })
	return budgets
}

// AutoscalerOf returns a workload's HPA, or nil.
func (f Fleet) AutoscalerOf(workload object.Ref) *object.Object {
	if at := slices.IndexFunc(f, func(o *object.Object) bool { return object.KindOf(o) == object.Autoscaler && scales(o, workload) }); at >= 0 {
		return f[at]
	}
	return nil
}

func scales(hpa *object.Object, workload object.Ref) bool {
	target := object.Map(hpa.Object, "spec", "scaleTargetRef")
	return hpa.GetNamespace() == workload.Namespace && object.String(target, "kind") == workload.Kind && object.String(target, "name") == workload.Name
}

// LeastSize returns how few pods the workloads may have together: under an HPA, its minimum.
func (f Fleet) LeastSize(workloads ...*object.Object) (size int) {
	for _, workload := range workloads {
		replicas := object.Int(workload.Object, 1, "spec", "replicas")
		if hpa := f.AutoscalerOf(object.RefOf(workload)); hpa != nil && replicas > 0 {
			replicas = object.Int(hpa.Object, 1, "spec", "minReplicas")
		}
		size += int(replicas)
	}
	return size
}

// Covers reports whether a budget counts a workload's pods.
func Covers(budget, workload *object.Object) bool {
	fields := object.Map(budget.Object, "spec", "selector")
	return fields != nil && budget.GetNamespace() == workload.GetNamespace() && SelectsOwnPods(fields, workload)
}

// SelectsOwnPods reports whether a label selector picks a workload's pods.
func SelectsOwnPods(selector map[string]any, workload *object.Object) bool {
	typed, typeErr := object.As[metav1.LabelSelector](selector)
	compiled, err := metav1.LabelSelectorAsSelector(&typed)
	return typeErr == nil && err == nil && compiled.Matches(object.PodLabels(workload))
}

// Covered returns the workloads whose pods a budget counts.
func (f Fleet) Covered(budget *object.Object) Fleet {
	return f.Scalable().Where(func(workload *object.Object) bool { return Covers(budget, workload) })
}

// AllowedDisruptions returns how many of size healthy pods a budget lets go. Kubernetes rounds both percentages up.
func AllowedDisruptions(budget *object.Object, size int) int {
	spec, _ := object.As[policyv1.PodDisruptionBudgetSpec](object.Map(budget.Object, "spec"))
	if spec.MaxUnavailable != nil {
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(spec.MaxUnavailable, size, true)
		return min(unavailable, size)
	}
	if spec.MinAvailable == nil {
		return 0
	}
	available, _ := intstr.GetScaledValueFromIntOrPercent(spec.MinAvailable, size, true)
	return max(size-available, 0)
}

// BlocksDrain reports whether a budget lets no pod go when its workloads are at their least size.
func (f Fleet) BlocksDrain(budget *object.Object) bool {
	size := f.LeastSize(f.Covered(budget)...)
	return size > 0 && AllowedDisruptions(budget, size) == 0
}

// Utilization is a resource whose requests an HPA divides by: those of one container, or for "" of all.
type Utilization struct{ Resource, Container string }

// Utilizations returns those that an HPA scales by.
func Utilizations(hpa *object.Object) []Utilization {
	metrics := object.Maps(hpa.Object, "spec", "metrics")
	if len(metrics) == 0 {
		return []Utilization{{Resource: "cpu"}}
	}
	var used []Utilization
	for _, metric := range metrics {
		for _, source := range []map[string]any{object.Map(metric, "resource"), object.Map(metric, "containerResource")} {
			if object.String(source, "target", "type") == "Utilization" || source["targetAverageUtilization"] != nil {
				used = append(used, Utilization{object.String(source, "name"), object.String(source, "container")})
			}
		}
	}
	return used
}

// Lacking returns the workload's containers that would have to request the resource. A limit counts as a request.
func (u Utilization) Lacking(workload *object.Object) []map[string]any {
	requests := func(holder map[string]any) bool {
		return object.Value(holder, "resources", "requests", u.Resource) != nil || object.Value(holder, "resources", "limits", u.Resource) != nil
	}
	pod := object.Map(object.PodTemplate(workload), "spec")
	if u.Container == "" && requests(pod) {
		return nil
	}
	return slices.DeleteFunc(object.Maps(pod, "containers"), func(container map[string]any) bool {
		return requests(container) || (u.Container != "" && u.Container != object.String(container, "name"))
	})
}

// ExclusiveTopology returns the topology in which no two of a workload's pods may share a domain, or "".
func ExclusiveTopology(workload *object.Object) string {
	for _, term := range object.Maps(object.PodTemplate(workload), "spec", "affinity", "podAntiAffinity", "requiredDuringSchedulingIgnoredDuringExecution") {
		perRollout := slices.Contains(object.Strings(term, "matchLabelKeys"), "pod-template-hash")
		if selector := object.Map(term, "labelSelector"); selector != nil && !perRollout && SelectsOwnPods(selector, workload) {
			return object.String(term, "topologyKey")
		}
	}
	return ""
}

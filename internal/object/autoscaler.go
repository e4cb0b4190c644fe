package object

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
)

// Scales reports whether o is an HPA whose target is the workload.
func Scales(o *Object, workload Ref) bool {
	target := Map(o.Object, "spec", "scaleTargetRef")
	return String(target, "name") == workload.Name && String(target, "kind") == workload.Kind &&
		o.GetNamespace() == workload.Namespace && KindOf(o) == Autoscaler
}

// AutoscalerOf returns the first of the objects that is the workload's HPA, or nil.
func AutoscalerOf(objects []*Object, workload Ref) *Object {
	for _, o := range objects {
		if Scales(o, workload) {
			return o
		}
	}
	return nil
}

// HPA is a HorizontalPodAutoscaler of autoscaling/v1 or v2.
type HPA struct {
	Ref         Ref
	Object      *Object
	MinReplicas int
	// Utilizations are the metrics that need a resource request.
	Utilizations []Utilization
}

// Utilization is a resource whose use an HPA divides by the request of one container, or for "" of the whole pod.
type Utilization struct {
	Resource  corev1.ResourceName
	Container string
}

// NewHPA converts an autoscaler. A malformed metric is passed over, and left for the API server to refuse.
func NewHPA(o *Object) *HPA {
	hpa := &HPA{Ref: RefOf(o), Object: o, MinReplicas: int(Int(o.Object, 1, "spec", "minReplicas"))}
	metrics := Maps(o.Object, "spec", "metrics")
	if len(metrics) == 0 {
		// CPU is the only metric of v1, and the default of v2.
		hpa.Utilizations = []Utilization{{Resource: corev1.ResourceCPU}}
	}
	for _, fields := range metrics {
		metric, _ := As[autoscalingv2.MetricSpec](fields)
		if m := metric.Resource; m != nil && m.Target.Type == autoscalingv2.UtilizationMetricType {
			hpa.Utilizations = append(hpa.Utilizations, Utilization{Resource: m.Name})
		}
		if m := metric.ContainerResource; m != nil && m.Target.Type == autoscalingv2.UtilizationMetricType {
			hpa.Utilizations = append(hpa.Utilizations, Utilization{Resource: m.Name, Container: m.Container})
		}
	}
	return hpa
}

// ContainersWithoutRequest names the containers that must request the resource before an HPA can measure it.
func (u Utilization) ContainersWithoutRequest(pod corev1.PodSpec) []string {
	if u.Container == "" && pod.Resources != nil && u.requestedBy(*pod.Resources) {
		return nil
	}
	var names []string
	for _, container := range MainContainers(pod) {
		if (u.Container == "" || u.Container == container.Name) && !u.requestedBy(container.Resources) {
			names = append(names, container.Name)
		}
	}
	return names
}

// requestedBy counts a limit too, since it is the default for the request. An absent or null quantity has no format.
func (u Utilization) requestedBy(resources corev1.ResourceRequirements) bool {
	return resources.Requests[u.Resource].Format != "" || resources.Limits[u.Resource].Format != ""
}

package object

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Selects reports whether a Service, which may be nil, sends traffic to a workload's pods.
func Selects(service, workload *Object) bool {
	return workload != nil && selectsLabels(service, workload.GetNamespace(), PodLabels(workload))
}

// SelectsPod reports whether a Service, which may be nil, sends traffic to a pod.
func SelectsPod(service *Object, pod *corev1.Pod) bool {
	return selectsLabels(service, pod.Namespace, pod.Labels)
}

func selectsLabels(service *Object, namespace string, set labels.Set) bool {
	if service == nil || service.GetNamespace() != namespace {
		return false
	}
	selector := StringMap(service.Object, "spec", "selector")
	return len(selector) > 0 && labels.SelectorFromValidatedSet(selector).Matches(set)
}

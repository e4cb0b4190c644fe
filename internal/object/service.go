package object

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Selects reports whether a Service, which may be nil, sends traffic to a workload's pods.
func Selects(service, workload *Object) bool {
	return service != nil && workload != nil && service.GetNamespace() == workload.GetNamespace() &&
		SelectorMatches(SelectorOf(service), PodLabels(workload))
}

// SelectorOf returns the selector of a Service, which may be nil.
func SelectorOf(service *Object) labels.Set {
	if service == nil {
		return nil
	}
	return StringMap(service.Object, "spec", "selector")
}

// SelectorMatches reports whether a Service's selector picks a pod. An empty one picks none.
func SelectorMatches(selector, podLabels labels.Set) bool {
	return len(selector) > 0 && labels.SelectorFromValidatedSet(selector).Matches(podLabels)
}

// IsExternalName reports whether a Service, which may be nil, is an alias that has no endpoints.
func IsExternalName(service *Object) bool {
	return service != nil && String(service.Object, "spec", "type") == string(corev1.ServiceTypeExternalName)
}

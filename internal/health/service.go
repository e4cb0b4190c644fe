package health

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/object"
)

// Endpoints are the slices of one Service.
type Endpoints []discoveryv1.EndpointSlice

// Ready counts the endpoints that take traffic.
func (e Endpoints) Ready() int {
	ready := 0
	for _, slice := range e {
		for _, endpoint := range slice.Endpoints {
			if len(slice.Ports) > 0 && ptr.Deref(endpoint.Conditions.Ready, true) {
				ready++
			}
		}
	}
	return ready
}

// deadNodeAfter is how long past its grace period a pod may linger before its node is taken for dead.
const deadNodeAfter = 15 * time.Second

// Service is a Service that the API server calls, and what lies behind it at one time.
type Service struct {
	// Selectors holds the selector of the Service, and the one that it had before the run.
	Selectors []labels.Set
	// Retired are deleted workloads, whose pods the garbage collector may not have reached.
	Retired []object.Ref
	// Pods holds all pods of the namespace.
	Pods      []corev1.Pod
	Endpoints Endpoints
	Time      time.Time
}

// Status is ready once only new pods can answer. The API server keeps calling a terminating pod
// over its open connection, so until that pod is gone a probe proves nothing.
func (s Service) Status() Status {
	ready := map[string]bool{}
	for _, pod := range s.Pods {
		ready[pod.Name] = PodReady(&pod)
		if s.selects(&pod) && s.isLeaving(&pod) && s.mayAnswer(&pod) {
			return Status{Reason: "old pod " + pod.Name + " may still answer until it is gone"}
		}
	}
	if s.Endpoints.Ready() == 0 {
		return Status{Reason: "no endpoints: no Ready pod matches the Service's selector and ports"}
	}
	for _, slice := range s.Endpoints {
		for _, endpoint := range slice.Endpoints {
			to := endpoint.TargetRef
			if to != nil && to.Kind == object.Pod.Kind && !ready[to.Name] && ptr.Deref(endpoint.Conditions.Ready, false) {
				return Status{Reason: "old pod " + to.Name + " is still an endpoint"}
			}
		}
	}
	return Status{}
}

func (s Service) selects(pod *corev1.Pod) bool {
	return slices.ContainsFunc(s.Selectors, func(selector labels.Set) bool {
		return object.SelectorMatches(selector, pod.Labels)
	})
}

func (s Service) isLeaving(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp != nil ||
		slices.ContainsFunc(s.Retired, func(workload object.Ref) bool { return object.Runs(workload, pod) })
}

func (s Service) mayAnswer(pod *corev1.Pod) bool {
	return PodRuns(pod) && (pod.DeletionTimestamp == nil || s.Time.Sub(pod.DeletionTimestamp.Time) < deadNodeAfter)
}

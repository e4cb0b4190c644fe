package health

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/object"
)

// OfWorkload is Of for a workload whose pods are known. A pod's state says more than a count of replicas.
func OfWorkload(live *object.Object, pods []corev1.Pod) Status {
	status := Of(live)
	if status.Ready() || status.Failed {
		return status
	}
	for _, pod := range pods {
		if PodReady(&pod) || pod.DeletionTimestamp != nil {
			continue
		}
		status = Status{Reason: "pod " + pod.Name + ": " + PodState(&pod)}
		if r := rolloutOf(live); r.observed && r.heldBy != "" && r.desired-r.updated <= r.held && isOld(live, &pod) {
			status.Reason += "; the workload leaves it at the old revision, because " + r.heldBy
			status.Failed = lacksImageForGood(&pod)
		}
		break
	}
	return status
}

// RollingOut reports whether a workload's controller is still replacing pods, or has not seen its spec.
func RollingOut(live *object.Object) bool {
	if Of(live).Manual != "" {
		return false
	}
	fields := object.Map(live.Object, "status")
	if object.KindOf(live) == object.DaemonSet {
		status, _ := object.As[appsv1.DaemonSetStatus](fields)
		return status.ObservedGeneration < live.GetGeneration() ||
			status.UpdatedNumberScheduled < status.DesiredNumberScheduled
	}
	// A StatefulSet's status has the same counts as a Deployment's.
	status, _ := object.As[appsv1.DeploymentStatus](fields)
	return status.ObservedGeneration < live.GetGeneration() || status.UpdatedReplicas < status.Replicas
}

// PodsRefused returns the message with which the API server refuses a workload's pods, if it does.
func PodsRefused(live *object.Object) (message string, refused bool) {
	condition, refused := conditionsOf(live).holds(string(appsv1.DeploymentReplicaFailure))
	return condition.Message, refused
}

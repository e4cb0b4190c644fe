package health

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Explains reports whether a warning is about what holds a pod up now, and not about something that it has got past.
func Explains(pod *corev1.Pod, warning corev1.Event) bool {
	state := PodState(pod)
	reason, _, _ := strings.Cut(state, ":")
	failedProbe := warning.Reason == "Unhealthy"
	switch {
	case strings.Contains(reason, "Image"):
		return strings.Contains(warning.Message, `image "`) && warning.Reason != "BackOff"
	case reason == "ContainerCreating", reason == "pending" && pod.Spec.NodeName != "":
		return !failedProbe && warning.Reason != "FailedScheduling" && warning.Reason != "BackOff"
	case reason == "terminating":
		return warning.Reason == "FailedKillPod" || warning.Reason == "FailedPreStopHook"
	case state == runningNotReady:
		return failedProbe
	case PodCrashed(pod):
		// The kubelet ends a container for any probe but that of readiness.
		return (failedProbe && !strings.HasPrefix(warning.Message, "Readiness")) || warning.Reason == "FailedPostStartHook"
	}
	return false
}

package health

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestOnlyAWarningAboutThePresentStateExplains(t *testing.T) {
	warnings := []corev1.Event{
		{Reason: "FailedScheduling", Message: "0/1 nodes are available"},
		{Reason: "FailedMount", Message: `secret "tls" not found`},
		{Reason: "Failed", Message: `Failed to pull image "a": not found`},
		{Reason: "Unhealthy", Message: "Readiness probe failed"},
		{Reason: "Unhealthy", Message: "Liveness probe failed"},
		{Reason: "BackOff", Message: "Back-off restarting failed container"},
	}
	for waiting, want := range map[string][]int{"ContainerCreating": {1, 2}, "ImagePullBackOff": {2}, "CrashLoopBackOff": {4}, "": {3, 4}} {
		container := corev1.ContainerStatus{RestartCount: 1}
		if waiting != "" {
			container.State.Waiting = &corev1.ContainerStateWaiting{Reason: waiting, Message: "more"}
		}
		pod := &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{container}}}
		var got []int
		for i, warning := range warnings {
			if Explains(pod, warning) {
				got = append(got, i)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got warnings %v, want %v", waiting, got, want)
		}
	}
}

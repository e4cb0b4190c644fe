package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/object"
)

// PodReady reports whether a pod takes traffic and is not being deleted.
func PodReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// PodEnded reports whether a pod will never run a container again.
func PodEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// PodRuns reports whether a container of the pod is running, and so may answer.
func PodRuns(pod *corev1.Pod) bool {
	return slices.ContainsFunc(mainStatuses(pod), func(status corev1.ContainerStatus) bool {
		return status.State.Running != nil
	})
}

// PodStopping reports whether a pod is being deleted and still runs.
func PodStopping(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil && PodRuns(pod) }

// PodCrashed reports whether a pod is not Ready, and has had a container end.
func PodCrashed(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && !PodReady(pod) &&
		slices.ContainsFunc(mainStatuses(pod), func(status corev1.ContainerStatus) bool {
			return status.RestartCount > 0 || status.State.Terminated != nil
		})
}

var backOffReasons = []string{"CrashLoopBackOff", "CreateContainerConfigError", "ErrImagePull", "ImagePullBackOff"}

// BackingOff reports whether the kubelet is waiting before it tries a container of the pod again.
func BackingOff(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && !PodEnded(pod) &&
		slices.ContainsFunc(ContainerStatuses(pod), func(status corev1.ContainerStatus) bool {
			if ended := status.State.Terminated; ended != nil {
				return ended.ExitCode != 0
			}
			return status.State.Waiting != nil && slices.Contains(backOffReasons, status.State.Waiting.Reason)
		})
}

// lacksImageForGood reports whether the kubelet will never get the image of one of a pod's containers.
func lacksImageForGood(pod *corev1.Pod) bool {
	return slices.ContainsFunc(ContainerStatuses(pod), func(status corev1.ContainerStatus) bool {
		waiting := status.State.Waiting
		return waiting != nil && (waiting.Reason == "InvalidImageName" || waiting.Reason == "ErrImageNeverPull")
	})
}

// cannotStart reports whether a pod has failed to start, as against one that is slow to.
func cannotStart(pod *corev1.Pod) bool {
	return BackingOff(pod) || lacksImageForGood(pod) || Unschedulable(pod)
}

// Unschedulable reports whether the scheduler has found no node for a pod.
func Unschedulable(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable
	})
}

// AnyPod reports whether a test holds for one of the pods.
func AnyPod(pods []corev1.Pod, test func(*corev1.Pod) bool) bool {
	for i := range pods {
		if test(&pods[i]) {
			return true
		}
	}
	return false
}

// ContainerStatuses returns the states of a pod's init containers and containers.
func ContainerStatuses(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

// mainStatuses returns the states of a pod's containers and native sidecars.
func mainStatuses(pod *corev1.Pod) []corev1.ContainerStatus {
	main := object.MainContainers(pod.Spec)
	sidecars := slices.DeleteFunc(slices.Clone(pod.Status.InitContainerStatuses), func(status corev1.ContainerStatus) bool {
		return !slices.ContainsFunc(main, func(container corev1.Container) bool { return container.Name == status.Name })
	})
	return append(sidecars, pod.Status.ContainerStatuses...)
}

// Restarts counts the restarts of all of a pod's containers.
func Restarts(pod *corev1.Pod) (count int32) {
	for _, container := range ContainerStatuses(pod) {
		count += container.RestartCount
	}
	return count
}

const runningNotReady = "running, not Ready"

// PodState describes a pod in a few words.
func PodState(pod *corev1.Pod) string {
	if pod.DeletionTimestamp != nil {
		return "terminating"
	}
	for _, container := range ContainerStatuses(pod) {
		if waiting := container.State.Waiting; waiting != nil && waiting.Reason != "PodInitializing" {
			return joinReason(waiting.Reason, waiting.Message)
		}
		if ended := container.State.Terminated; ended != nil && ended.ExitCode != 0 {
			return fmt.Sprintf("crashed with exit code %d", ended.ExitCode)
		}
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return "not scheduled: " + condition.Message
		}
	}
	if pod.Status.Phase == corev1.PodRunning && !PodReady(pod) {
		return runningNotReady
	}
	return strings.ToLower(string(pod.Status.Phase))
}

// startTime is how long a pod counts as being on its way.
const startTime = 30 * time.Second

// IsStarting reports whether a pod is too young for anything to be wrong with it.
func IsStarting(pod *corev1.Pod, now time.Time) bool {
	return now.Sub(pod.CreationTimestamp.Time) < startTime
}

// CrashedBefore reports whether a pod is backing off from a try that began before a time.
func CrashedBefore(pod *corev1.Pod, when time.Time) bool {
	return BackingOff(pod) && slices.ContainsFunc(ContainerStatuses(pod), func(status corev1.ContainerStatus) bool {
		ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
		return ended != nil && ended.ExitCode != 0 && ended.StartedAt.Time.Before(when)
	})
}

// RunsSince returns when the longest-running container of a pod started. It is zero unless all run.
func RunsSince(pod *corev1.Pod) (since time.Time) {
	for _, status := range mainStatuses(pod) {
		running := status.State.Running
		if running == nil {
			return time.Time{}
		} else if since.IsZero() || running.StartedAt.Time.Before(since) {
			since = running.StartedAt.Time
		}
	}
	return since
}

// Stalls reports whether a pod that has a node and its images is not Ready, and returns how long its probes say that a start may take.
// Such a pod waits in an init container, crashes, lacks a volume or a key, or fails its probe.
func Stalls(pod *corev1.Pod) (allowance time.Duration, stalls bool) {
	for _, container := range object.MainContainers(pod.Spec) {
		if probe := container.ReadinessProbe; probe != nil {
			allowance = max(allowance, time.Duration(probe.InitialDelaySeconds)*time.Second)
		}
		if probe := container.StartupProbe; probe != nil {
			allowance = max(allowance, time.Duration(probe.InitialDelaySeconds+probe.PeriodSeconds)*time.Second)
		}
	}
	hasStarted := slices.ContainsFunc(ContainerStatuses(pod), func(status corev1.ContainerStatus) bool {
		waiting := status.State.Waiting
		return status.State.Running != nil || status.RestartCount > 0 || (waiting != nil && waiting.Reason == "CreateContainerConfigError")
	})
	// Volumes are mounted before the sandbox is made, and images are pulled after that.
	lacksSandbox := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReadyToStartContainers && c.Status == corev1.ConditionFalse
	})
	return allowance, (hasStarted || lacksSandbox) && pod.DeletionTimestamp == nil && !PodEnded(pod) && !PodReady(pod)
}

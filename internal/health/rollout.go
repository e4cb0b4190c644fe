package health

import (
	"fmt"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/staged-installer/installer/internal/object"
)

// rollout is how far a workload's controller has got, whatever its kind.
type rollout struct {
	observed                bool
	desired, updated, ready int32
	// heldBy names the setting that keeps the controller from replacing old pods, and held counts those pods.
	heldBy string
	held   int32
	paused bool
}

const onDelete = "its strategy is OnDelete"

func rolloutOf(live *object.Object) rollout {
	switch object.KindOf(live) {
	case object.Deployment:
		d, _ := object.As[appsv1.Deployment](countsOf(live))
		r := rollout{
			observed: d.Status.ObservedGeneration >= d.Generation, desired: ptr.Deref(d.Spec.Replicas, 1),
			updated: d.Status.UpdatedReplicas, ready: d.Status.AvailableReplicas, paused: d.Spec.Paused,
		}
		return r.holding(d.Spec.Paused, "it is paused", r.desired)
	case object.StatefulSet:
		s, _ := object.As[appsv1.StatefulSet](countsOf(live))
		r := rollout{
			observed: s.Status.ObservedGeneration >= s.Generation, desired: ptr.Deref(s.Spec.Replicas, 1),
			updated: s.Status.UpdatedReplicas, ready: s.Status.ReadyReplicas,
		}
		partition := partitionOf(s)
		if s.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
			return r.holding(true, onDelete, r.desired)
		}
		return r.holding(partition > 0, fmt.Sprintf("its partition is %d", partition), partition)
	case object.DaemonSet:
		d, _ := object.As[appsv1.DaemonSet](countsOf(live))
		r := rollout{
			observed: d.Status.ObservedGeneration >= d.Generation, desired: d.Status.DesiredNumberScheduled,
			updated: d.Status.UpdatedNumberScheduled, ready: d.Status.NumberAvailable,
		}
		return r.holding(d.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType, onDelete, r.desired)
	case object.ReplicationController:
		c, _ := object.As[corev1.ReplicationController](countsOf(live))
		desired := ptr.Deref(c.Spec.Replicas, 1)
		return rollout{
			observed: c.Status.ObservedGeneration >= c.Generation, desired: desired, updated: desired, ready: c.Status.AvailableReplicas,
		}
	}
	return rollout{}
}

// countsOf leaves out the pod template and the field managers, which take most of the time to convert.
func countsOf(live *object.Object) map[string]any {
	spec := maps.Clone(object.Map(live.Object, "spec"))
	delete(spec, "template")
	return map[string]any{"metadata": map[string]any{"generation": live.GetGeneration()}, "spec": spec, "status": live.Object["status"]}
}

func partitionOf(set appsv1.StatefulSet) int32 {
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		return ptr.Deref(rolling.Partition, 0)
	}
	return 0
}

func (r rollout) holding(holds bool, setting string, pods int32) rollout {
	if holds {
		r.heldBy, r.held = setting, min(pods, r.desired)
	}
	return r
}

// status is for a rollout that a setting holds. kstatus waits for ever for some of those, and not at all for others.
func (r rollout) status() Status {
	old := r.desired - r.updated
	switch {
	case !r.observed:
		return Status{Reason: notObserved}
	case old > r.held:
		return Status{Reason: fmt.Sprintf("Updated: %d/%d", r.updated, r.desired-r.held)}
	case r.paused && r.updated == 0 && r.ready == 0 && r.desired > 0:
		return Status{Manual: "it is paused, and has no ready pod"}
	case r.ready < r.desired:
		return Status{Reason: fmt.Sprintf("Ready: %d/%d", r.ready, r.desired)}
	case old > 0:
		return Status{Manual: fmt.Sprintf("%s, so the old revision still runs in %d of %d pods", r.heldBy, old, r.desired)}
	}
	return Status{}
}

// Observed reports whether a workload's controller has seen its present spec.
func Observed(live *object.Object) bool { return live != nil && rolloutOf(live).observed }

// BlocksRollout reports whether a pod is broken and of an old revision, and only its deletion brings the new one.
// A StatefulSet's controller waits for such a pod to become Ready before it replaces it.
func BlocksRollout(live *object.Object, pod *corev1.Pod) bool {
	return MayBlockRollout(live, pod) && isOld(live, pod)
}

// MayBlockRollout is BlocksRollout for a workload that is about to get a new revision.
func MayBlockRollout(live *object.Object, pod *corev1.Pod) bool {
	if PodReady(pod) || pod.DeletionTimestamp != nil {
		return false
	}
	if rolloutOf(live).heldBy == onDelete {
		return cannotStart(pod) // While a pod runs, its deletion is a person's decision.
	}
	set, _ := object.As[appsv1.StatefulSet](countsOf(live))
	var ordinal int32
	_, _ = fmt.Sscan(pod.Labels[appsv1.PodIndexLabel], &ordinal)
	return object.KindOf(live) == object.StatefulSet && ordinal >= partitionOf(set)
}

// isOld reports whether a pod is known to be of an earlier revision than its workload.
func isOld(live *object.Object, pod *corev1.Pod) bool {
	switch object.KindOf(live) {
	case object.StatefulSet:
		return pod.Labels[appsv1.StatefulSetRevisionLabel] != object.String(live.Object, "status", "updateRevision")
	case object.DaemonSet:
		return pod.Labels["pod-template-generation"] != live.GetAnnotations()[appsv1.DeprecatedTemplateGeneration]
	}
	return rolloutOf(live).updated == 0
}

// MinUptime is how long a container without a readiness probe must run. It is Ready from its start, even if it then crashes.
const MinUptime = 3 * time.Second

// LacksProbe reports whether a workload has a container whose readiness says nothing.
func LacksProbe(workload *object.Object) bool {
	spec, _ := object.As[corev1.PodSpec](object.Map(object.PodTemplate(workload), "spec"))
	return slices.ContainsFunc(object.MainContainers(spec), lacksProbe)
}

func lacksProbe(container corev1.Container) bool { return container.ReadinessProbe == nil }

// JustStarted reports whether a pod has a container without a readiness probe that has not been up for MinUptime.
func JustStarted(pod *corev1.Pod, now time.Time) bool {
	if pod.DeletionTimestamp != nil || PodEnded(pod) {
		return false
	}
	containers := object.MainContainers(pod.Spec)
	return slices.ContainsFunc(mainStatuses(pod), func(status corev1.ContainerStatus) bool {
		at := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == status.Name })
		// The kubelet rounds its times down to a second.
		return at >= 0 && lacksProbe(containers[at]) &&
			(status.State.Running == nil || now.Sub(upSince(pod, containers[at], status)) < MinUptime+time.Second/2)
	})
}

// upSince returns when a running container started or, if it has a startup probe, when its pod became Ready after that.
func upSince(pod *corev1.Pod, container corev1.Container, status corev1.ContainerStatus) time.Time {
	since := status.State.Running.StartedAt.Time
	for _, condition := range pod.Status.Conditions {
		if container.StartupProbe != nil && condition.Type == corev1.PodReady && condition.LastTransitionTime.After(since) {
			since = condition.LastTransitionTime.Time
		}
	}
	return since
}

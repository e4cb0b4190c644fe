// Package health says whether an object is ready, why not, and whether waiting can help.
// It is pure: it has no client and no clock.
package health

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// Status is how an object stands. The zero value means that it is ready.
type Status struct {
	// Reason says why the object is not ready.
	Reason string
	// Failed means that waiting cannot help.
	Failed bool
	// Manual says why a workload that is ready keeps old pods until a person acts.
	Manual string
	// Unproven says why an object counts as ready, although nothing shows that it works.
	Unproven string
}

// Ready reports whether nothing is left to wait for.
func (s Status) Ready() bool { return s.Reason == "" }

// HasStatus reports whether an object of this kind can exist and not be ready.
func HasStatus(ref object.Ref) bool {
	return !ref.IsBuiltIn() || (ref.IsWorkload() && !ref.Is(object.CronJob)) ||
		ref.Is(object.CRD, object.APIService, object.VolumeClaim)
}

// Of returns the status of a live object, which is nil if it does not exist.
func Of(live *object.Object) Status {
	if live == nil {
		return Status{Reason: "does not exist"}
	}
	switch object.KindOf(live) {
	case object.Job:
		return ofJob(live)
	case object.APIService:
		return Status{Reason: conditionsOf(live).lack("Available")}
	case object.CRD:
		return ofCRD(conditionsOf(live))
	case object.Pod:
		// kstatus calls a pod ready that has ended in failure.
		if pod, _ := object.As[corev1.Pod](live.Object); pod.Status.Phase == corev1.PodFailed {
			return Status{Reason: PodState(&pod), Failed: true}
		}
	case object.Deployment, object.StatefulSet, object.DaemonSet:
		if rollout := rolloutOf(live); rollout.heldBy != "" {
			return rollout.status()
		}
	case object.ReplicationController:
		return rolloutOf(live).status() // kstatus does not know the kind.
	}
	if !object.RefOf(live).IsBuiltIn() && live.GetDeletionTimestamp() == nil && isOutdated(live) {
		return Status{Reason: notObserved}
	}
	result, err := status.Compute(live)
	switch {
	case err != nil:
		return Status{Reason: "its status cannot be read: " + err.Error()}
	case result.Status == status.CurrentStatus:
		return Status{}
	}
	// A built-in controller keeps trying. A custom resource that says Stalled has given up on its present spec.
	stalled := result.Status == status.FailedStatus && !object.RefOf(live).IsBuiltIn()
	return Status{Reason: cmp.Or(result.Message, string(result.Status)), Failed: stalled}
}

const notObserved = "its controller has not seen the change yet"

// isOutdated reports whether a custom resource's conditions are about an earlier spec. kstatus reads only the status's
// own observedGeneration. A controller may leave a minor condition behind, so one that is current is enough.
func isOutdated(live *object.Object) bool {
	conditions, generation := conditionsOf(live), live.GetGeneration()
	for _, decisive := range []string{"Ready", string(status.ConditionStalled)} {
		if condition, holds := conditions.holds(decisive); condition.ObservedGeneration > 0 && (holds || decisive == "Ready") {
			return condition.ObservedGeneration < generation
		}
	}
	seen := object.Int(live.Object, 0, "status", "observedGeneration")
	for _, condition := range conditions {
		seen = max(seen, condition.ObservedGeneration)
	}
	return seen > 0 && seen < generation
}

// ofJob does not use kstatus, which calls a running Job ready.
func ofJob(live *object.Object) Status {
	job, _ := object.As[batchv1.Job](live.Object)
	conditions := conditionsOf(live)
	if failure, failed := conditions.holds(string(batchv1.JobFailed)); failed {
		return Status{Reason: cmp.Or(joinReason(failure.Reason, failure.Message), "failed"), Failed: true}
	}
	if _, complete := conditions.holds(string(batchv1.JobComplete)); complete {
		return Status{}
	}
	if job.Spec.Suspend != nil && *job.Spec.Suspend {
		return Status{Unproven: "it is suspended, and has not run to its end"}
	}
	return Status{Reason: fmt.Sprintf("not complete: %d running, %d failed", job.Status.Active, job.Status.Failed)}
}

// OfRun is Of for what is meant to end: a Pod is ready only once it has succeeded.
func OfRun(live *object.Object) Status {
	if object.KindOf(live) != object.Pod {
		return Of(live)
	}
	pod, _ := object.As[corev1.Pod](live.Object)
	if pod.Status.Phase == corev1.PodSucceeded {
		return Status{}
	}
	return Status{Reason: "not complete: " + PodState(&pod), Failed: pod.Status.Phase == corev1.PodFailed}
}

// JobEnded reports whether a Job has completed or failed.
func JobEnded(job *object.Object) bool {
	_, complete := conditionsOf(job).holds(string(batchv1.JobComplete))
	return complete || Of(job).Failed
}

// ofCRD accepts a served CRD whose short name was refused, as happens to those of Tekton v1.9.
func ofCRD(conditions conditions) Status {
	if _, established := conditions.holds("Established"); established {
		return Status{}
	}
	return Status{Reason: cmp.Or(conditions.lack("NamesAccepted"), conditions.lack("Established"))}
}

// LacksConversionCA reports whether a live object is a CRD whose conversion webhook has no CA.
func LacksConversionCA(live *object.Object) bool {
	if live == nil || object.KindOf(live) != object.CRD {
		return false
	}
	_, _, converts := webhook.CalledService(live)
	return converts && object.String(live.Object, "spec", "conversion", "webhook", "clientConfig", "caBundle") == ""
}

// Unfilled says which of the fields is empty in a live object, which may be nil, or returns "".
func Unfilled(live *object.Object, fields []object.Pointer) string {
	for _, field := range fields {
		if live == nil || !field.IsFilled(live.Object) {
			return string(field) + " is not filled in"
		}
	}
	return ""
}

// conditions are those of any kind. They all have the fields of metav1.Condition that matter here.
type conditions []metav1.Condition

func conditionsOf(live *object.Object) conditions {
	var all conditions
	for _, fields := range object.Maps(live.Object, "status", "conditions") {
		condition, _ := object.As[metav1.Condition](fields)
		all = append(all, condition)
	}
	return all
}

func (c conditions) holds(conditionType string) (metav1.Condition, bool) {
	for _, condition := range c {
		if condition.Type == conditionType {
			return condition, condition.Status == metav1.ConditionTrue
		}
	}
	return metav1.Condition{}, false
}

// lack says why a condition is not true, or returns "".
func (c conditions) lack(conditionType string) string {
	condition, holds := c.holds(conditionType)
	if holds {
		return ""
	}
	return joinReason("not "+conditionType, condition.Message)
}

func joinReason(reason, message string) string { return strings.TrimSuffix(reason+": "+message, ": ") }

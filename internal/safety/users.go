package safety

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
)

// WorkloadKinds are those that are read to see who still needs an object.
var WorkloadKinds = []schema.GroupKind{
	object.Deployment, object.StatefulSet, object.DaemonSet, object.ReplicaSet, object.CronJob, object.Job, object.Pod,
}

// used counts what a remaining workload of any owner mounts or names.
func used(q *evaluation, d Deletion) Answer {
	ref := d.ref()
	switch {
	case d.Live == nil:
	case ref.Is(object.ConfigMap, object.Secret, object.ServiceAccount):
		q.lookForWorkloads(ref.Namespace)
	case ref.Is(object.PriorityClass, object.RuntimeClass):
		q.lookForWorkloads("")
	}
	for _, workload := range q.index().users[ref] {
		if q.remains(d, workload) {
			return no(Used, "%s needs it", object.RefOf(workload))
		}
	}
	return Answer{}
}

func (q *evaluation) lookForWorkloads(namespace string) {
	for _, kind := range WorkloadKinds {
		q.rely(Lookup{kind, namespace})
	}
}

// remains reports whether a workload is deleted neither by the run, nor with an owner that the run deletes.
func (q *evaluation) remains(d Deletion, workload *object.Object) bool {
	ref := object.RefOf(workload)
	if q.Shipped[ref] != nil {
		return true
	} else if object.IsHook(workload) && object.ReleaseOf(workload) == q.Release {
		return false // It is made anew whenever it runs.
	}
	if reference := metav1.GetControllerOf(workload); reference != nil {
		if owner := q.index().byUID[reference.UID]; owner != nil && q.goes(d, owner) {
			return false
		}
	}
	return !q.goes(d, workload)
}

// mayStartPods leaves out what has ended, and the pods and ReplicaSets for which their workload speaks.
func mayStartPods(workload *object.Object) bool {
	ref, owner := object.RefOf(workload), metav1.GetControllerOf(workload)
	if owner != nil && ref.Is(object.Pod, object.ReplicaSet, object.Job) &&
		object.NewRef(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind(), "", "").IsWorkload() {
		return false
	}
	switch phase := corev1.PodPhase(object.String(workload.Object, "status", "phase")); {
	case workload.GetDeletionTimestamp() != nil, phase == corev1.PodSucceeded, phase == corev1.PodFailed:
		return false
	case ref.Is(object.Job):
		return !health.JobEnded(workload)
	}
	return owner == nil || !ref.Is(object.ReplicaSet) || object.Int(workload.Object, 1, "spec", "replicas") > 0
}

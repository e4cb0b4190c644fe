package rollout_test

import (
	"context"
	"sync"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/staged-installer/installer/e2e/apiserver"
)

const (
	podLog       = "the last words of the pod"
	secretsInLog = ": in-an-address 482 of-another"
)

func TestLogOfAFailedHookShowsNoSecret(t *testing.T) {
	e := beginWithJobs(t)
	e.Create(`{apiVersion: v1, kind: Secret, metadata: {namespace: NAME, name: theirs}, stringData: {a: of-another}}`)
	e.jobs.script("migrate", func() bool { return false })
	e.fails(e.applying(
		`{apiVersion: v1, kind: Secret, metadata: {name: own}, stringData: {url: "db://app:in-an-address@db", pin: "482"}}`,
		`{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {helm.sh/hook: post-install}}, spec: {backoffLimit: 0,
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a, envFrom: [{secretRef: {name: theirs}}]}]}}}}`,
	), podLog+": *** *** ***", "for its log: kubectl logs -n "+e.Name+" migrate-")
}

// jobs stands in for the Job controller and the kubelet in the test's namespace.
type jobs struct {
	*apiserver.Env
	mu      sync.Mutex
	started []string
	scripts map[string]func() (succeeds bool)
}

func runJobs(e *apiserver.Env) *jobs {
	j := &jobs{Env: e, scripts: map[string]func() bool{}}
	// The cache of a server that has just started may lag, so the watches take it as it is.
	options := metav1.ListOptions{ResourceVersion: "0"}
	jobEvents, err := e.Typed.BatchV1().Jobs(e.Name).Watch(e.Context(), options)
	e.Check(err)
	podEvents, err := e.Typed.CoreV1().Pods(e.Name).Watch(e.Context(), options)
	e.Check(err)
	var running sync.WaitGroup
	for _, events := range []watch.Interface{jobEvents, podEvents} {
		running.Go(func() {
			for event := range events.ResultChan() {
				if o, isObject := event.Object.(client.Object); isObject && event.Type == watch.Added && len(o.GetOwnerReferences()) == 0 {
					running.Go(func() { j.run(e.Context(), o) })
				}
			}
		})
	}
	e.Cleanup(running.Wait)
	return j
}

// script says what the hook of that name does. Without one, it succeeds at once.
func (j *jobs) script(name string, run func() (succeeds bool)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.scripts[name] = run
}

func (j *jobs) takeStarted() (started []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	started, j.started = j.started, nil
	return started
}

func (j *jobs) run(ctx context.Context, o client.Object) {
	j.mu.Lock()
	script := j.scripts[o.GetName()]
	j.started = append(j.started, o.GetName())
	j.mu.Unlock()
	succeeds := script == nil || script()
	var err error
	switch o := o.(type) {
	case *batchv1.Job:
		err = j.endJob(ctx, o, succeeds && j.hasAccount(ctx, o.Spec.Template.Spec.ServiceAccountName))
	case *corev1.Pod:
		err = j.endPod(ctx, o, succeeds)
	}
	if client.IgnoreNotFound(err) != nil && ctx.Err() == nil {
		j.Error(err)
	}
}

func (j *jobs) hasAccount(ctx context.Context, name string) bool {
	return name == "default" || j.Client.Get(ctx, types.NamespacedName{Namespace: j.Name, Name: name}, &corev1.ServiceAccount{}) == nil
}

func (j *jobs) endJob(ctx context.Context, job *batchv1.Job, succeeds bool) error {
	before, now := job.DeepCopy(), metav1.Now()
	conditions := []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete}
	job.Status = batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Succeeded: 1}
	if !succeeds {
		conditions = []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed}
		job.Status = batchv1.JobStatus{StartTime: &now, Failed: 1}
		pod := &corev1.Pod{Spec: job.Spec.Template.Spec, ObjectMeta: metav1.ObjectMeta{
			Namespace: job.Namespace, GenerateName: job.Name + "-", Labels: job.Spec.Template.Labels,
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))},
		}}
		if err := j.Client.Create(ctx, pod); err != nil {
			return err
		} else if err := j.endPod(ctx, pod, false); err != nil {
			return err
		}
	}
	for _, condition := range conditions {
		job.Status.Conditions = append(job.Status.Conditions, batchv1.JobCondition{Type: condition, Status: corev1.ConditionTrue})
	}
	return j.Client.Status().Patch(ctx, job, client.MergeFrom(before))
}

func (j *jobs) endPod(ctx context.Context, pod *corev1.Pod, succeeds bool) error {
	before, end := pod.DeepCopy(), &corev1.ContainerStateTerminated{}
	if pod.Status.Phase = corev1.PodSucceeded; !succeeds {
		pod.Status.Phase, end.ExitCode = corev1.PodFailed, 1
	}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "a", State: corev1.ContainerState{Terminated: end}}}
	return j.Client.Status().Patch(ctx, pod, client.MergeFrom(before))
}

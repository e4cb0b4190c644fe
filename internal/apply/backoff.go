package apply

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// retryInterval is how long a controller gets to make pods on its own.
const retryInterval = 2 * time.Second

// watchBackOffs acts, until the run ends, on the contingencies for pods and controllers that are backing off.
func (e *Executor) watchBackOffs() {
	for _, restarts := range byNamespace(e.plan.When(plan.BackingOff)) {
		w := &backOffWatch{
			Executor: e, namespace: restarts[0].Object.Namespace, restarts: restarts,
			retries: e.plan.When(plan.MakesNoPods), lastRetry: map[object.Ref]time.Time{},
		}
		e.background.start(w.run)
	}
}

// backOffWatch looks after the workloads of one namespace.
type backOffWatch struct {
	*Executor
	namespace         string
	restarts, retries []plan.Step
	// lastRetry is when a controller was last made to try again, or else first seen without pods.
	lastRetry map[object.Ref]time.Time
	reported  refSet
}

func (w *backOffWatch) run(ctx context.Context) error {
	err := w.Client.Await(ctx, cluster.Wait{
		Scopes: []cluster.Scope{{Resource: cluster.Pods, Namespace: w.namespace}}, Every: retryInterval / 2,
		// The watches of all namespaces run side by side, so each counts the workloads of all.
		Objects: len(w.plan.When(plan.BackingOff)), Report: func(string) {},
		Check: func(ctx context.Context) (string, error) { return "the end of the run", w.look(ctx) },
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // The end of the run is this watch's only other way out.
	}
	return err
}

func (w *backOffWatch) look(ctx context.Context) error {
	readPods := sync.OnceValues(func() ([]corev1.Pod, error) { return w.Client.Pods(ctx, w.namespace, "") })
	for _, steps := range byResource(w.restarts) {
		found, err := w.Client.GetAll(ctx, steps[0].Resource, refsOf(steps), w.plan.Release)
		if err != nil {
			return err
		}
		for _, step := range steps {
			live := found[step.Object]
			if live == nil || health.Of(live).Ready() {
				continue
			}
			pods, err := readPods()
			if err != nil {
				return err
			}
			if err := w.help(ctx, step, live, object.PodsOf(pods, step.Object)); err != nil {
				return err
			}
		}
	}
	return nil
}

// help gets a workload that is not ready going again.
func (w *backOffWatch) help(ctx context.Context, restart plan.Step, live *object.Object, pods []corev1.Pod) error {
	if err := w.endBackOff(ctx, restart, pods); err != nil {
		return err
	}
	_, refused := health.PodsRefused(live)
	starting := health.AnyPod(pods, func(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil })
	retry, planned := stepOn(w.retries, restart.Object)
	if !planned || (starting && !refused) || !w.retryIsDue(retry.Object, refused) {
		return nil
	}
	err := w.retry(ctx, retry, live, refused)
	if err == nil && w.reported.add(retry.Object) {
		w.done(retry)
	}
	return err
}

// retryIsDue gives a controller a moment of its own, unless it is known to have failed.
func (w *backOffWatch) retryIsDue(ref object.Ref, refused bool) bool {
	last, seen := w.lastRetry[ref]
	due := (!seen && refused) || (seen && time.Since(last) > retryInterval)
	if due || !seen {
		w.lastRetry[ref] = time.Now()
	}
	return due
}

// retry ends the back-off of a controller, which can reach 16 minutes.
func (e *Executor) retry(ctx context.Context, step plan.Step, live *object.Object, refused bool) error {
	if !step.Object.Is(object.Deployment) || !refused {
		return e.touch(ctx, step)
	}
	// The pods were refused, and making those is the ReplicaSets' work.
	sets, err := e.Client.ListMetadata(ctx, cluster.ReplicaSets, step.Object.Namespace, cluster.PodSelector(live))
	if err != nil {
		return err
	}
	sets = slices.DeleteFunc(sets, func(set *object.Object) bool { return !metav1.IsControlledBy(set, live) })
	return all(sets, func(set *object.Object) error {
		ofSet := step
		ofSet.Resource, ofSet.Object = cluster.ReplicaSets, object.RefOf(set)
		return e.touch(ctx, ofSet)
	})
}

package apply

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/crd"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// firstStatusTimeout is how long a controller gets to give a custom resource a status. Some never do.
const firstStatusTimeout = 3 * time.Second

// readyWait waits for objects of one kind, with one read for all of them.
type readyWait struct {
	*Executor
	pending []plan.Step
	started time.Time
	// waited is set after the first check. A pod that starts later counts from when it is seen to run.
	waited bool
	// seenRunning is when a container's run was first seen. It stands in for a node's clock that is ahead.
	seenRunning map[string]time.Time
	// pods holds what one check has read, by namespace.
	pods map[string][]corev1.Pod
	// silent are the custom resources that have got no status.
	silent []object.Ref
	// keepsStatus reports whether the kind has a place for one.
	keepsStatus func() bool
}

func (e *Executor) awaitReady(ctx context.Context, steps []plan.Step) error {
	w := &readyWait{Executor: e, pending: steps, started: time.Now(), seenRunning: map[string]time.Time{}}
	w.keepsStatus = sync.OnceValue(func() bool { return e.keepsStatus(ctx, steps[0].Resource) })
	wait := cluster.Wait{Scopes: e.scopesOf(steps), Every: 2 * time.Second, Objects: len(steps)}
	if slices.ContainsFunc(steps, func(step plan.Step) bool { return step.Wait.StaysUp || step.Wait.FirstStatus }) {
		wait.Every = time.Second / 2 // No event tells that time has passed.
	}
	err := e.awaitObjects(ctx, wait, w.check)
	if len(w.silent) > 0 {
		e.Progress.Warn(check.NoStatus(w.silent))
	}
	if err != nil && (isTimeout(err) || ctx.Err() == nil) {
		return explained(err, e.explain(ctx, refsOf(w.pending[:min(len(w.pending), 3)])...)...)
	}
	return err
}

func (w *readyWait) check(ctx context.Context) (reasons []pendingObject, err error) {
	found, err := w.Client.GetAll(ctx, w.pending[0].Resource, refsOf(w.pending), w.plan.Release)
	if err != nil {
		return nil, err
	}
	w.pods = map[string][]corev1.Pod{}
	var still []plan.Step
	for _, step := range w.pending {
		status, err := w.statusOf(ctx, step, found[step.Object])
		switch {
		case err != nil:
			return nil, err
		case status.Failed && step.Wait.Written:
			w.pending = []plan.Step{step}
			return nil, fmt.Errorf("%s has failed: %s", step.Object, status.Reason)
		case !status.Ready():
			still, reasons = append(still, step), append(reasons, pendingObject{step.Object, status.Reason})
		case status.Manual != "":
			w.Progress.Warn(check.ManualRollout(step.Object, status.Manual))
		case len(step.Wait.Filled) == 0 && w.missesStatus(step, found[step.Object]):
			w.silent = append(w.silent, step.Object)
		}
	}
	w.pending, w.waited = still, true
	return reasons, nil
}

func (w *readyWait) statusOf(ctx context.Context, step plan.Step, live *object.Object) (health.Status, error) {
	status := health.Of(live)
	switch {
	case step.Wait.Until == plan.IsObserved && !health.Observed(live):
		return health.Status{Reason: "its controller has not seen the change yet"}, nil
	case step.Wait.Until == plan.IsObserved:
		return health.Status{}, nil
	case live == nil, step.Wait.Until == plan.IsEstablished:
		return status, nil
	case step.Object.IsWorkload() && (!status.Ready() || step.Wait.StaysUp):
		pods, err := w.podsOf(ctx, step.Object)
		if status = health.OfWorkload(live, pods); err != nil || !status.Ready() {
			return status, err
		}
		if at := slices.IndexFunc(pods, w.justStarted); at >= 0 {
			return health.Status{Reason: "pod " + pods[at].Name + " has no readiness probe, and has only just started"}, nil
		}
	case !status.Ready():
		return status, nil
	case w.missesStatus(step, live) && time.Since(w.started) < firstStatusTimeout:
		return health.Status{Reason: "it has no status yet"}, nil
	case health.LacksConversionCA(live):
		return health.Status{Reason: "its conversion webhook has no CA yet"}, nil
	}
	status.Reason = health.Unfilled(live, step.Wait.Filled)
	return status, nil
}

// missesStatus is also true for the empty status that a schema's default gives.
func (w *readyWait) missesStatus(step plan.Step, live *object.Object) bool {
	return step.Wait.FirstStatus && len(object.Map(live.Object, "status")) == 0 && w.keepsStatus()
}

// keepsStatus is true if no CRD can be read. The wait then takes its time.
func (e *Executor) keepsStatus(ctx context.Context, resource object.Resource) bool {
	definition, _ := e.Client.Get(ctx, cluster.CRDs, object.NewRef(object.CRD, "", resource.GroupResource().String()))
	return definition == nil || crd.KeepsStatus(definition, resource.Version)
}

func (w *readyWait) podsOf(ctx context.Context, workload object.Ref) (_ []corev1.Pod, err error) {
	if _, read := w.pods[workload.Namespace]; !read {
		w.pods[workload.Namespace], err = w.Client.Pods(ctx, workload.Namespace, "")
	}
	return object.PodsOf(w.pods[workload.Namespace], workload), err
}

func (w *readyWait) justStarted(pod corev1.Pod) bool {
	run := fmt.Sprint(pod.UID, health.Restarts(&pod), health.PodReady(&pod))
	if _, seen := w.seenRunning[run]; !seen {
		w.seenRunning[run] = time.Now()
	}
	now := time.Now()
	if w.waited {
		// A busy kubelet reports a start late, and then the crash that follows too.
		now = w.started
	}
	return health.JustStarted(&pod, now) && (!health.PodReady(&pod) || time.Since(w.seenRunning[run]) < health.MinUptime)
}

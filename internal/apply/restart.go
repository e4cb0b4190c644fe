package apply

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

type podSet = syncSet[types.UID]

// notePods remembers the pods of a namespace as old. Only such a pod can gain from a restart.
func (e *Executor) notePods(ctx context.Context, step plan.Step) error {
	pods, err := e.Client.Pods(ctx, step.Object.Name, "")
	for _, pod := range pods {
		e.oldPods.add(pod.UID)
	}
	return err
}

// restartAsPlanned carries out the restarts in one namespace, with one read of its pods.
func (e *Executor) restartAsPlanned(ctx context.Context, steps []plan.Step) error {
	pods, err := e.Client.Pods(ctx, steps[0].Object.Namespace, "")
	if err != nil {
		return err
	}
	return each(ctx, cluster.Parallelism, steps, func(ctx context.Context, step plan.Step) error {
		return e.restartPods(ctx, step, object.PodsOf(pods, step.Object))
	})
}

func (e *Executor) restartPods(ctx context.Context, step plan.Step, pods []corev1.Pod) error {
	if len(step.Pods) > 0 {
		stale := slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !slices.Contains(step.Pods, pod.UID) })
		return all(stale, func(pod corev1.Pod) error { return e.restart(ctx, &pod, step.Reason) })
	}
	if !step.OldRevision {
		return e.endBackOff(ctx, step, pods)
	}
	live, err := e.Client.Get(ctx, step.Resource, step.Object)
	for _, pod := range pods {
		if err == nil && live != nil && health.BlocksRollout(live, &pod) {
			err = e.restart(ctx, &pod, "it is broken, and holds up the rollout")
		}
	}
	return err
}

// endBackOff restarts those old pods of a workload that the kubelet makes wait.
func (e *Executor) endBackOff(ctx context.Context, step plan.Step, pods []corev1.Pod) error {
	for _, pod := range pods {
		pending := step.AlsoPending && pod.Status.Phase == corev1.PodPending && pod.DeletionTimestamp == nil
		if e.oldPods.has(pod.UID) && (health.BackingOff(&pod) || pending) {
			if err := e.restart(ctx, &pod, "it was backing off, and the cause may be cured"); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Executor) restart(ctx context.Context, pod *corev1.Pod, reason string) error {
	ref := object.NewRef(object.Pod, pod.Namespace, pod.Name)
	options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &pod.UID}}
	err := e.sender.send(ctx, request{deletes: true, urgent: true}, func() error {
		return ignoreGone(e.Client.Typed.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, options))
	})
	if err != nil {
		return fmt.Errorf("restarting %s: %w", ref, err)
	}
	e.Progress.Did(plan.Restart, ref, reason)
	return nil
}

// silentRestart returns the contingency for a server whose Ready pods stay silent, or nil.
// It restarts the old pods one at a time, so that the others keep doing their other work.
func (e *Executor) silentRestart(server plan.Server) func(context.Context) error {
	steps := slices.DeleteFunc(e.plan.When(plan.StaysSilent), func(step plan.Step) bool {
		return !slices.Contains(server.Workloads, step.Object)
	})
	if len(steps) == 0 {
		return nil
	}
	return func(ctx context.Context) error {
		pods, err := e.Client.Pods(ctx, server.Service.Namespace, "")
		for _, pod := range object.PodsOf(pods, refsOf(steps)...) {
			if err == nil && e.oldPods.has(pod.UID) {
				if err = e.restart(ctx, &pod, steps[0].Reason); err == nil {
					err = e.watchServer(ctx, server, e.checkOnlyNewPods)
				}
			}
		}
		return err
	}
}

// restartCrashed acts on the contingencies for pods that have crashed on values which were put back.
func (e *Executor) restartCrashed(ctx context.Context) {
	for _, steps := range byNamespace(e.plan.When(plan.CrashedOnValues)) {
		pods, _ := e.Client.Pods(ctx, steps[0].Object.Namespace, "")
		for _, pod := range object.PodsOf(pods, refsOf(steps)...) {
			if !health.PodCrashed(&pod) {
				continue
			}
			if err := e.restart(ctx, &pod, steps[0].Reason); err != nil {
				e.Progress.Notice("%v", err)
			}
		}
	}
}

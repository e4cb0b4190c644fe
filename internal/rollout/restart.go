package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

const (
	nudgeAnnotation = "staged-installer/retry"
	nudgeInterval   = 2 * time.Second
)

// noteOldPods remembers the pods that started before their configuration was in order.
func (p *pass) noteOldPods(ctx context.Context) error {
	namespaces := map[string]bool{}
	for _, t := range p.Plan.Targets {
		if t.Ref.KeepsPodsRunning() && t.Live != nil && t.Action != plan.Create && !namespaces[t.Ref.Namespace] {
			namespaces[t.Ref.Namespace] = true
			pods, err := p.Client.Pods(ctx, t.Ref.Namespace, "")
			if err != nil {
				return err
			}
			for _, pod := range pods {
				p.round.oldPods[pod.UID] = true
			}
		}
	}
	return nil
}

func (p *pass) isOldPod(pod *corev1.Pod) bool { return p.round.oldPods[pod.UID] }

// tendPods returns a workload's pods. If the pass may have cured what held them up, it ends their back-off.
func (p *pass) tendPods(ctx context.Context, workload *object.Object) ([]corev1.Pod, error) {
	pods, err := p.Client.PodsOf(ctx, workload)
	if err != nil || p.lock == nil || !p.Plan.Heals() {
		return pods, err
	}
	for _, pod := range pods {
		if p.isOldPod(&pod) && (object.BackingOff(&pod) || p.waitsForRestoredMount(workload, &pod)) {
			if err := p.restart(ctx, &pod, "it was backing off, and the cause may be cured"); err != nil {
				return pods, err
			}
		}
	}
	starting := slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.DeletionTimestamp == nil })
	if !starting || object.Condition(workload, "ReplicaFailure") != nil {
		err = p.nudge(ctx, workload)
	}
	return pods, err
}

// waitsForRestoredMount finds a pod that the kubelet retries only every two minutes.
func (p *pass) waitsForRestoredMount(workload *object.Object, pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodPending && pod.DeletionTimestamp == nil &&
		slices.ContainsFunc(object.Mounts(workload), func(mount object.Ref) bool {
			t := p.Plan.Target(mount)
			return t != nil && t.Live == nil
		})
}

func (p *pass) restart(ctx context.Context, pod *corev1.Pod, reason string) error {
	ref := object.NewRef(object.Pod, pod.Namespace, pod.Name)
	err := p.write(ctx, write{deletes: true, mends: true}, func() error {
		options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &pod.UID}}
		return ignoreGone(p.Client.Typed.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, options))
	})
	if err != nil {
		return fmt.Errorf("restarting %s: %w", ref, err)
	}
	p.did(plan.Restart, ref, reason)
	return nil
}

// nudge makes a controller whose pods were refused try again now; its back-off can reach 16 minutes.
// Any change to its object does that, so an annotation is set and removed.
func (p *pass) nudge(ctx context.Context, workload *object.Object) error {
	ref := object.RefOf(workload)
	t, failed := p.Plan.Target(ref), object.Condition(workload, "ReplicaFailure") != nil
	if t == nil || t.Live == nil || t.Action == plan.Create || !p.nudgeIsDue(ref, failed) {
		return nil
	}
	touch := func(resource plan.Resource, ref object.Ref) error {
		return ignoreNotFound(p.write(ctx, write{mends: true}, func() error {
			if err := p.patch(ctx, resource, ref, metadataPatch("annotations", nudgeAnnotation, new("now"))); err != nil {
				return err
			}
			return p.patch(ctx, resource, ref, metadataPatch("annotations", nudgeAnnotation, nil))
		}))
	}
	if !ref.Is(object.Deployment) || !failed {
		return touch(t.Resource, ref)
	}
	// The pods were refused, and those are the ReplicaSets' work.
	sets, err := p.Client.ListMetadata(ctx, cluster.ReplicaSets, ref.Namespace, cluster.PodSelector(workload))
	sets = slices.DeleteFunc(sets, func(set *object.Object) bool { return !metav1.IsControlledBy(set, workload) })
	return errors.Join(err, all(sets, func(set *object.Object) error { return touch(cluster.ReplicaSets, object.RefOf(set)) }))
}

// nudgeIsDue gives a controller a moment of its own, unless it is known to have failed.
func (p *pass) nudgeIsDue(ref object.Ref, failed bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	last, seen := p.round.nudged[ref]
	due := (!seen && failed) || (seen && time.Since(last) > nudgeInterval)
	if due || !seen {
		p.round.nudged[ref] = time.Now()
	}
	return due
}

// metadataPatch sets a label or an annotation, or removes it for nil.
func metadataPatch(field, key string, value *string) map[string]any {
	return map[string]any{"metadata": map[string]any{field: map[string]*string{key: value}}}
}

// restartIfHung restarts a silent webhook's Ready pods, once and one at a time, if the plan allows it.
func (p *pass) restartIfHung(ctx context.Context, pr *proof) error {
	service, _ := pr.hook.Service()
	server := p.Plan.Server(service)
	if server == nil || time.Since(pr.started) < hangPatience {
		return nil
	}
	steps := slices.DeleteFunc(p.Plan.StepsOf(plan.Webhooks, plan.Restart), func(s plan.Step) bool { return !slices.Contains(server.Workloads, s.Target) })
	p.mu.Lock()
	if p.round.restarted[service] == nil {
		p.round.restarted[service] = sync.OnceValue(func() error { return p.restartInTurn(ctx, *server, steps) })
	}
	once := p.round.restarted[service]
	p.mu.Unlock()
	return once()
}

func (p *pass) restartInTurn(ctx context.Context, server plan.Server, steps []plan.Step) error {
	for _, step := range steps {
		pods, err := p.Client.PodsOf(ctx, step.Target.Live)
		if err != nil {
			return err
		}
		for _, pod := range slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !p.isOldPod(&pod) }) {
			if err := p.restart(ctx, &pod, "it is Ready, and its webhook does not answer"); err != nil {
				return err
			}
			if err := p.awaitServer(ctx, server); err != nil {
				return err
			}
		}
	}
	return nil
}

// restartCrashed gives the release's pods a start on the values that were put back.
func (p *pass) restartCrashed(ctx context.Context) {
	for _, server := range p.Plan.Servers {
		for _, t := range server.Workloads {
			pods, _ := p.Client.PodsOf(ctx, t.Object)
			for _, pod := range pods {
				crashed := slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.RestartCount > 0 || s.State.Terminated != nil })
				if !crashed || object.PodReady(&pod) || pod.DeletionTimestamp != nil {
					continue
				}
				if err := p.restart(ctx, &pod, "to start on the values that were put back"); err != nil {
					p.notice("%v", err)
				}
			}
		}
	}
}

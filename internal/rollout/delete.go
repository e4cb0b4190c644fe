package rollout

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// finalizerPatience is how long a pruned custom resource has its pruned controller to itself.
const finalizerPatience = 30 * time.Second

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) && webhook.DeniedBy(err) == "" {
		return nil
	}
	return err
}

// ignoreGone also accepts a failed UID precondition: the name is now another object's.
func ignoreGone(err error) error {
	if apierrors.IsConflict(err) && webhook.DeniedBy(err) == "" {
		return nil
	}
	return ignoreNotFound(err)
}

// delete removes exactly the object that was read.
func (p *pass) delete(ctx context.Context, live *object.Object, propagation metav1.DeletionPropagation) error {
	resource, served := p.resourceOf(object.RefOf(live))
	if !served {
		return nil
	}
	options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: new(live.GetUID())}, PropagationPolicy: &propagation}
	return p.write(ctx, write{deletes: true}, func() error {
		return ignoreGone(p.Client.In(resource, live.GetNamespace()).Delete(ctx, live.GetName(), options))
	})
}

func (p *pass) deleteStep(ctx context.Context, step plan.Step) error {
	if err := p.delete(ctx, step.Live, metav1.DeletePropagationBackground); err != nil {
		return fmt.Errorf("deleting %s: %w", step.Object, err)
	}
	p.did(plan.Delete, step.Object, step.Reason)
	return nil
}

func (p *pass) deleteForGood(ctx context.Context, step plan.Step) error {
	return p.deleteAll(ctx, []plan.Step{step})
}

// deleteAll deletes objects and waits until they are gone. One failure does not stop the others.
func (p *pass) deleteAll(ctx context.Context, steps []plan.Step) error {
	deleted := make(chan *object.Object, len(steps))
	err := all(steps, func(step plan.Step) error {
		err := p.deleteStep(ctx, step)
		if err == nil {
			deleted <- step.Live
		}
		return err
	})
	close(deleted)
	var awaited []*object.Object
	for live := range deleted {
		awaited = append(awaited, live)
	}
	if err != nil && ctx.Err() != nil {
		return err
	}
	return errors.Join(err, p.awaitGone(ctx, awaited))
}

// awaitGone narrows the inventory as each object is confirmed gone. A finalizer is named, never stripped.
func (p *pass) awaitGone(ctx context.Context, objects []*object.Object) error {
	byKind := map[plan.Resource][]*object.Object{}
	for _, o := range objects {
		if resource, served := p.resourceOf(object.RefOf(o)); served {
			byKind[resource] = append(byKind[resource], o)
		}
	}
	return all(slices.Collect(maps.Keys(byKind)), func(resource plan.Resource) error {
		pending := map[object.Ref]*object.Object{}
		for _, o := range byKind[resource] {
			pending[object.RefOf(o)] = o
		}
		return p.await(ctx, resource.Resource+" to go", cluster.Wait{Every: 250 * time.Millisecond, Check: func(ctx context.Context) (string, error) {
			found, err := p.Client.GetAll(ctx, resource, object.SortedRefs(pending), p.result.Release)
			if err != nil {
				return "", err
			}
			for ref, deleted := range pending {
				if found[ref] == nil || found[ref].GetUID() != deleted.GetUID() {
					delete(pending, ref)
					p.confirmGone(ref)
				}
			}
			if len(pending) == 0 {
				return "", nil
			}
			first := object.SortedRefs(pending)[0]
			return andMore(fmt.Sprintf("%s: %s", first, object.WhyNotGone(found[first])), len(pending)), nil
		}})
	})
}

func (p *pass) confirmGone(ref object.Ref) {
	// An uninstall needs the whole inventory to the end, to know the webhooks that call its Services.
	if p.Plan.Target(ref) == nil && p.Plan.Options.Mode == plan.Install {
		p.forget(ref)
	}
}

// tearDown deletes workloads, waits for their pods, and only then deletes what those used:
// a pod that has lost its rights cannot release its Lease.
func (p *pass) tearDown(ctx context.Context, steps []plan.Step) error {
	workloads, rest := split(steps, func(ref object.Ref) bool { return ref.IsWorkload() || ref.Is(object.Autoscaler) })
	if err := p.deleteAll(ctx, workloads); err != nil {
		return err
	}
	if err := p.awaitDrained(ctx); err != nil {
		return err
	}
	if err := each(ctx, cluster.Parallelism, rest, p.checkUnedited); err != nil {
		return err
	}
	return p.deleteAll(ctx, rest)
}

func split(steps []plan.Step, isFirst func(object.Ref) bool) (first, rest []plan.Step) {
	for _, step := range steps {
		if isFirst(step.Object) {
			first = append(first, step)
		} else {
			rest = append(rest, step)
		}
	}
	return first, rest
}

func (p *pass) awaitDrained(ctx context.Context) error {
	byNamespace := map[string][]*object.Object{}
	for _, workload := range p.Plan.Drain {
		byNamespace[workload.GetNamespace()] = append(byNamespace[workload.GetNamespace()], workload)
	}
	return each(ctx, -1, slices.Sorted(maps.Keys(byNamespace)), func(ctx context.Context, namespace string) error {
		scopes := []cluster.Scope{{Resource: cluster.Pods, Namespace: namespace}}
		return p.await(ctx, "old pods in "+namespace, cluster.Wait{Scopes: scopes, Check: func(ctx context.Context) (string, error) {
			pods, err := p.Client.Pods(ctx, namespace, "")
			pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
				return object.PodEnded(&pod) || !slices.ContainsFunc(byNamespace[namespace], func(w *object.Object) bool { return object.Runs(w, &pod) })
			})
			if len(pods) == 0 {
				return "", err
			}
			return andMore("pod "+pods[0].Name+": "+cluster.PodState(&pods[0]), len(pods)), err
		}})
	})
}

func (p *pass) prune(ctx context.Context) error {
	p.promote()
	custom, rest := split(p.Plan.StepsOf(plan.Prune, plan.Delete), func(ref object.Ref) bool { return !ref.IsBuiltIn() })
	first := make(chan error, 1)
	go func() { first <- p.deleteAll(ctx, custom) }()
	var errs []error
	select {
	case err := <-first:
		first <- err
	case <-time.After(finalizerPatience):
	}
	errs = append(errs, p.deleteAll(ctx, rest), <-first, all(p.Plan.StepsOf(plan.Prune, plan.Leave), func(step plan.Step) error { return p.leave(ctx, step) }))
	if postponed := p.Plan.StepsOf(plan.Prune, plan.Postpone); len(postponed) > 0 && errors.Join(errs...) == nil {
		return fmt.Errorf("%w: %s cannot be pruned: %s", errReplan, postponed[0].Object, postponed[0].Reason)
	}
	return errors.Join(errs...)
}

// leave gives an object up. Without the label, any release may adopt it.
func (p *pass) leave(ctx context.Context, step plan.Step) error {
	if resource, served := p.resourceOf(step.Object); served && step.Live != nil {
		err := p.write(ctx, write{}, func() error {
			return ignoreNotFound(p.patch(ctx, resource, step.Object, metadataPatch("labels", object.ReleaseLabel, nil)))
		})
		if err != nil {
			return fmt.Errorf("%s: %w", step.Object, err)
		}
	}
	p.confirmGone(step.Object)
	p.did(plan.Leave, step.Object, step.Reason)
	return nil
}

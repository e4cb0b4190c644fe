package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// delete deletes objects and waits until they are gone. One failure does not stop the others.
func (e *Executor) delete(ctx context.Context, steps []plan.Step) error {
	if err := e.checkAsSeen(ctx, steps); err != nil {
		return err
	}
	err := all(steps, func(step plan.Step) error {
		if err := e.deleteObject(ctx, step); err != nil {
			e.undeleted.add(step.Object)
			return fmt.Errorf("deleting %s: %w", step.Object, err)
		}
		e.Progress.Did(plan.Delete, step.Object, step.Reason)
		return nil
	})
	if err != nil && ctx.Err() != nil {
		return err
	}
	return errors.Join(err, e.awaitGone(ctx, steps))
}

// deleteObject removes exactly the object that was read. A kind that is not served has no objects.
func (e *Executor) deleteObject(ctx context.Context, step plan.Step) error {
	if !step.Resource.Served() {
		return nil
	}
	options := metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &step.Deletion.UID}, PropagationPolicy: &step.Deletion.Propagation,
	}
	if step.Deletion.ResourceVersion != "" {
		options.Preconditions.ResourceVersion = &step.Deletion.ResourceVersion
	}
	changed := false
	err := e.sender.send(ctx, request{deletes: true}, func() error {
		if holdsToKeys(step) {
			return e.deleteKeys(ctx, step, options)
		}
		err := e.Client.In(step.Resource, step.Object.Namespace).Delete(ctx, step.Object.Name, options)
		changed = apierrors.IsConflict(err) && step.Deletion.ResourceVersion != ""
		return ignoreGone(err)
	})
	if err == nil && changed {
		return surprise("%s has changed since it was read", step.Object)
	}
	return err
}

// deleteKeys is one attempt to delete a ConfigMap or Secret with the keys that the plan saw.
func (e *Executor) deleteKeys(ctx context.Context, step plan.Step, options metav1.DeleteOptions) error {
	live, err := e.Client.Get(ctx, step.Resource, step.Object)
	if err != nil || live == nil || live.GetUID() != step.Deletion.UID {
		return err
	} else if err := e.unforeseen(step, live, true); err != nil {
		return cluster.NoRetry(err)
	}
	options.Preconditions.ResourceVersion = new(live.GetResourceVersion())
	if err = e.Client.In(step.Resource, step.Object.Namespace).Delete(ctx, step.Object.Name, options); ignoreGone(err) == nil && apierrors.IsConflict(err) {
		return cluster.TryAgain(err)
	}
	return ignoreNotFound(err)
}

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

// awaitGone narrows the inventory as each object is confirmed gone. A finalizer is named, never stripped.
func (e *Executor) awaitGone(ctx context.Context, steps []plan.Step) error {
	served := slices.DeleteFunc(slices.Clone(steps), func(step plan.Step) bool { return !step.Resource.Served() })
	return all(byResource(served), func(pending []plan.Step) error {
		resource := pending[0].Resource
		check := func(ctx context.Context) (reasons []pendingObject, err error) {
			found, err := e.Client.GetAll(ctx, resource, refsOf(pending), e.plan.Release)
			if err != nil {
				return nil, err
			}
			for _, step := range pending {
				if isRequired(step) && e.undeleted.has(step.Object) {
					return nil, fmt.Errorf("the rest is not pruned, since the finalizer of %s may need it", step.Object)
				}
			}
			pending = slices.DeleteFunc(pending, func(step plan.Step) bool {
				gone := found[step.Object] == nil || found[step.Object].GetUID() != uidOf(step)
				if gone && step.Forgets {
					e.Recorder.Forget(step.Object)
				}
				return gone || e.undeleted.has(step.Object) // A refused delete has its own error.
			})
			for _, step := range pending {
				reasons = append(reasons, pendingObject{step.Object, object.WhyNotGone(found[step.Object])})
			}
			return reasons, nil
		}
		return e.awaitObjects(ctx, cluster.Wait{Every: 250 * time.Millisecond}, check)
	})
}

func uidOf(step plan.Step) types.UID {
	if step.Deletion != nil {
		return step.Deletion.UID
	}
	return step.Wait.UID
}

// deleteRemnants acts on the contingencies for aggregated ClusterRoles that Kubernetes has made again.
func (e *Executor) deleteRemnants(ctx context.Context) error {
	return all(e.plan.When(plan.CameBack), func(step plan.Step) error {
		live, err := e.Client.Get(ctx, step.Resource, step.Object)
		if err != nil || live == nil || !slices.Equal(object.Owners(live, nil), []string{"clusterrole-aggregation-controller"}) {
			return err
		}
		if err = e.deleteAndAwait(ctx, step, live); err == nil {
			e.done(step)
		}
		return err
	})
}

// checkStayGone looks once at deleted objects of one kind.
func (e *Executor) checkStayGone(ctx context.Context, steps []plan.Step) error {
	if !steps[0].Resource.Served() {
		return nil
	}
	found, err := e.Client.GetAll(ctx, steps[0].Resource, refsOf(steps), e.plan.Release)
	errs := []error{err}
	for _, step := range steps {
		if live := found[step.Object]; live != nil && live.GetUID() != step.Wait.UID {
			errs = append(errs, fmt.Errorf("%s was deleted, and %s has made it again; stop that, and delete the object",
				step.Object, cmp.Or(strings.Join(object.Owners(live, nil), " or "), "something")))
		}
	}
	return object.JoinErrors(errs)
}

package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
	if err := e.checkUnedited(ctx, steps); err != nil {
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
		err := e.Client.In(step.Resource, step.Object.Namespace).Delete(ctx, step.Object.Name, options)
		changed = apierrors.IsConflict(err) && step.Deletion.ResourceVersion != ""
		return ignoreGone(err)
	})
	if err == nil && changed {
		return surprise("%s has changed since it was read", step.Object)
	}
	return err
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

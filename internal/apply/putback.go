package apply

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
)

// BeginCleanUp lets every write from now on bring an exemption, since nothing can wait for a webhook any more.
func (e *Executor) BeginCleanUp() { e.sender.cleaningUp.Store(true) }

// PutBackWebhooks acts on the contingencies for webhooks in service whose change was never seen to work.
func (e *Executor) PutBackWebhooks(ctx context.Context) error {
	for _, step := range e.plan.When(plan.NotProven) {
		previous := e.Recorder.Unproven(step.Object)
		if previous == nil {
			continue
		}
		e.Recorder.MarkPending(step.Object)
		if err := e.Keeper.Restore(ctx, previous, e.plan.Manager); err != nil {
			return err
		}
		e.done(step)
	}
	e.Recorder.ClearUnproven()
	return e.Recorder.Settle(ctx)
}

// PutBackUnchecked acts on the contingencies for writes that no webhook has accepted.
func (e *Executor) PutBackUnchecked(ctx context.Context) error {
	steps := slices.DeleteFunc(e.plan.When(plan.NotAccepted), func(step plan.Step) bool {
		_, unchecked := e.Recorder.Unchecked(step.Object)
		return !unchecked
	})
	err := all(steps, func(step plan.Step) error {
		entry, _ := e.Recorder.Unchecked(step.Object)
		if err := e.putBack(ctx, step, entry.Previous); err != nil {
			return fmt.Errorf("%s could not be put back; the next run tries again: %w", step.Object, err)
		}
		e.Recorder.RemoveUnchecked(step.Object)
		return e.Recorder.Settle(ctx)
	})
	if len(steps) > 0 {
		e.restartCrashed(ctx)
	}
	return err
}

// putBack takes back one write. Previous is the journal's value, and nil for an object that was missing.
func (e *Executor) putBack(ctx context.Context, step plan.Step, previous *object.Object) error {
	if previous != nil {
		step.Resource, _ = e.plan.Scope.APIs.Find(previous.GroupVersionKind())
	}
	if !step.Resource.Served() {
		return nil
	}
	live, err := e.Client.Get(ctx, step.Resource, step.Object)
	if err != nil {
		return err
	}
	// What people have set since is not the run's to take back.
	edits := fields.ForeignKeys(live, e.plan.Manager)
	switch {
	case previous != nil && live != nil && live.GetResourceVersion() == previous.GetResourceVersion():
		return nil
	case previous != nil:
		err = e.sender.send(ctx, request{}, func() error { return e.restore(ctx, step.Resource, previous, edits) })
	case live == nil, step.Undo.Stays:
		return nil
	case step.Undo.Accepted != nil:
		err = e.applyAround(ctx, step.Resource, step.Undo.Accepted, edits)
	case len(edits) > 0:
		err = e.applyAround(ctx, step.Resource, object.Like(live), edits)
	default:
		step.Deletion = backgroundDeletion(live)
		err = e.deleteObject(ctx, step)
	}
	if err != nil {
		return err
	}
	e.Recorder.MarkPending(step.Object)
	// An object that is another tool's again must be adopted anew.
	step.Forgets = previous != nil && object.ReleaseOf(previous) != e.plan.Release
	e.done(step)
	return nil
}

// applyAround applies an object, except for the keys that others have set.
func (e *Executor) applyAround(ctx context.Context, resource object.Resource, o *object.Object, edits []record.Edit) error {
	o = o.DeepCopy()
	for _, edit := range edits {
		object.Remove(o.Object, edit.Field, edit.Key)
	}
	return e.sender.send(ctx, request{}, func() error {
		_, err := e.Client.Apply(ctx, resource, o, e.plan.Manager)
		return err
	})
}

// restore brings back an object's content and then who owned what, so that hand edits stay hand edits.
func (e *Executor) restore(ctx context.Context, resource object.Resource, previous *object.Object, edits []record.Edit) error {
	edits = slices.DeleteFunc(slices.Clone(edits), func(edit record.Edit) bool {
		return object.Value(previous.Object, edit.Field, edit.Key) == edit.Value
	})
	old := previous.DeepCopy()
	object.StripServerFields(old)
	for _, edit := range edits {
		object.Set(old.Object, edit.Value, edit.Field, edit.Key)
	}
	live, err := e.replace(ctx, resource, old)
	if err == nil {
		live, err = e.Client.SetManagedFields(ctx, resource, live, previous.GetManagedFields(), e.plan.Manager)
	}
	if err == nil && len(edits) > 0 {
		edited := onlyEdits(live, append(fields.ForeignKeys(live, e.plan.Manager), edits...))
		_, err = e.Client.Apply(ctx, resource, edited, object.EditsManager(e.plan.Release))
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return cluster.TryAgain(err)
	}
	return err
}

// replace gives an object exactly this content, whether it exists or not.
func (e *Executor) replace(ctx context.Context, resource object.Resource, o *object.Object) (*object.Object, error) {
	live, err := e.Client.Get(ctx, resource, object.RefOf(o))
	if err != nil {
		return nil, err
	}
	objects := e.Client.In(resource, o.GetNamespace())
	if live == nil {
		return objects.Create(ctx, o, metav1.CreateOptions{FieldManager: e.plan.Manager})
	}
	o.SetResourceVersion(live.GetResourceVersion())
	return objects.Update(ctx, o, metav1.UpdateOptions{FieldManager: e.plan.Manager})
}

func backgroundDeletion(live *object.Object) *plan.Deletion {
	return &plan.Deletion{UID: live.GetUID(), Propagation: metav1.DeletePropagationBackground}
}

package rollout

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/state"
)

// PutBack is the action of restoring what a failed pass changed. No plan holds it.
const PutBack plan.Action = "put back"

// undo takes back what a failed pass changed and no webhook has accepted.
func (p *pass) undo(ctx context.Context) error {
	owed := slices.Clone(p.journal.Owed)
	err := all(owed, func(entry state.Owed) error {
		if err := p.putBack(ctx, entry); err != nil {
			return fmt.Errorf("%s could not be put back; the next run tries again: %w", entry.Ref, err)
		}
		p.settle(entry.Ref)
		return nil
	})
	if len(owed) > 0 {
		p.restartCrashed(ctx)
	}
	return err
}

func (p *pass) putBack(ctx context.Context, owed state.Owed) error {
	resource, served := p.resourceOf(owed.Ref)
	if owed.Previous != nil {
		resource, served = p.Plan.APIs.Find(owed.Previous.GroupVersionKind())
	}
	if !served {
		return nil
	}
	live, err := p.Client.Get(ctx, resource, owed.Ref)
	if err != nil {
		return err
	}
	// What people have set since is not the pass's to take back.
	edits := p.Plan.ForeignKeys(live)
	// For an object that was missing, the last revision has a value that once passed the webhook.
	accepted := p.Plan.History.Previous[owed.Ref]
	switch {
	case owed.Previous != nil && live != nil && live.GetResourceVersion() == owed.Previous.GetResourceVersion():
		return nil
	case owed.Previous != nil:
		err = p.restore(ctx, resource, owed.Previous, edits)
	case live == nil, owed.Ref.HoldsUserData():
		return nil
	case accepted != nil && p.Plan.History.Installed != "":
		if t := p.Plan.Target(owed.Ref); t != nil && object.Digest(t.Object) == object.Digest(accepted) {
			return nil
		}
		err = p.applyAround(ctx, resource, accepted, edits)
	case len(edits) > 0:
		err = p.applyAround(ctx, resource, withEdits(live), edits)
	default:
		err = p.delete(ctx, live, metav1.DeletePropagationBackground)
	}
	if err != nil {
		return err
	}
	p.doubt(owed.Ref)
	if owed.Previous != nil && object.ReleaseOf(owed.Previous) != p.result.Release {
		p.forget(owed.Ref) // It is the other tool's again, and must be adopted anew.
	}
	p.did(PutBack, owed.Ref, "no webhook accepted the new value")
	return nil
}

// applyAround applies an object, except for the keys that others have set.
func (p *pass) applyAround(ctx context.Context, resource plan.Resource, o *object.Object, edits []plan.Edit) error {
	o = o.DeepCopy()
	for _, edit := range edits {
		object.Remove(o.Object, edit.Field, edit.Key)
	}
	return p.write(ctx, write{}, func() error { return p.serverSideApply(ctx, resource, o, p.Plan.Manager) })
}

// restore brings back an object's content and then who owned what, so that hand edits stay hand edits.
func (p *pass) restore(ctx context.Context, resource plan.Resource, previous *object.Object, edits []plan.Edit) error {
	edits = slices.DeleteFunc(edits, func(edit plan.Edit) bool { return object.Value(previous.Object, edit.Field, edit.Key) == edit.Value })
	return p.write(ctx, write{}, func() error {
		ref, objects := object.RefOf(previous), p.Client.In(resource, previous.GetNamespace())
		live, err := p.Client.Get(ctx, resource, ref)
		if err != nil {
			return err
		}
		old := previous.DeepCopy()
		object.StripServerFields(old)
		for _, edit := range edits {
			object.Set(old.Object, edit.Value, edit.Field, edit.Key)
		}
		if live == nil {
			live, err = objects.Create(ctx, old, metav1.CreateOptions{FieldManager: p.Plan.Manager})
		} else {
			old.SetResourceVersion(live.GetResourceVersion())
			live, err = objects.Update(ctx, old, metav1.UpdateOptions{FieldManager: p.Plan.Manager})
		}
		if err == nil {
			live, err = p.setManagedFields(ctx, resource, live, previous.GetManagedFields())
		}
		if err == nil && len(edits) > 0 {
			err = p.serverSideApply(ctx, resource, withEdits(live, append(p.Plan.ForeignKeys(live), edits...)...), object.EditsManager(p.result.Release))
		}
		if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
			return cluster.TryAgain(err)
		}
		return err
	})
}

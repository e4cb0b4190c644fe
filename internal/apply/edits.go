package apply

import (
	"context"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// handOverEdits gives carried keys an owner besides the release, so that they stay hand edits.
func (e *Executor) handOverEdits(ctx context.Context, step plan.Step) error {
	edits := onlyEdits(step.Write.Object, step.Write.Edits)
	err := e.sendContent(ctx, step, func() error {
		_, err := e.Client.Apply(ctx, step.Resource, edits, object.EditsManager(e.plan.Release))
		return err
	})
	if err != nil {
		return err
	}
	e.Recorder.RemoveCarried(step.Object)
	return e.Recorder.Settle(ctx)
}

// onlyEdits returns an object of the same name that holds nothing but the edits.
func onlyEdits(like *object.Object, edits []plan.Edit) *object.Object {
	o := object.Like(like)
	for _, edit := range edits {
		edit.SetIn(o)
	}
	return o
}

// checkUnedited asks for a new plan if someone has edited a ConfigMap or Secret while the run was waiting.
func (e *Executor) checkUnedited(ctx context.Context, steps []plan.Step) error {
	return each(ctx, cluster.Parallelism, steps, func(ctx context.Context, step plan.Step) error {
		if step.HandEdits == "" {
			return nil
		}
		live, err := e.Client.Get(ctx, step.Resource, step.Object)
		if err == nil && live != nil && plan.EditsDigest(live, e.plan.Manager) != step.HandEdits {
			return surprise("%s was edited", step.Object)
		}
		return err
	})
}

package apply

import (
	"context"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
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
func onlyEdits(like *object.Object, edits []record.Edit) *object.Object {
	o := object.Like(like)
	for _, edit := range edits {
		edit.SetIn(o)
	}
	return o
}

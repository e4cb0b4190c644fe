package apply

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// HandBack acts on the contingencies for fields that the repair's manager owns. Every way out of a pass that has written must call it.
func (e *Executor) HandBack(ctx context.Context) error {
	return all(e.plan.When(plan.RepairOwnsFields), func(step plan.Step) error {
		err := e.sender.send(ctx, request{urgent: true}, func() error {
			live, err := e.Client.Get(ctx, step.Resource, step.Object)
			if err != nil || live == nil {
				return err
			}
			if entries, changed := fields.HandedBack(live, *step.Heir); changed {
				_, err = e.Client.SetManagedFields(ctx, step.Resource, live, entries, e.plan.Manager)
			}
			if apierrors.IsConflict(err) {
				return cluster.TryAgain(err)
			}
			return ignoreNotFound(err)
		})
		if err != nil {
			return fmt.Errorf("%s keeps the field manager %s until the next repair: %w", step.Object, object.RepairManager, err)
		}
		return nil
	})
}

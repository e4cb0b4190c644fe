package apply

import (
	"context"
	"fmt"
	"slices"

	"github.com/fluxcd/pkg/ssa"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/crd"
	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/record"
	"github.com/staged-installer/installer/internal/webhook"
)

// write creates, updates, adopts, re-creates or registers an object.
func (e *Executor) write(ctx context.Context, step plan.Step) error {
	var err error
	switch {
	case step.Object.IsWebhookConfiguration():
		err = e.writeWebhooks(ctx, step)
	case step.Action == plan.Create:
		err = e.create(ctx, step)
	case step.Action == plan.Recreate:
		err = e.recreate(ctx, step)
	default:
		err = e.update(ctx, step)
	}
	if err != nil && e.deferIfPlanned(step, err) {
		return nil
	}
	if err == nil && len(step.Write.Edits) > 0 {
		err = e.handOverEdits(ctx, step)
	}
	if step.Write.NoDryRun && (cluster.IsAllocated(err) || (cluster.IsInvalid(err) && step.Action != plan.Create)) {
		e.refusals.Store(step.Object, cluster.RefusalOf(err))
		return surprise("%s was refused, and a new plan can tell what it needs", step.Object)
	}
	if err != nil {
		return withCure(err, step)
	}
	e.sender.written.add(step.Object)
	e.done(step)
	return nil
}

// Refusals returns the server's replies to those writes of the run that no dry-run had tried, and that it refused.
func (e *Executor) Refusals() map[object.Ref]*plan.Refusal {
	refusals := map[object.Ref]*plan.Refusal{}
	for ref, refusal := range e.refusals.Range {
		refusals[ref.(object.Ref)] = refusal.(*plan.Refusal)
	}
	return refusals
}

// withCure adds what to do about a write that the server will never take.
func withCure(err error, step plan.Step) error {
	switch {
	case isSurprise(err), !isOwnError(err):
		return err
	case cluster.IsTooLarge(err):
		return fmt.Errorf("%s (%s) is too large to store; split it: %w", step.Object, step.Write.Origin, err)
	case cluster.IsInvalid(err), webhook.DeniedBy(err) != "":
		return fmt.Errorf("%s (%s) was refused; correct it there: %w", step.Object, step.Write.Origin, err)
	}
	return fmt.Errorf("%s: %w", step.Object, err)
}

// sendContent sends a request that changes the content of a step's object.
func (e *Executor) sendContent(ctx context.Context, step plan.Step, try func() error) error {
	return e.sender.send(ctx, request{content: &step}, try)
}

// create needs neither a read nor a dry-run.
func (e *Executor) create(ctx context.Context, step plan.Step) error {
	version := absent
	return e.sendContent(ctx, step, func() (err error) {
		if !holdsToKeys(step) {
			return e.apply(ctx, step)
		}
		if err = e.apply(ctx, atVersion(step, version)); apierrors.IsConflict(err) {
			if version, err = e.versionAsSeen(ctx, step); err == nil {
				err = e.apply(ctx, atVersion(step, version))
			}
		}
		return err
	})
}

// apply also compares what the server returns with what was asked.
func (e *Executor) apply(ctx context.Context, step plan.Step) error {
	stored, err := e.Client.Apply(ctx, step.Resource, step.Write.Object, e.plan.Manager)
	if err != nil {
		return err
	}
	stored.SetResourceVersion(step.Write.Object.GetResourceVersion())
	for _, field := range step.Write.Dropped {
		if slices.Contains(fields.Leftovers(stored, step.Write.Object), field) {
			return cluster.NoRetry(surprise("%s has kept a dropped field, and a new plan can tell how to clear it", step.Object))
		}
	}
	e.noteStored(step.Write.Object, stored)
	if fields := object.NotApplied(step.Write.Object, stored); len(fields) > 0 {
		e.Progress.Warn(check.NotApplied(step.Object, fields))
	}
	return nil
}

// noteStored records what the server has made of a write, so that no later plan takes that for drift.
func (e *Executor) noteStored(sent, reply *object.Object) {
	sent = object.CopyMetadata(sent)
	sent.SetResourceVersion("")
	rewritten, versions := fields.Rewritten(sent, reply, e.plan.Manager), crd.DigestOfVersionsIn(reply)
	e.Recorder.NoteStored(object.RefOf(sent), func(stored *record.Stored) { stored.Rewritten, stored.Versions = rewritten, versions })
}

func (e *Executor) update(ctx context.Context, step plan.Step) error {
	write := step.Write
	return e.sendContent(ctx, step, func() error {
		if holdsToKeys(step) {
			return e.updateKeys(ctx, step)
		}
		if write.Before != nil {
			if err := e.Client.Patch(ctx, step.Resource, step.Object, write.Before, e.plan.Manager); err != nil {
				return err
			}
		}
		if write.TakesOver {
			if _, err := e.takeOver(ctx, step); err != nil {
				return err
			}
		}
		return e.apply(ctx, step)
	})
}

// takeOver merges other entries of managedFields into the release's, and returns the live object.
func (e *Executor) takeOver(ctx context.Context, step plan.Step) (*object.Object, error) {
	live, err := e.Client.Get(ctx, step.Resource, step.Object)
	if err != nil || live == nil {
		return nil, err
	}
	if err := e.unforeseen(step, live, false); err != nil {
		return nil, cluster.NoRetry(err)
	}
	var managers []ssa.FieldManager
	for _, entry := range step.Write.Owners(live, e.plan.Manager).ToTakeOver() {
		managers = append(managers, ssa.FieldManager{Name: entry.Manager, ExactMatch: true, OperationType: entry.Operation})
	}
	patches, err := ssa.PatchReplaceFieldsManagers(live, managers, e.plan.Manager)
	if err != nil || len(patches) == 0 {
		return live, cluster.NoRetry(err)
	}
	return e.Client.SetManagedFields(ctx, step.Resource, live, patches[0].Value, e.plan.Manager)
}

// recreate deletes an object only once the server has refused to update it and accepted its replacement.
func (e *Executor) recreate(ctx context.Context, step plan.Step) error {
	try := func(asNew bool) error {
		dryRun := step
		dryRun.DryRun = &plan.DryRunWrite{Object: step.Write.Object, AsNew: asNew}
		return e.sendContent(ctx, step, func() error { return Try(ctx, e.Client, e.plan.Manager, dryRun) })
	}
	if step.Write.TriesUpdate {
		if err := try(false); err == nil {
			return e.update(ctx, step)
		} else if !cluster.IsImmutable(err) {
			return err
		}
	}
	if err := try(true); err != nil {
		return err
	}
	if err := e.checkAsSeen(ctx, []plan.Step{step}); err != nil {
		return err
	}
	if err := e.deleteObject(ctx, step); err != nil {
		return err
	}
	if err := e.awaitGone(ctx, []plan.Step{step}); err != nil {
		return err
	}
	return e.create(ctx, step)
}

// stepOn returns the first step on an object.
func stepOn(steps []plan.Step, ref object.Ref) (plan.Step, bool) {
	for _, step := range steps {
		if step.Object == ref {
			return step, true
		}
	}
	return plan.Step{}, false
}

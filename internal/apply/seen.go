package apply

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/staged-installer/installer/internal/cluster"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
)

// A step holds only for what its plan saw. Each check is tied to its write by the object's resourceVersion.

// absent is a resourceVersion that no object has. With it, an apply creates an object, and conflicts with one that exists.
const absent = "1"

func holdsToKeys(step plan.Step) bool { return step.Saw != nil && step.Saw.Keys }

// unforeseen asks for a new plan if the step would destroy something in a live object, which may be nil.
func (e *Executor) unforeseen(step plan.Step, live *object.Object, deletes bool) error {
	if what := step.Unforeseen(live, e.plan.Manager, deletes); what != "" {
		return surprise("%s %s", step.Object, what)
	}
	return nil
}

// checkAsSeen looks at all objects before the first of them is deleted, with one read for each kind.
func (e *Executor) checkAsSeen(ctx context.Context, deletes []plan.Step) error {
	served := slices.DeleteFunc(slices.Clone(deletes), func(step plan.Step) bool { return !step.Resource.Served() || step.Saw == nil })
	return each(ctx, cluster.Parallelism, byResource(served), func(ctx context.Context, steps []plan.Step) error {
		found, err := e.Client.GetAll(ctx, steps[0].Resource, refsOf(steps), e.plan.Release)
		for _, step := range steps {
			err = cmp.Or(err, e.unforeseen(step, found[step.Object], true))
		}
		return err
	})
}

// versionAsSeen returns the version of a step's object at which the write may be made.
func (e *Executor) versionAsSeen(ctx context.Context, step plan.Step) (string, error) {
	live, err := e.Client.Get(ctx, step.Resource, step.Object)
	if err != nil || live == nil {
		return absent, err
	}
	return live.GetResourceVersion(), cluster.NoRetry(e.unforeseen(step, live, false))
}

// atVersion returns a step whose write conflicts with any other version of its object.
func atVersion(step plan.Step, version string) plan.Step {
	write := *step.Write
	write.Object = write.Object.DeepCopy()
	write.Object.SetResourceVersion(version)
	step.Write = &write
	return step
}

// updateKeys is one attempt to update a ConfigMap or Secret. After a conflict, the next one looks again.
func (e *Executor) updateKeys(ctx context.Context, step plan.Step) error {
	if step.Write.Before != nil {
		version, err := e.versionAsSeen(ctx, step)
		if err == nil && version != absent {
			err = e.Client.Patch(ctx, step.Resource, step.Object, patchAt(step.Write.Before, version), e.plan.Manager)
		}
		if err != nil {
			return err
		}
	}
	if step.Write.TakesOver {
		if _, err := e.takeOver(ctx, step); err != nil {
			return err
		}
	}
	version, err := e.versionAsSeen(ctx, step)
	if err != nil {
		return err
	}
	return e.apply(ctx, atVersion(step, version))
}

func patchAt(patch json.RawMessage, version string) json.RawMessage {
	var fields map[string]any
	_ = json.Unmarshal(patch, &fields) // A planner has encoded it.
	object.Set(fields, version, "metadata", "resourceVersion")
	patch, _ = json.Marshal(fields)
	return patch
}

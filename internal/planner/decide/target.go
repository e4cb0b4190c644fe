package decide

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/safety"
)

// Target is an object of the release, and what happens to it.
type Target struct {
	*facts.Target
	// Action is "" for an object that is as it should be.
	Action plan.Action
	Reason string
	// Write has no Send unless the run writes the object.
	Write *fields.Write
	// Drift lists the fields that someone has changed. Missing means that someone has deleted the object.
	Drift   []string
	Missing bool
	// Unasked are the other tool's settings that the write would change without the user's word.
	// They are the Namesake's, if the object takes the place of one in another namespace.
	Unasked  []fields.Setting
	Namesake *object.Object
	// Sharing says whether the object stays another release's.
	Sharing Sharing
	// AwaitJob means that the target is a Job whose success is not yet recorded.
	AwaitJob bool
	// NotApplied lists the fields that will not get the shipped value.
	NotApplied []string
	// Stuck says why no write can give the object the shipped content, or is "".
	Stuck string
	// OnlyIgnoredChanged means that the release changes nothing but fields that it leaves to others.
	OnlyIgnoredChanged bool
	// MustBeNew means that an update is known not to be enough.
	MustBeNew bool
	// TornDown means that a teardown deletes the object before it is created.
	TornDown bool
	// Migrates means that the objects of a CRD are first rewritten in a version that stays.
	Migrates bool
	Swaps    []Swap
	// Doubt says what was not read, if only that keeps a teardown from deleting the object.
	Doubt string
	// Lookups are what package safety has asked for, to tell whether the object may be deleted.
	Lookups []safety.Lookup
}

// Sharing is how a release stands to an object that another release owns.
type Sharing int

// The ways of sharing.
const (
	Own       Sharing = iota // the object is nobody else's
	Shared                   // both releases may use it
	Conflicts                // its owner has it with other content
)

// Writes reports whether the run applies the object.
func (t *Target) Writes() bool { return t.Action.Writes() }

// ChangesContent is false for a write that only takes the object over.
func (t *Target) ChangesContent() bool {
	isContent := func(change object.Change) bool { return !strings.HasPrefix(change.Path, "metadata.") }
	return t.Writes() && (t.Action != plan.Adopt || len(t.Write.Overwrites) > 0 || (t.Ref.HasKeys() && slices.ContainsFunc(t.Write.Changes(), isContent)))
}

// Updates reports whether the run writes over the live object.
func (t *Target) Updates() bool { return t.Action == plan.Update || t.Action == plan.Adopt }

// StartsAnew reports whether the object that exists after the run is another than the one that exists now.
func (t *Target) StartsAnew() bool {
	return t.Live == nil || t.Action == plan.Create || t.Action == plan.Recreate
}

// Changes reports whether the run writes a field of the live object, such as spec.template, with another value.
func (t *Target) Changes(field string) bool {
	return t.Writes() && t.Live != nil && t.Write.ChangesField(field)
}

// GetsNewPods reports whether the write of a workload replaces its pods.
func (t *Target) GetsNewPods() bool { return t.StartsAnew() || t.Changes("spec.template") }

// LeavesOldPods reports whether the run changes the pod template of a workload that never rolls its pods.
func (t *Target) LeavesOldPods() bool {
	return t.Ref.Is(object.ReplicaSet, object.ReplicationController) && !t.StartsAnew() &&
		object.Int(t.Live.Object, 1, "spec", "replicas") > 0 && t.Changes("spec.template")
}

// TakesOver reports whether entries of managedFields must be merged into the release's before the apply.
func (t *Target) TakesOver() bool { return len(t.Swaps) > 0 || t.Write.TakesOver() }

// OrphansPods reports whether a re-create can leave the pods and claims for the successor to take over.
func (t *Target) OrphansPods() bool {
	return t.Ref.Is(object.StatefulSet) && !t.Write.ChangesField("spec.selector")
}

// Deletion describes the deletion of the live object, for package safety.
func (t *Target) Deletion(purpose safety.Purpose) safety.Deletion {
	return safety.Deletion{
		Purpose: purpose, Live: t.Live, Shipped: t.Object, Ours: t.Write.Owners().OurManagers(),
		Orphans: purpose == safety.Recreate && t.OrphansPods(),
	}
}

// Recreation is the purpose for which the live object would make way for a new one.
func (t *Target) Recreation() safety.Purpose {
	if t.Ref.Is(object.Job) || (t.Ref.Is(object.Pod) && health.Of(t.Live).Failed) {
		return safety.Rerun
	}
	return safety.Recreate
}

// with returns the target with an action.
func (t Target) with(action plan.Action, reason string) Target {
	t.Action, t.Reason = action, reason
	return t
}

// asNew returns the target with the write of a successor for its live object.
func (t Target) asNew(action plan.Action, reason string) Target {
	t.Write = t.Write.AsNew()
	return t.with(action, reason)
}

// asReplacement returns the target for a re-create that does not try an update first.
func (t Target) asReplacement(reason string) Target {
	t.NotApplied, t.MustBeNew = nil, true
	return t.asNew(plan.Recreate, reason)
}

// mayDelete asks package safety about the live object, and returns the target with the lookups that the answer needs.
func (t Target) mayDelete(f *facts.Facts, purpose safety.Purpose) (Target, safety.Answer) {
	answer := f.Safety.MayDelete(t.Deletion(purpose))
	t.Lookups = slices.Concat(t.Lookups, answer.Needs)
	return t, answer
}

// edited returns the target with a changed copy of its write.
func (t Target) edited(edit func(*fields.Write)) Target {
	t.Write = new(*t.Write)
	edit(t.Write)
	return t
}

// settled returns a target that has no action without anything to send. Its hand edits are still known.
func (t Target) settled() Target {
	if t.Action != "" {
		return t
	}
	return t.edited(func(w *fields.Write) { w.Send = nil })
}

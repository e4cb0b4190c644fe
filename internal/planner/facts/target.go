package facts

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/record"
)

// Target is one object of the release.
type Target struct {
	Desired
	// Live is nil for an object that does not exist.
	Live *object.Object
	// Previous is the object in the last revision that succeeded, or nil.
	Previous *object.Object
	// Final is the object as it will be after the run.
	Final *object.Object
	// Entry is the object's place in the inventory, if it is Listed.
	Entry  record.Entry
	Listed bool
	// Autoscaler is the HPA of a workload, or nil.
	Autoscaler *object.Object
	// Owner is the other release whose label the live object has, or "".
	Owner string
	// MovedFrom is the release that gives the object to this one, or "".
	MovedFrom string
	// NeedsAdoption means that another tool or release has installed the live object, and that this one has yet to apply it.
	NeedsAdoption bool
	// RanElsewhere marks a Job that has succeeded with this content in the release from which it moves.
	RanElsewhere bool
}

func (in Input) newTarget(d Desired, autoscalers []*object.Object) Target {
	t := Target{Desired: d, Live: in.Snapshot.Live[d.Ref], Previous: in.History.Previous[d.Ref], Final: d.Object}
	t.Entry, t.Listed = in.History.Inventory[d.Ref]
	if d.Ref.KeepsPodsRunning() {
		t.Autoscaler = object.AutoscalerOf(autoscalers, d.Ref)
	}
	if t.Live != nil && object.ReleaseOf(t.Live) != in.Release.Name {
		t.Owner = object.ReleaseOf(t.Live)
	}
	return t
}

// MayRestart reports whether the target's pods are the release's own, and come back once they are deleted.
func (t *Target) MayRestart() bool { return t.Ref.KeepsPodsRunning() && t.Owner == "" }

// ChangesOnlyIgnored reports whether the release changes nothing of the object but fields that it leaves to others.
// It compares with the last revision, if that is what was last applied, under the same ignored paths.
func (t *Target) ChangesOnlyIgnored() bool {
	without := fields.Input{Rules: t.Rules}.WithoutIgnored
	return len(t.Rules.Ignored) > 0 && t.Previous != nil && !t.Entry.Pending && t.Entry.Digest != t.Digest &&
		t.Entry.Digest == object.Digest(t.Previous)+t.ignoredDigest() &&
		object.Digest(without(t.Previous)) == object.Digest(without(t.Object))
}

// Fields returns what package fields needs to know of a target.
func (f *Facts) Fields(t *Target) fields.Input {
	return fields.Input{
		Shipped: t.Object, Live: t.Live, Previous: t.Previous, PreviousUnknown: f.History.Guessed,
		Applied: t.Entry.Digest == t.Digest && !t.Entry.Pending, Rules: t.Rules, Autoscaler: t.Autoscaler,
		Stored: t.Entry.Stored, LastWriteUnknown: t.mayBeWrittenByAFailedRun(), Tried: f.History.Tried[t.Ref],
		Manager: f.Manager, Adopting: t.NeedsAdoption, Installers: f.Installers, Moved: t.MovedFrom != "",
		Saved: slices.DeleteFunc(slices.Clone(f.History.Carried), func(edit record.Edit) bool { return edit.Object != t.Ref }),
	}
}

func (t *Target) mayBeWrittenByAFailedRun() bool {
	recorded := t.Entry.Digest
	return t.Entry.Pending || (recorded != "" && recorded != t.Digest && t.Previous != nil && !strings.HasPrefix(recorded, object.Digest(t.Previous)))
}

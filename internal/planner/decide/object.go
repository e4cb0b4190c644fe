package decide

import (
	"slices"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// forApply chooses the action for one object, and what is sent for it. Drift in a contested field causes no write.
func forApply(f *facts.Facts, known *facts.Target, contested []string) Target {
	t := untouched(f, known)
	switch why := whyUnknown(f, known); {
	case f.Snapshot.Forbidden[t.Ref]:
		return t
	case why != "":
		return t.with(plan.Postpone, why)
	case t.Owner != "" && t.MovedFrom == "":
		t.Sharing = sharingOf(known)
		return t
	}
	t.Write = fields.Compose(f.Fields(known))
	switch {
	case t.Ref.Is(object.Job):
		t = t.forJob(f.LostCertificate(known))
	case t.Live == nil && t.Entry.Digest == "":
		t = t.with(plan.Create, "new")
	case t.Live == nil:
		t = t.asMissing()
	case t.Ref.Is(object.Pod) && health.Of(t.Live).Failed:
		t = t.asReplacement("it failed")
	default:
		t = withDryRun(f, withImmutableFields(f, t.forLiveObject(contested)))
	}
	return withUnasked(f, t).settled()
}

// forRepair creates an object if it is missing.
func forRepair(f *facts.Facts, known *facts.Target) Target {
	t := untouched(f, known)
	if why := whyUnknown(f, known); why != "" {
		return t.with(plan.Postpone, why)
	}
	// An object that is not written still has hand edits to list, or to keep in the journal.
	t.Write = fields.Compose(f.Fields(known))
	if t.Ref.Is(object.Job) {
		if lost := f.LostCertificate(known); lost != "" {
			t = t.runJob(lost)
		}
	} else if t.Live == nil {
		t = t.asMissing()
	}
	return t.settled()
}

// untouched returns the decision to leave an object alone.
func untouched(f *facts.Facts, known *facts.Target) Target {
	in := f.Fields(known)
	in.Adopting = false
	return Target{Target: known, Write: &fields.Write{Input: in}}
}

func (t Target) asMissing() Target {
	t.Missing = true
	return t.with(plan.Create, "missing")
}

// whyUnknown says why an object must be left to a later plan, or returns "".
func whyUnknown(f *facts.Facts, t *facts.Target) string {
	reason, unreadable := f.Snapshot.Unreadable[t.Ref]
	switch {
	case unreadable:
		return reason
	case t.Live != nil && t.Live.GetDeletionTimestamp() != nil && !t.Ref.IsBuiltIn():
		// Its finalizer may need the very controller or webhook that the run brings back.
		return object.WhyNotGone(t.Live)
	case !t.Served():
		return "the cluster does not serve " + t.Object.GetAPIVersion() + " " + t.Ref.Kind + " yet"
	}
	return ""
}

// sharingOf is for an object that another release owns.
func sharingOf(t *facts.Target) Sharing {
	theirs := t.Object.DeepCopy()
	object.Set(theirs.Object, t.Owner, "metadata", "labels", object.ReleaseLabel)
	identical := !slices.ContainsFunc(object.Differences(theirs, t.Live, object.Manager(t.Owner)), func(d object.Difference) bool {
		return !d.Slight && !d.Unsent
	})
	if identical || t.Ref.Is(object.Namespace) || (t.Listed && t.Entry.Digest == t.Digest) {
		return Shared
	}
	return Conflicts
}

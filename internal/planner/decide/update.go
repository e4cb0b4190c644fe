package decide

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/safety"
)

// forLiveObject chooses the action for an object that exists.
func (t Target) forLiveObject(contested []string) Target {
	t.OnlyIgnoredChanged = t.ChangesOnlyIgnored()
	unchanged := t.Entry.Digest == t.Digest || t.OnlyIgnoredChanged
	if !t.NeedsAdoption && unchanged {
		t.Drift = slices.DeleteFunc(t.Write.Drift(), func(field string) bool { return slices.Contains(contested, field) })
	}
	switch {
	case t.NeedsAdoption:
		return t.adopted()
	case t.Entry.Digest == facts.UnknownDigest:
		return t.with(plan.Update, plan.Naming("differs from the release", changedPaths(t.Write.Changes())))
	case !unchanged && t.Entry.Digest != "":
		return t.with(plan.Update, plan.Naming("changed in the release", changedPaths(t.Write.Changes())))
	case len(t.Drift) > 0:
		return t.with(plan.Update, plan.Naming("drifted", t.Drift))
	case !t.Listed:
		return t.with(plan.Update, "no record lists it")
	case t.Entry.Pending || t.Entry.Digest == "" || t.Write.Carries:
		return t.with(plan.Update, "an earlier run did not confirm it")
	}
	return t
}

// changedPaths puts metadata last, because version labels change in every release and say the least.
func changedPaths(changes []object.Change) []string {
	var fields, metadata []string
	for _, change := range changes {
		if strings.Contains(change.Path, "metadata.") {
			metadata = append(metadata, change.Path)
		} else {
			fields = append(fields, change.Path)
		}
	}
	return append(fields, metadata...)
}

// withImmutableFields turns an update that the server will refuse into a re-create, if that loses no data.
// It is a forecast: nothing is deleted until the server has refused the update and accepted the replacement.
func withImmutableFields(f *facts.Facts, t Target) Target {
	if t.Action == "" {
		return t
	}
	field := t.Write.ImmutableChange()
	if field == "" {
		return t
	}
	t, answer := t.mayDelete(f, safety.Recreate)
	if answer.Yes() {
		return t.asNew(plan.Recreate, field+" cannot be changed in place")
	}
	return t
}

// withDryRun changes an update into what the server has shown that it needs.
func withDryRun(f *facts.Facts, t Target) Target {
	if !t.Updates() {
		return t
	}
	result := f.Snapshot.DryRuns[t.Ref]
	t.NotApplied = result.NotApplied
	if result.Patch != nil {
		if len(result.Cleared) > 0 {
			t.Reason += "; first clears " + strings.Join(result.Cleared, ", ")
		}
		return t.edited(func(w *fields.Write) { w.Before = result.Patch })
	}
	if result.NeedsNew == "" {
		return t
	}
	t, answer := t.mayDelete(f, safety.Recreate)
	if answer.Yes() {
		return t.asReplacement(result.NeedsNew)
	}
	if len(result.NotApplied) == 0 {
		t.Stuck = result.NeedsNew + ", and it is not re-created because " + answer.Why
	}
	return t
}

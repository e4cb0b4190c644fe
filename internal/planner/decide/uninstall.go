package decide

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/safety"
	"github.com/staged-installer/installer/internal/webhook"
)

func removeAll(f *facts.Facts, hooks []*Hook, purpose safety.Purpose) Removals {
	r := Removals{Purpose: purpose}
	for _, ref := range object.SortedRefs(f.History.Inventory) {
		live := f.Snapshot.Live[ref]
		if reason, unreadable := f.Snapshot.Unreadable[ref]; unreadable {
			r.Dropped = append(r.Dropped, Dropped{Ref: ref, Action: plan.Leave, Reason: reason})
		} else if f.Holds(live) && !isDeleteHook(f, hooks, live) {
			r.Dropped = append(r.Dropped, uninstalled(f, live, purpose))
		}
	}
	return r
}

func uninstalled(f *facts.Facts, live *object.Object, purpose safety.Purpose) Dropped {
	dropped := Dropped{Ref: object.RefOf(live), Live: live, Action: plan.Delete, Reason: "uninstalled"}
	if purpose == safety.Purge {
		cause := f.Safety.MayDelete(safety.Deletion{Purpose: safety.Uninstall, Live: live}).Cause
		dropped.Loses = cause == safety.Data || cause == safety.Marked
	}
	// No later run could make up for a doubt, so such an object is planned to go, and the verdict refuses the whole run.
	answer := f.Safety.MayDelete(safety.Deletion{Purpose: purpose, Live: live})
	if !answer.Yes() && answer.Cause != safety.Called && answer.Cause != safety.Unread {
		dropped.Action, dropped.Reason = plan.Leave, answer.Why+readability(live)
	}
	return dropped
}

// readability says what a CRD's objects lose with their conversion webhook, or returns "".
// The webhook stays in the CRD, since without it the server would serve unconverted data.
func readability(live *object.Object) string {
	if _, _, converts := webhook.CalledService(live); !converts || object.KindOf(live) != object.CRD {
		return ""
	}
	if stored := object.Strings(live.Object, "status", "storedVersions"); len(stored) == 1 {
		return "; without the conversion webhook its objects can be read only as " + stored[0]
	}
	return "; its objects are stored in several versions, " +
		"and cannot all be read until the conversion webhook is installed again"
}

// isDeleteHook reports whether a killed uninstall has written a live object, and leaves it to the hook's policies.
func isDeleteHook(f *facts.Facts, hooks []*Hook, live *object.Object) bool {
	return slices.ContainsFunc(hooks, func(h *Hook) bool {
		wasOrdinary := f.History.Inventory[h.Ref].Digest != ""
		return h.Live == live && h.IsMarked() && (h.Stage == plan.PostDelete || !wasOrdinary)
	})
}

// CustomResources returns the metadata of a CRD's objects.
func (d *Decisions) CustomResources(crd *object.Object) safety.List {
	return d.Safety.List(safety.Lookup{Kind: object.DefinedKind(crd)})
}

// Stranded returns the CRDs that an uninstall leaves with a conversion webhook whose Service goes.
func (d *Decisions) Stranded() (crds []*object.Object) {
	for _, crd := range d.Snapshot.Lists[safety.Lookup{Kind: object.CRD}].Objects {
		if service, _, converts := webhook.CalledService(crd); converts && d.Prune.Deletes(service) && !d.Prune.Deletes(object.RefOf(crd)) {
			crds = append(crds, crd)
		}
	}
	return crds
}

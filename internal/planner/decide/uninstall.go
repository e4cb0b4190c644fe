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
	// Whatever calls the release's Services goes with it.
	r := Removals{Purpose: purpose, Lookups: []safety.Lookup{{Kind: object.APIService}}}
	for _, ref := range object.SortedRefs(f.History.Inventory) {
		live := f.Snapshot.Live[ref]
		if reason, unreadable := f.Snapshot.Unreadable[ref]; unreadable {
			r.Dropped = append(r.Dropped, Dropped{Ref: ref, Action: plan.Leave, Reason: reason})
		} else if f.Holds(live) && !isDeleteHook(f, hooks, live) {
			dropped, lookups := uninstalled(f, live, purpose)
			r.Dropped, r.Lookups = append(r.Dropped, dropped), append(r.Lookups, lookups...)
		}
	}
	for _, crd := range stranded(f, r) {
		r.Lookups = append(r.Lookups, objectsOf(crd)) // The checks name their namespaces.
	}
	return r
}

func uninstalled(f *facts.Facts, live *object.Object, purpose safety.Purpose) (dropped Dropped, lookups []safety.Lookup) {
	dropped = Dropped{Ref: object.RefOf(live), Live: live, Action: plan.Delete, Reason: "uninstalled"}
	if purpose == safety.Purge {
		without := f.Safety.MayDelete(safety.Deletion{Purpose: safety.Uninstall, Live: live})
		dropped.Loses, lookups = without.Cause == safety.Data || without.Cause == safety.Marked, without.Needs
	}
	// No later run could make up for a doubt, so such an object is planned to go, and the verdict refuses the whole run.
	answer := f.Safety.MayDelete(safety.Deletion{Purpose: purpose, Live: live})
	if !answer.Yes() && answer.Cause != safety.Called && answer.Cause != safety.Unread {
		dropped.Action, dropped.Reason = plan.Leave, answer.Why+readability(live)
	} else if dropped.Ref.Is(object.CRD) {
		lookups = append(lookups, objectsOf(live))
	} else if keys := othersKeys(f, live); len(keys) > 0 {
		dropped.Reason = plan.Naming("uninstalled, with what others have set", keys)
	}
	return dropped, append(lookups, answer.Needs...)
}

// othersKeys names the hand edits of a ConfigMap. A Secret that has any stays.
func othersKeys(f *facts.Facts, live *object.Object) (names []string) {
	for _, key := range f.Safety.UnstoredKeys(live) {
		if key.Object.Is(object.ConfigMap) {
			names = append(names, key.String())
		}
	}
	return names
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

func objectsOf(crd *object.Object) safety.Lookup { return safety.Lookup{Kind: object.DefinedKind(crd)} }

// CustomResources returns the metadata of the objects of a CRD that an uninstall deletes or strands.
func (d *Decisions) CustomResources(crd *object.Object) safety.List {
	return d.Snapshot.Lists[objectsOf(crd)]
}

// Stranded returns the CRDs that an uninstall leaves with a conversion webhook whose Service goes.
func (d *Decisions) Stranded() []*object.Object { return stranded(d.Facts, d.Prune) }

func stranded(f *facts.Facts, r Removals) (crds []*object.Object) {
	for _, crd := range f.Snapshot.Lists[safety.Lookup{Kind: object.CRD}].Objects {
		if service, _, converts := webhook.CalledService(crd); converts && r.Deletes(service) && !r.Deletes(object.RefOf(crd)) {
			crds = append(crds, crd)
		}
	}
	return crds
}

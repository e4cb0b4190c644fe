package facts

import (
	"cmp"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

// safetyFacts gives package safety what it decides on.
func (f *Facts) safetyFacts() safety.Facts {
	known := safety.Facts{
		Release: f.Release.Name, StateNamespace: f.StateNamespace,
		Live: f.Snapshot.Live, Previous: f.History.Previous, Tried: f.History.Tried, UsedElsewhere: f.History.UsedElsewhere, Lists: f.Snapshot.Lists,
		Leaving: f.History.Leaving, Charts: slices.Concat(f.History.Charts, f.History.TriedCharts), Access: ownAccess(f.Snapshot),
		Shipped: map[object.Ref]*object.Object{}, Inventory: map[object.Ref]safety.Entry{}, Heirs: map[object.Ref]string{},
	}
	if chart := f.Release.Chart; chart != nil && chart.TakesOver {
		known.Charts = append(known.Charts, *chart) // It knows what Helm's install has drawn.
	}
	known.IsChart = f.Release.Chart != nil || len(known.Charts) > 0
	for ref, entry := range f.History.Inventory {
		listed := safety.Entry{Held: f.Holds(f.Snapshot.Live[ref]), FromHelm: entry.FromHelm}
		if !entry.Pending {
			listed.Digest = entry.Digest
		}
		known.Inventory[ref] = listed
		if f.Target(ref) == nil {
			known.Heirs[ref] = f.Siblings.HeirOf(ref)
		}
	}
	for _, t := range f.Targets {
		known.Shipped[t.Ref] = t.Object
		if t.MovedFrom != "" {
			known.Inventory[t.Ref] = safety.Entry{Arriving: true}
		}
	}
	for _, edit := range f.History.Carried {
		known.Carried = append(known.Carried, object.Key(edit))
	}
	return known
}

// WasMissing reports whether an object may have been absent before its write under an exemption.
func (f *Facts) WasMissing(ref object.Ref) bool {
	return f.Snapshot.Live[ref] == nil || slices.Contains(f.History.Unchecked, ref)
}

// Undoing describes, for package safety, a put-back that deletes an object that the run makes, or that an unfinished one has made.
func (f *Facts) Undoing(ref object.Ref) safety.Deletion {
	named := &object.Object{}
	named.SetGroupVersionKind(ref.GroupKind().WithVersion("v1"))
	return safety.Deletion{Purpose: safety.Undo, Live: f.Snapshot.Live[ref], Shipped: cmp.Or(f.Shipped(ref), named)}
}

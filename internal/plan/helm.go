package plan

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// Helm is what Helm's record says of a release of the same name and namespace.
type Helm struct {
	// Records are the Secrets that Helm still finds.
	Records []object.Ref
	// Objects are those of Helm's revision. They are known only until the take-over has succeeded.
	Objects []object.Ref
	// Changed means that the chart or its values are not those that Helm has deployed.
	Changed bool
}

// RetiredOwner is the owner label under which Helm no longer finds its record.
const RetiredOwner = "staged-installer"

// acceptHelmChanges drops the question whether adoption may change a setting. Helm's values have answered it.
func acceptHelmChanges(a *Analysis) {
	for _, t := range a.Targets {
		if a.Helm.Changed {
			t.Overwrites = nil
		}
	}
}

// helmEntries keep what only Helm's revision had in the inventory, until it is pruned.
func helmEntries(a *Analysis) (entries []Entry) {
	for _, dropped := range a.Dropped {
		if entry := a.History.Inventory[dropped.Ref]; entry.FromHelm {
			entries = append(entries, entry)
		}
	}
	for _, spared := range a.Spared {
		if entry := a.History.Inventory[spared.Object]; entry.FromHelm {
			entries = append(entries, entry)
		}
	}
	return entries
}

// isLeftByHelm reports whether a live object that no release has labelled is still the Helm release's.
func (a *Analysis) isLeftByHelm(live *object.Object) bool {
	return a.History.Inventory[object.RefOf(live)].FromHelm && object.HelmReleaseOf(live) == a.Release.HelmName()
}

// wasGivenBackToHelm reports whether Helm has marked an object that still has a release's label. Adoption removes that mark.
func wasGivenBackToHelm(live *object.Object) bool {
	return object.HelmReleaseOf(live) != "" && slices.ContainsFunc(object.Owners(live, nil), func(manager string) bool {
		return object.ToolOf(manager) != "" && adopts(live, manager)
	})
}

// retireSteps hide Helm's record from Helm, so that a stray helm uninstall finds nothing to delete.
func retireSteps(a *Analysis) (steps []Step) {
	for _, ref := range a.Helm.Records {
		if a.Options.Adopt {
			step := a.step(Patch, ref, "retires Helm's record")
			step.Patch = mergePatch(RetiredOwner, "metadata", "labels", "owner")
			steps = append(steps, step)
		}
	}
	return steps
}

package decide

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
)

func (t Target) adopted() Target {
	if t.MovedFrom != "" {
		return t.with(plan.Adopt, "moved from release "+t.MovedFrom)
	}
	return t.with(plan.Adopt, whyAdopted(t.Live))
}

// whyAdopted says whose a live object has been.
func whyAdopted(live *object.Object) string {
	if release := object.ReleaseOf(live); release != "" {
		return "it moves from release " + release
	}
	managers := object.Owners(live, nil)
	for _, manager := range managers {
		if release, ours := strings.CutPrefix(manager, object.ManagerPrefix); ours {
			return "left in the cluster by release " + release
		}
	}
	for _, manager := range managers {
		if tool := object.ToolOf(manager); tool != "" {
			return "installed by " + tool
		}
	}
	return "installed by another tool"
}

// withConsent drops the question whether an adoption may change a setting, where the answer is known.
func withConsent(f *facts.Facts, t Target) Target {
	chart := f.Release.Chart
	// What a move replaces is as a rule only a release's default. A password that a chart has drawn anew is not.
	drawsPassword := t.Ref.Is(object.Secret) && chart != nil && len(chart.Generated) > 0
	// With other values than Helm had, the user has asked for a change.
	if f.Helm.Changed || returns(f, t) || (t.MovedFrom != "" && !drawsPassword) {
		return t.edited(func(w *fields.Write) { w.Overwrites = nil })
	}
	return t
}

// returns reports whether the release left the object at a prune, and no other installer has written it since.
func returns(f *facts.Facts, t Target) bool {
	if !t.NeedsAdoption || t.Listed {
		return false
	}
	managers := object.Owners(t.Live, nil)
	isOtherTool := func(manager string) bool { return manager != f.Manager && object.IsInstallTool(manager) }
	return slices.Contains(managers, f.Manager) && !slices.ContainsFunc(managers, isOtherTool)
}

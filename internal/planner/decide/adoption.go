package decide

import (
	"reflect"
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

// withUnasked notes the settings that an adoption changes, although nothing shows that the user wants that.
func withUnasked(f *facts.Facts, t Target) Target {
	chart := f.Release.Chart
	// What a move replaces is as a rule only a release's default. A password that a chart has drawn anew is not.
	drawsPassword := t.Ref.Is(object.Secret) && chart != nil && len(chart.Generated) > 0
	// An Application with other values or another version has no objects to compare with.
	if (f.Helm.Changed && f.Helm.Shipped == nil) || returns(f, t) || (t.MovedFrom != "" && !drawsPassword) {
		return t
	}
	write := t.Write
	if t.Namesake = f.Others.Namesakes[t.Ref]; t.Namesake != nil {
		in := write.Input
		in.Live, in.Adopting = t.Namesake, true
		write = fields.Compose(in)
		for _, edit := range write.HandEdits() {
			write.Overwrites = append(write.Overwrites, fields.Setting{Path: edit.Path(), Live: edit.Value})
		}
	}
	t.Unasked = slices.DeleteFunc(slices.Clone(write.Overwrites), func(setting fields.Setting) bool {
		isRevival := f.Serves(t.Ref) && setting.Path.Under("spec", "replicas") && setting.Live == int64(0)
		return isRevival || t.isOverridden(setting.Path) || followsHelm(f, t, write.Live, setting.Path)
	})
	return t
}

func (t Target) isOverridden(path object.FieldPath) bool {
	return t.Plain != nil && !reflect.DeepEqual(path.In(t.Plain), path.In(t.Object))
}

// followsHelm reports whether Helm's record explains a change: the field is only a default, or the user has given
// another chart or other values, and nobody has set the field past Helm.
func followsHelm(f *facts.Facts, t Target, live *object.Object, path object.FieldPath) bool {
	helms := f.Helm.Shipped[t.Ref]
	ships := func(o *object.Object) bool { return path.In(o) != nil }
	byKubectl := slices.ContainsFunc(object.Owners(live, path), func(manager string) bool { return object.ToolOf(manager) == object.Kubectl })
	if len(helms) > 0 && !ships(t.Object) && !slices.ContainsFunc(helms, ships) && !byKubectl && !object.IsApplied(live, path) {
		return true
	}
	return f.Helm.Changed && slices.ContainsFunc(helms, func(o *object.Object) bool {
		return !reflect.DeepEqual(path.In(o), path.In(t.Object)) || (ships(o) && object.Matches(path.In(o), path.In(live)))
	})
}

// handOver is what --adopt does to end the other tool's hold.
func handOver(f *facts.Facts) (h HandOver) {
	// Without its record, Flux would install the release anew.
	if !slices.ContainsFunc(f.Others.Holders(), func(by object.Ref) bool { return by.Is(object.FluxHelmRelease) }) {
		h.HelmRecords = f.Helm.Records
	}
	if f.Others.Operator.IsStopped() {
		h.Disowned = f.OwnedByOperator()
	}
	return h
}

// HandOver ends another tool's hold on the release.
type HandOver struct {
	// HelmRecords are the objects that the run hides from Helm.
	HelmRecords []object.Ref
	// Disowned are the objects that lose an operator's owner references.
	Disowned []*object.Object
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

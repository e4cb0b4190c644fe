package gather

import (
	"slices"

	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/check"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/render"
)

// firstInstall is what a run's chart, values and overrides would write if it were an install that knew the generated values.
type firstInstall struct {
	render.Loaded
	objects map[object.Ref]*object.Object
	drawn   generated.Fields
}

// newFirstInstall takes the rendering, and its objects after the config's overrides, which may replace a value at an install too.
func newFirstInstall(loaded render.Loaded, objects map[object.Ref]*object.Object) firstInstall {
	loaded.InUse = slices.DeleteFunc(loaded.InUse, func(value generated.InUse) bool { return !value.IsIn(objects[value.Object]) })
	return firstInstall{loaded, objects, generated.FieldsIn(loaded.Chart)}
}

// wouldKeep has a finding for each generated value that the install would keep or renew, and that the run with this chart loses.
func (f firstInstall) wouldKeep(replaced []replacedLeaf, chart *object.Chart) (findings check.Findings) {
	drawn, known := generated.FieldsIn(chart), generated.Places(slices.Concat(chart.Generated, f.Chart.Generated))
	for _, leaf := range replaced {
		isDropped := func(value generated.InUse) bool {
			return value.Object == leaf.ref && value.IsAt(leaf.Leaf) && !value.IsIn(leaf.next)
		}
		isNoLongerDrawn := leaf.isKey && known[leaf.name()] && !drawn[leaf.name()]
		if slices.ContainsFunc(f.InUse, isDropped) || (isNoLongerDrawn && f.wouldSave(leaf)) {
			findings = append(findings, check.InstallOnlyValue(leaf.ref, leaf.Path))
		}
	}
	return findings
}

// wouldSave reports whether the install fills a key that the run empties, or is given the very text that the run replaces.
// Where it cannot tell which value is in use, no key of the object may lose its text.
func (f firstInstall) wouldSave(key replacedLeaf) bool {
	text := object.LeafTexts(f.objects[key.ref])[key.Path]
	isMoved := slices.ContainsFunc(object.Leaves(key.next), func(other object.Leaf) bool { return other.Text == key.Text })
	return (text != "" && object.LeafTexts(key.next)[key.Path] == "") || (text == key.Text && !f.drawn[key.name()]) ||
		(f.isUnclear(key.ref) && !isMoved)
}

// wouldFill has a finding for each missing key that the install fills otherwise than the run with this chart does.
// It counts if the run loses a Secret's earlier text, or is without a generated value or the one in use.
func (f firstInstall) wouldFill(gaps []gap, chart *object.Chart) (findings check.Findings) {
	drawn, places := generated.FieldsIn(chart), generated.Places(f.Chart.Generated)
	for _, g := range gaps {
		for _, key := range object.KeysOf(f.objects[g.Ref]) {
			name := g.Ref.LeafName(key.LeafPath())
			isInstallOnly := !drawn[name] && key.Value != "" && !key.IsIn(g.Object)
			losesDrawn := places[name] && (!key.IsFilledIn(g.Object) || key.IsIn(g.previous) || f.isUnclear(g.Ref))
			if isInstallOnly && g.lacks(key) && (losesDrawn || g.forgets(key)) {
				findings = append(findings, check.UnfilledKey(key))
			}
		}
	}
	return findings
}

func (f firstInstall) isUnclear(ref object.Ref) bool {
	return slices.ContainsFunc(f.Unclear, func(unclear generated.Unclear) bool { return unclear.Object == ref })
}

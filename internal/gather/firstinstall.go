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
	texts map[object.Ref]map[string]string
	drawn generated.Fields
}

// newFirstInstall takes the rendering, and its objects after the config's overrides, which may replace a value at an install too.
func newFirstInstall(loaded render.Loaded, objects map[object.Ref]*object.Object) firstInstall {
	loaded.InUse = slices.DeleteFunc(loaded.InUse, func(value generated.InUse) bool { return !value.IsIn(objects[value.Object]) })
	f := firstInstall{Loaded: loaded, texts: map[object.Ref]map[string]string{}, drawn: generated.FieldsIn(loaded.Chart)}
	for ref, o := range objects {
		if ref.HasKeys() {
			f.texts[ref] = object.LeafTexts(o)
		}
	}
	return f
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
	text := f.texts[key.ref][key.Path]
	isMoved := slices.ContainsFunc(object.Leaves(key.next), func(other object.Leaf) bool { return other.Text == key.Text })
	return (text != "" && object.LeafTexts(key.next)[key.Path] == "") || (text == key.Text && !f.drawn[key.name()]) ||
		(f.isUnclear(key.ref) && !isMoved)
}

// wouldFill has a finding for each key that the install generates, and that the run creates empty or in the place of a known value.
func (f firstInstall) wouldFill(created []createdKey) (findings check.Findings) {
	places := generated.Places(f.Chart.Generated)
	for _, key := range created {
		text := f.texts[key.ref][key.path]
		if places[key.ref.LeafName(key.path)] && text != "" && text != key.text && (key.text == "" || text == key.previous || f.isUnclear(key.ref)) {
			findings = append(findings, check.UnfilledKey(key.ref, key.path))
		}
	}
	return findings
}

func (f firstInstall) isUnclear(ref object.Ref) bool {
	return slices.ContainsFunc(f.Unclear, func(unclear generated.Unclear) bool { return unclear.Object == ref })
}

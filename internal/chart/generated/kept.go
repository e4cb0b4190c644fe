package generated

import (
	"maps"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// Drawn holds the passwords and private keys that a chart has generated, by the names of the leaves that show them.
// Certificates, hashes and times are left out, since a run may make those anew.
type Drawn struct {
	texts map[string][]string
	// objects has the leaf name of each object's empty path.
	objects map[string]bool
}

// DrawnBy includes the values that a chart has kept and no longer asks for.
func DrawnBy(chart *object.Chart) Drawn {
	d := Drawn{texts: map[string][]string{}, objects: map[string]bool{}}
	for _, value := range chart.Generated {
		for _, name := range value.Fields {
			if isPassword(value) && !rollsPods(name) {
				d.texts[name], d.objects[name[:strings.IndexByte(name, ' ')+1]] = append(d.texts[name], textOf(value)), true
			}
		}
	}
	return d
}

func isPassword(value object.Generated) bool {
	family := familyOf(value.Function)
	return family == "text" || family == privateKey
}

// ShowsIn reports whether any of the values is in an object.
func (d Drawn) ShowsIn(ref object.Ref) bool { return d.objects[ref.LeafName("")] }

// Dropped returns the paths at which a live object has one of the values, and its next form has that nowhere.
func (d Drawn) Dropped(live, next *object.Object) (paths []string) {
	after := object.LeafTexts(next)
	isGone := func(value string) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Values(after)), func(text string) bool { return shows(text, value) })
	}
	for _, leaf := range object.Leaves(live) {
		isDropped := func(value string) bool { return shows(leaf.Text, value) && isGone(value) }
		if leaf.Text != after[leaf.Path] && slices.ContainsFunc(d.texts[object.LeafName(live, leaf.Path)], isDropped) {
			paths = append(paths, leaf.Path)
		}
	}
	return paths
}

// Stay reports whether a leaf has values, and all of them are in both its live and its next form.
func (d Drawn) Stay(live, next *object.Object, path string) bool {
	values, before, after := d.texts[object.LeafName(live, path)], object.LeafTexts(live)[path], object.LeafTexts(next)[path]
	return len(values) > 0 && !slices.ContainsFunc(values, func(value string) bool { return !shows(before, value) || !shows(after, value) })
}

func shows(text, value string) bool {
	return strings.Contains(text, value) || strings.Contains(unwrap(text), value)
}

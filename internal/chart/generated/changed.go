package generated

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// Changed returns the places in which two revisions both have a drawn value, and not the same. Certificates and hashes do not count.
func Changed(older, newer *object.Chart) (places []string) {
	p := newPast(Known{Stored: []object.Chart{*newer}})
	for _, value := range older.Generated {
		if value.Call == "" || !isPassword(value) || !hasPlace(value) {
			continue
		}
		others := p.byField[value.Fields[0]]
		if len(value.Places) > 0 {
			others = []object.Generated{p.byPlace[value.Places[0]]}
		}
		inUse := slices.ContainsFunc(others, func(other object.Generated) bool { return other.Call != "" })
		if inUse && p.byText[textOf(value)].Call == "" {
			places = append(places, orphanOf(value).where)
		}
	}
	return places
}

// isPassword is false for what a run may make anew: certificates, hashes and times.
func isPassword(value object.Generated) bool {
	family := familyOf(value.Function)
	return family == "text" || family == privateKey
}

// Revision is what ChangedByHand compares.
type Revision struct {
	Chart   *object.Chart
	Objects map[object.Ref]*object.Object
}

// ChangedByHand is Changed for the values that a chart reads back from its Secrets, so that no revision draws them.
// Of the keys that show a value, the shortest is taken for the one that is read.
func ChangedByHand(older, newer Revision) (places []string) {
	keys := map[string]object.Key{}
	for ref, o := range older.Objects {
		for _, key := range object.KeysOf(o) {
			if older.Chart.LooksUp(ref) {
				keys[ref.LeafName(key.LeafPath())] = key
			}
		}
	}
	for _, value := range older.Chart.Generated {
		names := slices.DeleteFunc(slices.Clone(value.Fields), func(name string) bool { return keys[name].Value == "" })
		if !isPassword(value) || len(names) == 0 {
			continue
		}
		key := keys[slices.MinFunc(names, func(a, b string) int { return len(keys[a].Value) - len(keys[b].Value) })]
		then, now := older.textOf(key), newer.textOf(key)
		// A file may change around its value.
		stays := now == then || (strings.Contains(then, textOf(value)) && strings.Contains(now, textOf(value)))
		if now != "" && !stays && !newer.wasGiven(now) {
			places = append(places, key.Object.String()+":"+key.Key)
		}
	}
	return places
}

func (r Revision) textOf(key object.Key) string {
	return object.LeafTexts(r.Objects[key.Object])[key.LeafPath()]
}

// wasGiven reports whether a text is one of the revision's values, so that the user has it.
func (r Revision) wasGiven(text string) bool {
	isDrawn := func(value object.Generated) bool { return value.Call != "" && textOf(value) == text }
	return r.Chart.Secrets != nil && slices.Contains(r.Chart.Secrets.Values, text) && !slices.ContainsFunc(r.Chart.Generated, isDrawn)
}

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

// ChangedByHand is Changed for the values that a chart reads back from its Secrets, so that no revision draws them.
// The objects are the two revisions'. Of the keys that show a value, the shortest is taken for the one that is read.
func ChangedByHand(chart *object.Chart, older, newer map[object.Ref]*object.Object) (places []string) {
	keys := map[string]object.Key{}
	for ref, o := range older {
		for _, key := range object.KeysOf(o) {
			if chart.LooksUp(ref) {
				keys[ref.LeafName(key.LeafPath())] = key
			}
		}
	}
	for _, value := range chart.Generated {
		names := slices.DeleteFunc(slices.Clone(value.Fields), func(name string) bool { return keys[name].Value == "" })
		if !isPassword(value) || len(names) == 0 {
			continue
		}
		key := keys[slices.MinFunc(names, func(a, b string) int { return len(keys[a].Value) - len(keys[b].Value) })]
		then, now := object.LeafTexts(older[key.Object])[key.LeafPath()], object.LeafTexts(newer[key.Object])[key.LeafPath()]
		// A file may change around its value.
		isFile, shows := strings.ContainsAny(strings.TrimSpace(then), " \n"), strings.Contains(then, textOf(value))
		if now != "" && now != then && ((shows && !strings.Contains(now, textOf(value))) || (!shows && !isFile)) {
			places = append(places, key.Object.String()+":"+key.Key)
		}
	}
	return places
}

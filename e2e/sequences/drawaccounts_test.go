package sequences

import (
	"slices"

	"pgregory.net/rapid"
)

func (m *machine) choosePrintings(t *rapid.T) {
	for _, s := range printings {
		if !chance(t, s.name, 3) {
			m.change(t, s)
		}
	}
}

func (m *machine) changeAccounts(t *rapid.T) {
	for _, r := range rosters {
		if chance(t, r.name, 2) {
			m.values[r.name] = asList(r.drawChange(t, m.values.list(r)))
			m.add(set(r.name, m.values[r.name]))
		}
	}
	if chance(t, admin.name, admin.changesOnceIn) {
		m.change(t, admin)
	}
}

// drawChange adds, drops, replaces or moves one name. The list never gets empty, since --set cannot say that.
func (r roster) drawChange(t *rapid.T, list []string) []string {
	spare := slices.DeleteFunc(slices.Clone(r.names), func(name string) bool { return slices.Contains(list, name) })
	var changes []string
	if len(list) > 1 {
		changes = append(changes, "drop", "reorder")
	}
	if len(spare) > 0 {
		changes = append(changes, "add", "replace")
	}
	at := rapid.IntRange(0, len(list)-1).Draw(t, "at")
	switch pick(t, "change", changes...) {
	case "drop":
		return slices.Delete(list, at, at+1)
	case "add":
		return slices.Insert(list, at, pick(t, "name", spare...))
	case "replace":
		list[at] = pick(t, "name", spare...)
	default:
		next := (at + 1) % len(list)
		list[at], list[next] = list[next], list[at]
	}
	return list
}

// regenerate names a generated value, or now and then the whole file that it is in.
func (m *machine) regenerate(t *rapid.T) {
	target := pick(t, "place", m.values.places()...)
	if chance(t, "whole file", 4) {
		target.user = ""
	}
	m.add(regenerate(target))
}

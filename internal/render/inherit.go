package render

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// A generated value that is disguised, as by a checksum or lower, cannot be read at a take-over.
// Its place keeps the live text for as long as it renders the same.

// disguises are the changes in which no generated value shows.
type disguises struct {
	// changes holds them by their field.
	changes map[string][]change
	// generated are all texts that were drawn, and the words that disguise some.
	generated []string
}

func (t traced) disguises() disguises {
	d, texts := disguises{changes: map[string][]change{}, generated: t.textsDrawn()}, map[string][]string{}
	for _, value := range t.generated {
		for _, changed := range t.changes[value.Call] {
			name := fieldName(changed.object, changed.path)
			d.changes[name], texts[name] = append(d.changes[name], changed), append(texts[name], textsOf(value)...)
		}
	}
	var words []string
	for name, changes := range d.changes {
		d.changes[name] = slices.DeleteFunc(changes, func(changed change) bool { return slices.ContainsFunc(texts[name], changed.removes) })
		for _, changed := range d.changes[name] {
			words = append(words, changed.words()...)
		}
	}
	slices.Sort(words)
	d.generated = append(words, d.generated...)
	return d
}

// words returns what the change replaces in each line, or nil if only whole lines can tell its place.
func (c change) words() (all []string) {
	from, to := strings.Split(c.from, "\n"), strings.Split(c.to, "\n")
	if len(from) != len(to) {
		return nil
	}
	for i := range from {
		if from[i] == to[i] {
			continue
		}
		_, words, _ := differingWords(from[i], to[i])
		if len(words) < shortestUnique || strings.Contains(words, " ") || (i > 0 && strings.Contains(from[i-1], "-----BEGIN ")) {
			return nil
		}
		all = append(all, words)
	}
	return all
}

// inherit makes the disguised values in the documents what they are live, and returns how.
func (d disguises) inherit(documents, helms []object.Document, live liveObjects) []object.Replacement {
	var ofOthers, ofWorkloads []object.Replacement
	for _, document := range documents {
		if found := d.replacementsFor(document.Object, live); object.RefOf(document.Object).IsWorkload() {
			ofWorkloads = append(ofWorkloads, found...)
		} else {
			ofOthers = append(ofOthers, found...)
		}
	}
	replace(documents, ofOthers)
	// What only a workload has may be a checksum, which must change if any ConfigMap or Secret does.
	if slices.ContainsFunc(documents, func(d object.Document) bool { return changesData(d.Object, helms, live) }) {
		ofWorkloads = slices.DeleteFunc(ofWorkloads, func(own object.Replacement) bool {
			return !slices.ContainsFunc(ofOthers, func(other object.Replacement) bool { return strings.Contains(own.Rendered, other.Rendered) })
		})
	}
	replace(documents, ofWorkloads)
	replacements := slices.Concat(ofOthers, ofWorkloads)
	slices.SortStableFunc(replacements, func(a, b object.Replacement) int { return strings.Compare(a.Field, b.Field) })
	return slices.Compact(replacements)
}

// changesData reports whether a key is dropped, or gets a text that is neither live nor Helm's.
// Where only the live one differs, that is a hand edit, which stays.
func changesData(o *object.Object, helms []object.Document, live liveObjects) bool {
	if !object.RefOf(o).Is(object.ConfigMap, object.Secret) || object.IsHook(o) || live(o) == nil {
		return false
	}
	ours, theirs := object.StringMap(o.Object, "data"), object.StringMap(live(o).Object, "data")
	var recorded map[string]string
	if at := slices.IndexFunc(helms, func(d object.Document) bool { return object.RefOf(d.Object) == object.RefOf(o) }); at >= 0 {
		recorded = object.StringMap(helms[at].Object.Object, "data")
	}
	for key := range recorded {
		if _, shipped := ours[key]; !shipped {
			return true
		}
	}
	for key, text := range ours {
		if helm, known := recorded[key]; text != theirs[key] && (!known || text != helm) {
			return true
		}
	}
	return false
}

func (d disguises) replacementsFor(o *object.Object, live liveObjects) (replacements []object.Replacement) {
	for path, ours := range fieldsOf(o) {
		name := fieldName(o, path)
		if len(d.changes[name]) == 0 || ours.set == nil || live(o) == nil {
			continue
		}
		for _, found := range d.pairs(d.changes[name], ours.text, fieldsOf(live(o))[path].text) {
			if found.Field = name; found.Rendered != found.Live && found.Rendered != "" && found.Live != "" {
				replacements = append(replacements, found)
			}
		}
	}
	return replacements
}

// pairs returns what two texts of a field have in the places of the changes: words where it can, and before those, lines.
func (d disguises) pairs(changes []change, ours, theirs string) (pairs []object.Replacement) {
	var byLines []change
	for _, changed := range changes {
		words := changed.words()
		placed := len(words) > 0
		for _, word := range words {
			pair := object.Replacement{
				Rendered: counterpart(word, changed.from, ours, d.generated), Live: counterpart(word, changed.from, theirs, d.generated),
			}
			pairs, placed = append(pairs, pair), placed && pair.Rendered != "" && pair.Live != ""
		}
		if !placed {
			byLines = append(byLines, changed)
		}
	}
	rendered, kept := generatedLines(byLines, ours, theirs)
	return slices.Insert(pairs, 0, object.Replacement{Rendered: rendered, Live: kept})
}

// generatedLines cuts two texts of a field down to the lines that were seen to change. The rest is the user's to change.
func generatedLines(changes []change, ours, theirs string) (string, string) {
	a, b := strings.Split(ours, "\n"), strings.Split(theirs, "\n")
	head, tail := len(a), len(a)
	for _, changed := range changes {
		from, to := strings.Split(changed.from, "\n"), strings.Split(changed.to, "\n")
		head = min(head, sharedLines(from, to))
		slices.Reverse(from)
		slices.Reverse(to)
		tail = min(tail, sharedLines(from, to))
	}
	if head+tail >= min(len(a), len(b)) {
		return "", ""
	}
	return strings.Join(a[head:len(a)-tail], "\n"), strings.Join(b[head:len(b)-tail], "\n")
}

func sharedLines(a, b []string) (count int) {
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	return count
}

// replace puts inherited texts into the documents.
func replace(documents []object.Document, replacements []object.Replacement) {
	for _, document := range documents {
		prefix := fieldName(document.Object, "")
		for _, replacement := range replacements {
			path, isOurs := strings.CutPrefix(replacement.Field, prefix)
			if !isOurs {
				continue
			}
			if f := fieldsOf(document.Object)[path]; f.set != nil && strings.Contains(f.text, replacement.Rendered) {
				f.set(strings.ReplaceAll(f.text, replacement.Rendered, replacement.Live))
			}
		}
	}
}

package config

import (
	"errors"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
)

// Merge lays each file over those before it, and checks each file and the whole. It uses the files up.
func Merge(files ...*Installation) (*Installation, error) {
	var p problems
	for n, file := range files {
		file.validateFile(&p, n > 0)
	}
	merged := files[0]
	for _, overlay := range files[1:] {
		merged.merge(overlay)
	}
	if merged.validateWhole(&p); len(p) > 0 {
		return nil, errors.Join(p...)
	}
	return merged, merged.sort()
}

// givenKeys has, for each key that an entry sets, the place of the last entry that did. It tells false and null from no key.
type givenKeys map[string]Place

// replaceKeys copies the fields whose keys an overlay gives, but not those that merge.
func replaceKeys[T any](base, overlay *T, given givenKeys, merging ...string) {
	for key, field := range Keys(reflect.TypeFor[T]()) {
		if _, set := given[key]; set && !slices.Contains(merging, key) {
			reflect.ValueOf(base).Elem().FieldByIndex(field.Index).Set(reflect.ValueOf(overlay).Elem().FieldByIndex(field.Index))
		}
	}
}

func (i *Installation) merge(overlay *Installation) {
	replaceKeys(i, overlay, overlay.given, "releases")
	maps.Copy(i.given, overlay.given)
	maps.Copy(i.Contents, overlay.Contents)
	for _, release := range overlay.Releases {
		if at := slices.IndexFunc(i.Releases, named(release.Name)); at >= 0 {
			i.Releases[at].merge(release)
		} else {
			i.Releases = append(i.Releases, release)
		}
	}
}

func (r *Release) merge(overlay Release) {
	replaceKeys(r, &overlay, overlay.given, "sources", "configMaps")
	maps.Copy(r.given, overlay.given)
	if _, set := overlay.given["sources"]; set {
		r.Sources = mergeSources(r.Sources, overlay.Sources)
	}
	if _, set := overlay.given["configMaps"]; set {
		r.ConfigMaps = mergeConfigMaps(r.ConfigMaps, overlay.ConfigMaps)
		maps.Copy(r.ConfigMapPlaces, overlay.ConfigMapPlaces)
	}
}

// mergeConfigMaps keeps a key's null, which removes the key from its ConfigMap. A null above that takes overrides back.
func mergeConfigMaps(base, overlay map[string]map[string]*string) map[string]map[string]*string {
	if overlay == nil {
		return nil
	}
	merged := map[string]map[string]*string{}
	maps.Copy(merged, base)
	for name, keys := range overlay {
		switch {
		case keys == nil:
			delete(merged, name)
		case merged[name] == nil:
			merged[name] = keys
		default:
			maps.Copy(merged[name], keys)
		}
	}
	return merged
}

// mergeSources takes a list with a new ref as the whole list, so that a file can move to another version.
// One without only changes the sources that it names: to drop the others would prune their objects.
func mergeSources(base, overlay []Source) []Source {
	listed, replaces := slices.Clone(overlay), len(overlay) == 0
	for n, source := range overlay {
		if at := slices.IndexFunc(base, source.hasRefOf); at >= 0 {
			base[at].merge(source)
			listed[n] = base[at]
		} else {
			replaces = true
		}
	}
	if replaces {
		return listed
	}
	return base
}

// hasRefOf compares a chart's name as it is written, and a path by where it leads.
func (s Source) hasRefOf(other Source) bool {
	if s.Repo != "" || other.Repo != "" {
		return s.writtenRef == other.writtenRef
	}
	own, ownErr := filepath.Abs(s.Ref)
	theirs, theirErr := filepath.Abs(other.Ref)
	return s.Ref == other.Ref || (ownErr == nil && theirErr == nil && own == theirs)
}

func (s *Source) merge(overlay Source) {
	before := *s
	replaceKeys(s, &overlay, overlay.given)
	if s.Place = overlay.Place; s.Repo != "" {
		s.Ref = overlay.writtenRef
	}
	if !overlay.Values.IsZero() {
		s.earlierValues = before.InlineValues()
	}
	if !overlay.Values.IsZero() && overlay.Values.ShortTag() == "!!null" {
		s.earlierValues = nil
	}
	maps.Copy(s.given, overlay.given)
	if _, pins := overlay.given["sha256"]; pins || s.Version != before.Version || s.Repo != before.Repo {
		s.PinSlot = overlay.PinSlot
	}
}

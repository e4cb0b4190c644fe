package config

import (
	"cmp"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Place is where an entry of the file was written.
type Place struct {
	File string `yaml:"-"`
	Line int    `yaml:"-"`
}

// String returns file:line, or as much of it as is known.
func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// UnmarshalYAML gets the entry that the Place is inlined in, and after it each map that the entry merges.
func (p *Place) UnmarshalYAML(entry *yaml.Node) error {
	p.Line = cmp.Or(p.Line, entry.Line)
	return nil
}

// setPlaces adds what the decoder cannot: the file's name, the keys that were given, and the lines of a map's entries.
func (i *Installation) setPlaces(file string, root *yaml.Node) {
	i.place = Place{File: file}
	fields := fieldsOf(*root)
	i.given = keysAt(i.place, fields)
	if cluster, given := fields["cluster"]; given {
		i.given["cluster"], i.blankCluster = Place{file, cluster.Line}, cluster.Value == ""
	}
	for n, entry := range entriesOf(fields["releases"]) {
		i.Releases[n].setPlaces(file, n, fieldsOf(entry))
	}
}

func (r *Release) setPlaces(file string, index int, fields map[string]yaml.Node) {
	r.setFile(file)
	r.given, r.ConfigMapPlaces = keysAt(r.Place, fields), map[string]Place{}
	for name, node := range fieldsOf(fields["configMaps"]) {
		r.ConfigMapPlaces[name] = Place{file, node.Line}
	}
	sources := fields["sources"]
	for n, entry := range cmp.Or(sources.Alias, &sources).Content {
		source := &r.Sources[n]
		source.entry, source.given = cmp.Or(entry.Alias, entry), keysAt(source.Place, fieldsOf(*entry))
		source.writtenRef, source.PinSlot = source.Ref, Slot{source.Place, index, n}
	}
}

// fieldsOf follows aliases and merge keys. The same text has been decoded strictly, so it cannot fail.
func fieldsOf(node yaml.Node) (fields map[string]yaml.Node) {
	_ = node.Decode(&fields)
	return fields
}

func entriesOf(list yaml.Node) (entries []yaml.Node) {
	_ = list.Decode(&entries) // As in fieldsOf.
	return entries
}

func keysAt(place Place, fields map[string]yaml.Node) givenKeys {
	given := givenKeys{}
	for key := range fields {
		given[key] = place
	}
	return given
}

// setFile completes the release's places.
func (r *Release) setFile(file string) {
	r.Place.File = file
	for i := range r.Sources {
		r.Sources[i].Place.File = file
		for j := range r.Sources[i].ValuesFrom {
			r.Sources[i].ValuesFrom[j].Place.File = file
		}
	}
	for i := range r.Images {
		r.Images[i].Place.File = file
	}
	for i := range r.Patches {
		r.Patches[i].Place.File = file
	}
	for i := range r.Ignore {
		r.Ignore[i].Place.File = file
	}
	for i := range r.Verify {
		r.Verify[i].Place.File = file
	}
}

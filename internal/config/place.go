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

// setPlaces adds what the decoder cannot: the file's name, and the lines of a map's entries.
func (i *Installation) setPlaces(file string, root *yaml.Node) {
	var nodes struct {
		Releases []struct {
			ConfigMaps map[string]yaml.Node `yaml:"configMaps"`
		}
	}
	_ = root.Decode(&nodes) // The same text has been decoded strictly.
	for n, entry := range nodes.Releases {
		release := &i.Releases[n]
		release.setFile(file)
		release.ConfigMapPlaces = map[string]Place{}
		for name, node := range entry.ConfigMaps {
			release.ConfigMapPlaces[name] = Place{file, node.Line}
		}
	}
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

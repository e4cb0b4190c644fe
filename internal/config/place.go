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

// setFile completes the release's places, since the decoder knows no file name.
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

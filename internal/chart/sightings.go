package chart

import (
	"github.com/staged-installer/installer/internal/chart/generated"
	"github.com/staged-installer/installer/internal/object"
)

// sightings are what the lookups of one run have shown: objects as Kind/name, and the kinds that were listed.
type sightings struct{ missed, found, listed map[string]bool }

func (s sightings) watching(lookup LookupFunc) LookupFunc {
	return func(apiVersion, kind, namespace, name string) (map[string]any, error) {
		fields, err := lookup(apiVersion, kind, namespace, name)
		switch {
		case len(fields) == 0:
			s.missed[kind+"/"+name] = true
		case name == "":
			s.listed[kind] = true
		default:
			s.found[kind+"/"+name] = true
		}
		for _, item := range object.Maps(fields, "items") {
			s.found[kind+"/"+object.String(item, "metadata", "name")] = true
		}
		return fields, err
	}
}

// unlisted returns the run's own objects that a list of their kind lacked.
func (s sightings) unlisted(out generated.Output) map[string]bool {
	names := map[string]bool{}
	for _, document := range out.Documents() {
		if name := lookupName(document.Object); s.listed[document.Object.GetKind()] && !s.found[name] {
			names[name] = true
		}
	}
	return names
}

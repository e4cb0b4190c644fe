package fields

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// Owners tells the release's fields from others' in one live object, which may be nil.
type Owners struct {
	Live *object.Object
	// Manager is the release's. With Adopting, those of the tool that installed the object count as it too.
	Manager  string
	Adopting bool
	// Installers are the managers of that tool, besides those that are known by name.
	Installers []string
}

// Owners returns those of the live object.
func (in Input) Owners() Owners {
	return Owners{Live: in.Live, Manager: in.Manager, Adopting: in.Adopting, Installers: in.Installers}
}

func (o Owners) isUs(manager string) bool {
	return manager == o.Manager || (o.Adopting && o.adopts(manager))
}

func (o Owners) fields() map[string]any {
	if o.Live == nil {
		return nil
	}
	return o.Live.Object
}

// All returns the managers of a field.
func (o Owners) All(path object.FieldPath) []string {
	if o.Live == nil {
		return nil
	}
	return object.Holders(o.Live, path)
}

// OurManagers returns all that count as the release's.
func (o Owners) OurManagers() []string {
	return slices.DeleteFunc(append(o.All(nil), o.Manager), func(manager string) bool { return !o.isUs(manager) })
}

// Ours reports whether the release is among the managers of a field.
func (o Owners) Ours(path object.FieldPath) bool { return slices.ContainsFunc(o.All(path), o.isUs) }

// Others returns the other managers of a field.
func (o Owners) Others(path object.FieldPath) []string { return slices.DeleteFunc(o.All(path), o.isUs) }

package facts

import (
	"slices"

	"github.com/staged-installer/installer/internal/fields"
	"github.com/staged-installer/installer/internal/object"
)

// AfterRun returns a shipped object with what a run would leave of the live one: ignored fields, and keys that others have set.
func (in Input) AfterRun(d Desired) *object.Object {
	live := in.Snapshot.Live[d.Ref]
	if live == nil || !d.Ref.HasKeys() {
		return fields.Input{Live: live, Rules: d.Rules}.WithIgnored(d.Object)
	}
	manager := object.Manager(in.Release.Name)
	return fields.Compose(fields.Input{
		Shipped: d.Object, Live: live, Previous: in.History.Previous[d.Ref], Rules: d.Rules, Manager: manager,
		Adopting: !slices.Contains(object.Owners(live, nil), manager), Installers: fields.InstallersOf(live),
	}).WithKeptKeys()
}

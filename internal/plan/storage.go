package plan

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// DroppedVersions returns the versions in which objects may be stored, and that the new CRD lacks.
func DroppedVersions(t *Target) []string {
	if t.Live == nil || !t.Ref.Is(object.CRD) {
		return nil
	}
	return slices.DeleteFunc(object.Strings(t.Live.Object, "status", "storedVersions"), func(version string) bool {
		return object.Named(t.Object.Object, version, "spec", "versions") != nil
	})
}

// MigrationVersion returns the version to rewrite objects in. The running conversion webhook does
// that work, so a version that the live CRD already serves comes first.
func MigrationVersion(t *Target) string {
	for _, resource := range DefinedResources(t.Object) {
		if slices.Contains(DefinedResources(t.Live), resource) {
			return resource.Version
		}
	}
	return StorageVersion(t.Object)
}

func (p *Plan) planMigrations() {
	for _, t := range p.Targets {
		dropped := DroppedVersions(t)
		if len(dropped) == 0 || !p.Options.MigrateStorage || !t.Action.Writes() {
			continue
		}
		if service, _, converts := webhook.CalledService(t.Live); converts && p.Snapshot.Endpoints[service].Ready() == 0 {
			t.Action, t.Stage, t.Reason = Postpone, Resources, "its objects are migrated once the conversion webhook answers"
			continue
		}
		// This comes before a teardown, while the old server can still convert.
		p.add(Unblock, Step{Action: Migrate, Object: t.Ref, Target: t,
			Reason: "rewrite its objects from " + strings.Join(dropped, ", ") + " to " + MigrationVersion(t)})
	}
}

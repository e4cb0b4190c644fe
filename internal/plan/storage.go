package plan

import (
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/webhook"
)

// DroppedVersions returns the versions in which objects may be stored, and that the new CRD lacks.
func (t *Target) DroppedVersions() []string {
	if t.Live == nil || !t.Ref.Is(object.CRD) {
		return nil
	}
	return slices.DeleteFunc(object.Strings(t.Live.Object, "status", "storedVersions"), func(version string) bool {
		return object.Named(t.Object.Object, version, "spec", "versions") != nil
	})
}

// migrationVersion returns the version to rewrite objects in. The running conversion webhook does
// that work, so a version that the live CRD already serves comes first.
func (t *Target) migrationVersion() string {
	for _, resource := range DefinedResources(t.Object) {
		if slices.Contains(DefinedResources(t.Live), resource) {
			return resource.Version
		}
	}
	return StorageVersion(t.Object)
}

func decideMigrations(a *Analysis) {
	for _, t := range a.Targets {
		if len(t.DroppedVersions()) == 0 || !a.Options.MigrateStorage || !t.writes() {
			continue
		}
		service, _, converts := webhook.CalledService(t.Live)
		if converts && a.Snapshot.Endpoints[service].Ready() == 0 {
			t.postpone("its objects are migrated once the conversion webhook answers")
		} else {
			t.migrates = true
		}
	}
}

func migrateSteps(a *Analysis) (steps []Step) {
	for _, t := range a.Targets {
		if !t.migrates {
			continue
		}
		version := t.migrationVersion()
		step := t.step(Migrate, "rewrite its objects from "+strings.Join(t.DroppedVersions(), ", ")+" to "+version)
		step.Request = new(a.writeRequest(t))
		step.Migration = &Migration{
			Version: version, Definition: encode(object.Named(t.Object.Object, version, "spec", "versions")),
		}
		step.Migration.Objects, _ = a.Admission.APIs.Find(object.DefinedKind(t.Object).WithVersion(version))
		steps = append(steps, step)
	}
	return steps
}

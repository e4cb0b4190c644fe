package steps

import (
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/order"
)

func migrateSteps(o *order.Order) (steps []plan.Step) {
	for _, t := range o.Targets {
		if !t.Migrates {
			continue
		}
		update, _ := t.CRDUpdate()
		version := update.MigrationVersion()
		step := stepFor(t, plan.Migrate, "rewrite its objects from "+strings.Join(update.DroppedVersions(), ", ")+" to "+version)
		step.Request = new(o.RequestOf(t.Target))
		step.Migration = &plan.Migration{Version: version, Definition: encode(object.Named(t.Object.Object, version, "spec", "versions"))}
		step.Migration.Objects, _ = o.APIs.Find(object.DefinedKind(t.Object).WithVersion(version))
		steps = append(steps, step)
	}
	return steps
}

package check

import (
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
)

const acceptLoss = "--skip-check " + string(AdoptionChangesSettings) + " accepts that"

// adoption is one finding for all that a take-over would change, so that its config can be pasted whole.
func adoption(a *planner.Analysis) Findings {
	var changes []string
	keeping := newKeeping(a)
	for _, t := range a.Targets {
		if len(t.Unasked) == 0 {
			continue
		}
		var paths []string
		for _, setting := range t.Unasked {
			paths = append(paths, setting.Path.String())
		}
		subject := t.Ref.String()
		if t.Namesake != nil {
			subject += ", which takes the place of " + object.RefOf(t.Namesake).String()
		}
		changes = append(changes, subject+": "+strings.Join(paths, ", "))
		keeping.add(t)
	}
	for _, dropped := range a.Dropped {
		if a.History.Inventory[dropped.Ref].FromHelm && !a.Helm.Changed && dropped.Action == plan.Delete {
			changes = append(changes, dropped.Ref.String()+": it would be pruned, since the chart does not render it here")
			keeping.notes = append(keeping.notes, "# Add "+dropped.Ref.String()+" to the release as a manifest.")
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return Findings{{AdoptionChangesSettings, Error, "", "the take-over would change\n" + strings.Join(changes, "\n"),
		"give the version and values that are installed, or keep the settings with these lines in installer.yaml; " + acceptLoss + "\n" + keeping.String()}}
}

// LostValues is the finding for values that another tool was given and the release lacks. Lines is them as config.
func LostValues(tool, lines string) Finding {
	return Finding{AdoptionChangesSettings, Error, "", "the take-over would lose values that were given to " + tool,
		"keep them with these lines under the chart's source in installer.yaml; " + acceptLoss + "\n" + lines}
}

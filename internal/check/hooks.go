package check

import (
	"fmt"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
)

func hooks(a *planner.Analysis) (findings Findings) {
	for _, h := range a.Hooks {
		switch {
		case !h.Due:
		case !h.Served():
			findings = append(findings, Finding{APINotServed, Error, h.Ref.String(),
				fmt.Sprintf("%s: the cluster does not serve %s %s", h.Origin, h.Object.GetAPIVersion(), h.Ref.Kind),
				"check the spelling, or install the kind's CRD first"})
		case h.Live != nil && object.ReleaseOf(h.Live) != "" && object.ReleaseOf(h.Live) != a.Release.Name:
			findings = append(findings, Finding{OwnedElsewhere, Error, h.Ref.String(),
				fmt.Sprintf("release %s owns it, and this release has a hook of that name", object.ReleaseOf(h.Live)),
				"give one of the two another name"})
		}
	}
	return findings
}

// helmRecord warns for as long as Helm could act on the release.
func helmRecord(a *planner.Analysis, options planner.ApplyOptions) Findings {
	if len(a.Helm.Records) == 0 || options.Adopt {
		return nil
	}
	return Findings{{StillManaged, Warning, a.Helm.Records[len(a.Helm.Records)-1].String(),
		"Helm still has its record of the release, so helm uninstall would delete it",
		"add --adopt to retire that record; docs/charts.md shows the way back"}}
}

// LostValues is the finding for values that Helm was given and the release lacks. Lines is them as config.
func LostValues(lines string, accepted bool) Finding {
	finding := Finding{AdoptionChangesSettings, Error, "", "the take-over would lose values that were given to Helm",
		"add --adopt to accept that, or keep them with these lines under the chart's source in installer.yaml:\n" + lines}
	if accepted {
		finding.Severity, finding.Message = Warning, "the take-over drops values that were given to Helm"
		finding.Fix = "to have them back, add these lines under the chart's source in installer.yaml:\n" + lines
	}
	return finding
}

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

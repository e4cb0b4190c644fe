package check

import (
	"fmt"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner"
)

// smallestGuardedRelease is the size from which losing over half suggests a cut-off file.
const smallestGuardedRelease = 10

func prune(a *planner.Analysis, options planner.ApplyOptions) (findings Findings) {
	leaving, size := 0, max(len(a.History.Inventory), len(a.Helm.Shipped))
	for _, d := range a.Dropped {
		if d.Action != plan.Postpone && d.Heir == "" && !object.IsHook(d.Live) {
			leaving++
		}
	}
	isEmpty := len(a.Desired) == 0
	if isEmpty {
		findings = Findings{{EmptyRelease, Warning, "", "the chart renders no objects", "if it should, check its values"}}
	}
	if (size >= smallestGuardedRelease || isEmpty) && 2*leaving > size && !options.AllowMassPrune {
		findings = append(findings, Finding{UnsafePrune, Error, "",
			fmt.Sprintf("%d of the release's %d objects are missing from the source, as in a file that was cut off", leaving, size),
			"check the source; if this is meant, add --allow-mass-prune"})
	}
	return findings
}

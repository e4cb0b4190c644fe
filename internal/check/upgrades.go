package check

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/order"
)

// skippedVersions goes by live labels, so it does not matter what made the install.
func skippedVersions(a *planner.Analysis) (findings Findings) {
	for _, project := range slices.Sorted(maps.Keys(a.Release.Stepwise)) {
		wanted := a.Release.Stepwise[project]
		oldest, running := oldestPart(a.Targets, wanted)
		if oldest == nil {
			continue
		}
		next := version.MajorMinor(running.Major(), running.Minor()+1)
		if wanted.Major() > running.Major() { // The last minor version of a major one is not known.
			next = version.MajorMinor(running.Major()+1, 0)
		}
		if version.MajorMinor(wanted.Major(), wanted.Minor()).GreaterThan(next) {
			findings = append(findings, Finding{UpgradeSkipsVersion, Warning, oldest.Ref.String(),
				fmt.Sprintf("%s is to be upgraded one minor version at a time, and this goes from v%s to v%s", project, running, wanted),
				fmt.Sprintf("apply the latest v%s first, and then each later minor version in turn", next)})
		}
	}
	return findings
}

// oldestPart returns the object with the lowest live version, among those that are shipped with the wanted one.
// Workloads say what runs, so the others count only if there is none.
func oldestPart(targets []*order.Target, wanted *version.Version) (oldest *order.Target, running *version.Version) {
	for _, workloadsOnly := range []bool{true, false} {
		for _, t := range targets {
			if t.Live == nil || (workloadsOnly && !t.Ref.KeepsPodsRunning()) {
				continue
			}
			shipped, shippedErr := version.ParseSemantic(object.VersionOf(t.Object))
			live, liveErr := version.ParseSemantic(object.VersionOf(t.Live))
			if shippedErr == nil && liveErr == nil && shipped.EqualTo(wanted) && (oldest == nil || live.LessThan(running)) {
				oldest, running = t, live
			}
		}
		if oldest != nil {
			break
		}
	}
	return oldest, running
}

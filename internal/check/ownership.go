package check

import (
	"fmt"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/decide"
)

func owners(a *planner.Analysis) (findings Findings) {
	for _, t := range a.Targets {
		if t.Sharing == decide.Conflicts {
			findings = append(findings, Finding{OwnedElsewhere, Error, t.Ref.String(),
				fmt.Sprintf("release %s owns it, with other content", t.Owner),
				fmt.Sprintf("use --name %s, or take the object out of one release", shellWord(t.Owner))})
		}
	}
	return findings
}

// stillManaged warns once for each tool that has the objects on a list of its own.
func stillManaged(a *planner.Analysis) (findings Findings) {
	for _, hold := range a.Others.Holds {
		tool := "Flux " + hold.By.Kind + " " + hold.By.Name
		if hold.By.Is(object.ArgoApplication) {
			tool = "Argo CD application " + hold.By.Name
		} else if hold.By.Is(object.PlainHelmRelease) {
			tool = "Helm release " + hold.By.Name
		}
		if !hold.Confirmed {
			tool += ", which cannot be read here,"
		}
		findings = append(findings, Finding{StillManaged, Warning, hold.Objects[0].String(),
			fmt.Sprintf("%s could still revert or delete %d of the objects, CRDs and their resources included", tool, len(hold.Objects)),
			"finish the hand-over as docs/adoption.md describes"})
	}
	return findings
}

// helmRecord warns for as long as Helm could act on the release.
func helmRecord(a *planner.Analysis, options planner.ApplyOptions) Findings {
	if len(a.Helm.Records) == 0 || len(a.HandOver.HelmRecords) > 0 {
		return nil
	}
	fix := "add --adopt to retire that record; docs/adoption.md shows the way back"
	if options.Adopt {
		fix = "suspend the HelmRelease and delete it; the next apply with --adopt then retires the record"
	}
	return Findings{{StillManaged, Warning, a.Helm.Records[len(a.Helm.Records)-1].String(),
		"Helm still has its record of the release, so helm uninstall would delete it", fix}}
}

// unreadHelmRecord stops the first run of a chart over objects that say Helm, while nothing tells which values Helm was given.
func unreadHelmRecord(a *planner.Analysis) Findings {
	if a.Release.Chart == nil || a.History.Installed != "" || a.Helm.Shipped != nil || len(a.Snapshot.Gaps)+len(a.Snapshot.Forbidden) > 0 {
		return nil
	}
	for _, live := range a.Foreign() {
		// Helm's uninstall leaves some objects with their marks.
		release, marked := object.HelmMarkOf(live)
		if !marked || object.RefOf(live).HoldsUserData() || live.GetAnnotations()["helm.sh/resource-policy"] == "keep" {
			continue
		}
		finding := Finding{HelmRecordUnread, Error, object.RefOf(live).String(),
			fmt.Sprintf("it belongs to Helm's release %s in %s, and no Secret or ConfigMap that this user may read has the record", release.Name, release.Namespace),
			"grant the right to list those; if the record is elsewhere or lost, give all of its values and add --skip-check " + string(HelmRecordUnread)}
		if release.Name != a.Release.HelmName() || release.Namespace != a.Release.Namespace {
			finding.Message = fmt.Sprintf("it belongs to Helm's release %s in %s, and this is %s in %s", release.Name, release.Namespace, a.Release.HelmName(), a.Release.Namespace)
			finding.Fix = fmt.Sprintf("to take that release over, give --release-name %s -n %s", shellWord(release.Name), shellWord(release.Namespace))
		}
		return Findings{finding}
	}
	return nil
}

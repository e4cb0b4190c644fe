package check

import (
	"fmt"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/webhook"
)

// smallestGuardedRelease is the size from which losing over half suggests a cut-off file.
const smallestGuardedRelease = 10

func prune(a *plan.Analysis) (findings Findings) {
	pruned := dropped(a, plan.Delete)
	leaving, size := 0, max(len(a.History.Inventory), len(a.Helm.Objects))
	for _, d := range a.Dropped {
		if d.Action != plan.Postpone && d.Heir == "" && !object.IsHook(d.Live) {
			leaving++
		}
	}
	if size >= smallestGuardedRelease && 2*leaving > size && !a.Options.AllowMassPrune {
		findings = append(findings, Finding{UnsafePrune, Error, "",
			fmt.Sprintf("%d of the release's %d objects are missing from the source, as in a file that was cut off", leaving, size),
			"check the source; if this is meant, add --allow-mass-prune"})
	}
	for _, server := range a.Servers {
		for _, live := range pruned {
			ref := object.RefOf(live)
			lastWorkload := len(server.Workloads) == 0 && object.Selects(a.Snapshot.Live[server.Service], live) && !ref.Is(object.Job, object.CronJob)
			if ref == server.Service || lastWorkload {
				findings = append(findings, neededBy(ref, server.Service))
			}
		}
	}
	return append(findings, neededByLeftCRDs(a, pruned)...)
}

func dropped(a *plan.Analysis, action plan.Action) (objects []*object.Object) {
	for _, dropped := range a.Dropped {
		if dropped.Action == action {
			objects = append(objects, dropped.Live)
		}
	}
	return objects
}

// neededByLeftCRDs covers CRDs that leave the release and stay in the cluster with their conversion webhook.
func neededByLeftCRDs(a *plan.Analysis, pruned []*object.Object) (findings Findings) {
	for _, left := range dropped(a, plan.Leave) {
		service, _, converts := webhook.CalledService(left)
		isPruned := slices.ContainsFunc(pruned, func(o *object.Object) bool { return object.RefOf(o) == service })
		if converts && isPruned && plan.FindServer(a.Servers, service) == nil {
			finding := neededBy(service, service)
			finding.Message = fmt.Sprintf(
				"it would be pruned, but %s stays in the cluster and converts its objects through it", object.RefOf(left))
			finding.Fix = "keep the Service and its workload in the release, or delete the CRD first"
			findings = append(findings, finding)
		}
	}
	return findings
}

func neededBy(ref, service object.Ref) Finding {
	return Finding{UnsafePrune, Error, ref.String(),
		fmt.Sprintf("it would be pruned, but a remaining webhook, conversion or APIService calls %s", service),
		"check that the source is complete, or remove what calls the Service too"}
}

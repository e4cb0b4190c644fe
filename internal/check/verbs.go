package check

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/outage"
	"github.com/staged-installer/installer/internal/planner"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// Checker looks at what a planner has worked out.
type Checker func(*planner.Analysis) Findings

// Apply returns the checks of an install, an upgrade or a rollback.
func Apply(options planner.ApplyOptions) Checker {
	return func(a *planner.Analysis) Findings {
		return slices.Concat(
			webhooks(a.Facts, a.Cycles, adviceFor(a.Facts)), objects(a), crds(a, options), skippedVersions(a),
			owners(a), operator(a, options), unreadHelmRecord(a), adoption(a), stillManaged(a), helmRecord(a, options), hooks(a),
			prune(a, options), losses(a), foreignWebhooks(a), releaseAvailability(a.Facts), effects(a), closedCycles(a))
	}
}

// Repair runs the checks of a repair.
func Repair(a *planner.Analysis) Findings {
	return slices.Concat(webhooks(a.Facts, a.Cycles, duringRepair), objects(a), repairable(a), versions(a), losses(a), foreignWebhooks(a))
}

// Uninstall returns the checks of an uninstall.
func Uninstall(options planner.UninstallOptions) Checker {
	return func(a *planner.Analysis) Findings { return slices.Concat(losses(a), strandedConversions(a, options)) }
}

// Cluster runs the checks for what anyone has installed. Objects holds all of the cluster's workloads.
func Cluster(f *facts.Facts, objects []*object.Object) Findings {
	graph := f.GraphNow()
	return slices.Concat(webhooks(f, f.Cycles(graph), adviceFor(f)), onlyReachable(f), coldStart(graph), guardedWatchdogs(graph, objects))
}

func webhooks(f *facts.Facts, found []outage.Cycle, cures advice) Findings {
	return slices.Concat(
		clusterVersion(f), cycles(found, cures), gates(f, cures), unreachable(f, cures), goneWebhooks(f), withoutServer(f),
		Certificates(f), unverified(f), singleReplicas(f))
}

func objects(a *planner.Analysis) Findings {
	return slices.Concat(stages(a), gateRoom(a.Facts), kinds(a), sizes(a), namespaces(a), terminating(a))
}

package order

import (
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
)

func staged(d *decide.Decisions, stageOf func(*decide.Decisions, decide.Dropped) plan.StageName) (all []Dropped) {
	for _, dropped := range d.Prune.Dropped {
		stage := plan.Prune
		if dropped.Action == plan.Delete {
			stage = stageOf(d, dropped)
		}
		all = append(all, Dropped{Dropped: dropped, Stage: stage})
	}
	return all
}

func stageAtPrune(d *decide.Decisions, dropped decide.Dropped) plan.StageName {
	switch ref := dropped.Ref; {
	case ref.IsWebhookConfiguration():
		return plan.Unblock
	case ref.IsWorkload() && d.Teardown.Due:
		return plan.Teardown
	case slices.ContainsFunc(d.Rollouts.Servers, func(server plan.Server) bool { return slices.Contains(server.Retired, ref) }):
		return plan.Endpoints
	}
	return plan.Prune
}

func stageAtUninstall(_ *decide.Decisions, dropped decide.Dropped) plan.StageName {
	switch ref := dropped.Ref; {
	case ref.IsCaller():
		return plan.Unblock
	case !ref.IsBuiltIn():
		return plan.Resources // Custom resources go while their controller still runs.
	case ref.IsWorkload():
		return plan.Teardown
	}
	return plan.Prune
}

// beforeTheirController moves the deletes that need a controller ahead of its early removal: in a teardown, or as
// a webhook's old server. One that is down could not help, and would hold up the run that replaces it.
func beforeTheirController(d *decide.Decisions, all []Dropped) []Dropped {
	at := slices.IndexFunc(all, func(dropped Dropped) bool {
		return dropped.DeletesController() && dropped.Stage != plan.Prune && health.Of(dropped.Live).Ready()
	})
	if at < 0 {
		return all
	}
	moved := slices.Clone(all)
	for n, dropped := range all {
		finalized := dropped.Action == plan.Delete && object.IsFinalized(dropped.Live) && !dropped.Ref.HoldsUserData()
		if finalized && (dropped.Stage == plan.Prune || dropped.Stage == plan.Teardown) && !d.Prune.IsUsedByController(dropped.Ref) {
			moved[n].Stage, moved[n].NeedsController = all[at].Stage, true
		}
	}
	return moved
}

package order

import (
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/decide"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// places holds one for each target.
type places map[object.Ref]Place

func placesOf(d *decide.Decisions) places {
	home := map[object.Ref]plan.StageName{}
	aggregated := aggregatedGroups(d.Desired)
	for _, t := range d.Targets {
		home[t.Ref] = homeOf(d, t, aggregated)
	}
	issuers, all := issuersOf(d, home), places{}
	restores := !d.Teardown.Due && slices.ContainsFunc(d.Hooks, func(h *decide.Hook) bool { return h.Stage == plan.PreInstall && h.Starts() && !h.Again })
	for _, t := range d.Targets {
		switch mutator := awaitedMutator(d, t, home[t.Ref]); {
		case restores && t.Missing && home[t.Ref] == plan.Config && t.Ref.IsBuiltIn():
			// A pre hook may count on the last revision's accounts, roles and config.
			all[t.Ref] = Place{Stage: plan.CRDs}
		case switchesPods(d, t):
			all[t.Ref] = Place{Stage: plan.Endpoints, Note: "; once new pods are Ready"}
		case issuers[t.Ref]:
			all[t.Ref] = Place{Stage: plan.Config, Early: true, Note: "; a webhook's server needs it"}
		case mutator != "":
			all[t.Ref] = Place{Stage: plan.Resources, Note: "; once " + mutator + " can change it"}
		default:
			all[t.Ref] = Place{Stage: home[t.Ref]}
		}
	}
	return all
}

// homeOf returns an object's stage by its kind or its annotation. Aggregated are the groups of the release's APIServices.
func homeOf(d *decide.Decisions, t *decide.Target, aggregated []string) plan.StageName {
	// No annotation may put a server after the wait for it.
	late := t.IsLate()
	switch ref := t.Ref; {
	case t.Action == plan.Postpone:
		return plan.Resources
	case ref.IsWebhookConfiguration(), ref.Is(object.APIService):
		return plan.Webhooks
	case late && d.Serves(ref):
		return plan.Workloads
	case late && d.Server(ref) != nil:
		return plan.Config
	case t.AskedStage() != "":
		return t.AskedStage()
	case ref.Is(object.Namespace, object.CRD):
		return plan.CRDs
	case ref.IsWorkload(), ref.Is(object.Autoscaler, object.DisruptionBudget):
		return plan.Workloads
	case t.OwnKind, !t.Served(), !ref.IsBuiltIn() && slices.Contains(aggregated, ref.Group):
		return plan.Resources
	}
	return plan.Config
}

func aggregatedGroups(desired []facts.Desired) (groups []string) {
	for _, d := range desired {
		if d.Ref.Is(object.APIService) {
			groups = append(groups, object.String(d.Object.Object, "spec", "group"))
		}
	}
	return groups
}

// switchesPods reports whether the write of a working server's Service would take it off the old pods.
func switchesPods(d *decide.Decisions, t *decide.Target) bool {
	server := d.Server(t.Ref)
	return server != nil && len(server.Workloads) > 0 && t.Action != plan.Create && d.Snapshot.Endpoints[t.Ref].Ready() > 0 &&
		(t.Changes("spec.selector") || t.Changes("spec.ports"))
}

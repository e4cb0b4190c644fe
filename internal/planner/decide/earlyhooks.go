package decide

import (
	"cmp"
	"slices"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
)

// A post hook runs once every webhook has answered. One that gives a webhook its certificate could never run then.

// awaitedFrom says what a webhook lacks that a post hook has the right to make, or returns "".
func awaitedFrom(f *facts.Facts, h *Hook, pre, post []*Hook) string {
	makesSecret := func(maker *Hook) bool { return maker.Due && maker.Runs() && f.MissingSecret(maker.Object) != "" }
	switch {
	case !h.Runs():
		return ""
	case slices.ContainsFunc(pre, makesSecret):
		return cmp.Or(f.MissingCA(h.Object), f.ComingCA(h.Object))
	case slices.ContainsFunc(post, makesSecret):
		return cmp.Or(f.MissingCA(h.Object), f.MissingSecret(h.Object), f.ComingCA(h.Object))
	}
	return f.MissingCA(h.Object)
}

// withEarlyStarts moves such hooks beside the workloads, with the accounts and roles that precede them.
func withEarlyStarts(f *facts.Facts, pre, post []*Hook) []*Hook {
	moved := make([]*Hook, len(post))
	for n, h := range post {
		moved[n] = new(*h)
	}
	for _, early := range post {
		lacking := awaitedFrom(f, early, pre, post)
		for n, h := range post {
			if lacking != "" && (h == early || (!h.Runs() && object.HookWeight(h.Object) <= object.HookWeight(early.Object))) {
				moved[n].Stage, moved[n].Reason = plan.Workloads, h.Phase+" hook; starts early, since "+lacking
			}
		}
	}
	return moved
}

// forWhatIsLost writes finished hooks again: those for a lost certificate, and the objects that a workload needs.
func (p hookPicker) forWhatIsLost() []*Hook {
	hooks := p.forLostCertificate()
	for _, lost := range p.facts.LostHooks() {
		at := slices.IndexFunc(hooks, func(h *Hook) bool { return h.Ref == lost })
		if at < 0 {
			upgrading := slices.Concat(p.in(object.OnUpgrade.Pre(), plan.PreInstall), p.in(object.OnUpgrade.Post(), plan.Workloads))
			at, hooks = len(hooks), append(hooks, upgrading[slices.IndexFunc(upgrading, func(h *Hook) bool { return h.Ref == lost })])
		}
		h := hooks[at]
		h.Due, h.Again, h.Reason = true, true, h.Phase+" hook; it is missing, and a workload needs it"
	}
	return hooks
}

// forLostCertificate runs finished hooks again if a webhook has lost what only they can make.
// It goes by the live objects alone, so that the next pass finishes what a killed one has begun.
func (p hookPicker) forLostCertificate() []*Hook {
	pre, post := p.toRerun(object.HookEvent.Pre, plan.PreInstall), p.toRerun(object.HookEvent.Post, plan.Workloads)
	// A new certificate would take down a server that still runs.
	down := slices.ContainsFunc(p.facts.Servers, func(server facts.Server) bool { return p.facts.Snapshot.LacksEndpoints(server.Service) })
	lost := map[*Hook]string{}
	for _, h := range slices.Concat(pre, post) {
		h.Due = down
	}
	for _, h := range pre {
		if down && h.Runs() {
			lost[h] = p.facts.MissingSecret(h.Object)
		}
	}
	for _, h := range post {
		lost[h] = awaitedFrom(p.facts, h, pre, post)
	}
	for _, phase := range [][]*Hook{pre, post} {
		needed := slices.ContainsFunc(phase, func(h *Hook) bool { return lost[h] != "" })
		for _, h := range phase {
			h.Due, h.Again, h.Reason = lost[h] != "", true, h.Phase+" hook; runs again, since "+lost[h]
			if !h.Runs() {
				// One that a killed pass has left may go with the earlier phase.
				h.Due = needed && p.facts.Target(h.Ref) == nil && (h.Live == nil || object.HasDeletePolicy(h.Object, object.HookSucceeded))
				h.Reason = h.Phase + " hook; for the one that runs again"
			}
		}
	}
	return slices.Concat(pre, post)
}

// toRerun returns the hooks of an install's phase, or else those of an upgrade's.
func (p hookPicker) toRerun(phase func(object.HookEvent) string, stage plan.StageName) []*Hook {
	if hooks := p.in(phase(object.OnInstall), stage); len(hooks) > 0 {
		return hooks
	}
	return p.in(phase(object.OnUpgrade), stage)
}

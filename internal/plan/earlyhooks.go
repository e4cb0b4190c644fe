package plan

import (
	"cmp"
	"slices"

	"github.com/staged-installer/installer/internal/object"
)

// A post hook runs once every webhook has answered. One that gives a webhook its certificate could never run then.

// awaitedFrom says what a webhook lacks that a post hook has the right to make, or returns "".
func awaitedFrom(a *Analysis, h *Hook, pre, post []*Hook) string {
	makesSecret := func(maker *Hook) bool { return maker.Due && maker.Runs() && missingSecret(a, maker.Object) != "" }
	switch {
	case !h.Runs():
		return ""
	case slices.ContainsFunc(pre, makesSecret):
		return cmp.Or(missingCA(a, h.Object), comingCA(a, h.Object))
	case slices.ContainsFunc(post, makesSecret):
		return cmp.Or(missingCA(a, h.Object), missingSecret(a, h.Object), comingCA(a, h.Object))
	}
	return missingCA(a, h.Object)
}

// startEarly moves a hook beside the workloads, with the accounts and roles that precede it.
func startEarly(phase []*Hook, early *Hook, lacking string) {
	for _, h := range phase {
		if h == early || (!h.Runs() && object.HookWeight(h.Object) <= object.HookWeight(early.Object)) {
			h.Stage, h.Reason = Workloads, h.Phase+" hook; starts early, since "+lacking
		}
	}
}

// rerunForCertificate runs finished hooks again if a webhook has lost what only they can make.
// It goes by the live objects alone, so that the next pass finishes what a killed one has begun.
func rerunForCertificate(a *Analysis) {
	pre, post := a.hooksToRerun(object.HookEvent.Pre, PreInstall), a.hooksToRerun(object.HookEvent.Post, Workloads)
	// A new certificate would take down a server that still runs.
	down := slices.ContainsFunc(a.Servers, func(server Server) bool { return a.Snapshot.LacksEndpoints(server.Service) })
	lost := map[*Hook]string{}
	for _, h := range slices.Concat(pre, post) {
		h.Due = down
	}
	for _, h := range pre {
		if down && h.Runs() {
			lost[h] = missingSecret(a, h.Object)
		}
	}
	for _, h := range post {
		lost[h] = awaitedFrom(a, h, pre, post)
	}
	for _, phase := range [][]*Hook{pre, post} {
		needed := slices.ContainsFunc(phase, func(h *Hook) bool { return lost[h] != "" })
		for _, h := range phase {
			h.Due, h.again, h.Reason = lost[h] != "", true, h.Phase+" hook; runs again, since "+lost[h]
			if !h.Runs() {
				// One that a killed pass has left may go with the earlier phase.
				h.Due = needed && a.Target(h.Ref) == nil && (h.Live == nil || object.HasDeletePolicy(h.Object, object.HookSucceeded))
				h.Reason = h.Phase + " hook; for the one that runs again"
			}
		}
	}
	a.Hooks = slices.Concat(pre, post)
}

// hooksToRerun returns the hooks of an install's phase, or else those of an upgrade's.
func (a *Analysis) hooksToRerun(phase func(object.HookEvent) string, stage StageName) []*Hook {
	if hooks := a.hooksIn(phase(object.OnInstall), stage); len(hooks) > 0 {
		return hooks
	}
	return a.hooksIn(phase(object.OnUpgrade), stage)
}

package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
)

// HookRun is the record of the hooks of one install, upgrade, rollback or uninstall.
type HookRun struct {
	// Trigger identifies the chart and values, or for manifests the content, for which the hooks run.
	Trigger string           `json:"trigger"`
	Event   object.HookEvent `json:"event,omitempty"`
	// ID starts the mark of the run's objects, by which a later pass knows what a killed one has started.
	ID       string        `json:"id,omitempty"`
	Outcomes []HookOutcome `json:"outcomes,omitempty"`
	// Finished is set once the revision is in force.
	Finished bool `json:"finished,omitempty"`
}

// HookOutcome is how a hook's Job or Pod ended.
type HookOutcome struct {
	Phase     string     `json:"phase"`
	Object    object.Ref `json:"object"`
	Succeeded bool       `json:"succeeded"`
}

// HookMark is the annotation that ties a hook's object to its run, its phase and its content.
const HookMark = "staged-installer/hook"

// Hook is an object that the run writes in one phase of an event, or has written there.
type Hook struct {
	Desired
	Live  *object.Object
	Phase string
	Stage StageName
	// Due is false for a hook that has run, and may only be left to delete.
	Due    bool
	Reason string

	mark string
	// again means that a finished hook runs once more, since what it made is lost.
	again bool
}

// Runs reports whether a hook ends in success or failure. Any other only has to exist.
func (h *Hook) Runs() bool { return h.Ref.Is(object.Job, object.Pod) }

func (h *Hook) starts() bool { return h.Due && h.Runs() }

func (h *Hook) liveMark() string {
	if h.Live == nil {
		return ""
	}
	return h.Live.GetAnnotations()[HookMark]
}

func (a *Analysis) hookTrigger() string {
	if chart := a.Release.Chart; chart != nil {
		return chart.Inputs
	}
	return a.Digest
}

// hookRunOfApply returns the run that is recorded for the same trigger, or else a new one.
func hookRunOfApply(a *Analysis) *HookRun {
	history, trigger := a.History, a.hookTrigger()
	if history.Hooks != nil && history.Hooks.Trigger == trigger {
		return history.Hooks
	}
	event := object.OnInstall
	adoptsPods := func(t *Target) bool { return t.Adopting && t.Ref.KeepsPodsRunning() }
	switch chart := a.Release.Chart; {
	case a.Options.Rollback:
		event = object.OnRollback
	case history.Installed != "", chart != nil && chart.IsUpgrade, slices.ContainsFunc(a.Targets, adoptsPods):
		event = object.OnUpgrade
	}
	run := newHookRun(a, trigger, event)
	// An earlier installer has applied this content with its hooks as ordinary objects, or the record is rebuilt.
	run.Finished = history.Hooks == nil && history.Attempted == a.Digest && history.Installed == a.Digest
	return run
}

func newHookRun(a *Analysis, trigger string, event object.HookEvent) *HookRun {
	return &HookRun{Trigger: trigger, Event: event, ID: digestOf([]string{trigger, a.Snapshot.Time.UTC().String()})[:12]}
}

func decideHooks(a *Analysis) {
	if !slices.ContainsFunc(a.ShippedHooks, func(d Desired) bool {
		return object.RunsOn(d.Object, object.OnInstall, object.OnUpgrade, object.OnRollback)
	}) {
		return
	}
	if a.hookRun = hookRunOfApply(a); a.hookRun.Finished {
		if len(a.Snapshot.Unseen) == 0 {
			rerunForCertificate(a)
		}
		return
	}
	post := a.hooksIn(a.hookRun.Event.Post(), PostInstall)
	pre := a.hooksIn(a.hookRun.Event.Pre(), PreInstall)
	for _, h := range post {
		if lacking := awaitedFrom(a, h, pre, post); lacking != "" {
			startEarly(post, h, lacking)
		}
	}
	a.Hooks = slices.Concat(pre, post)
	if slices.ContainsFunc(pre, (*Hook).starts) && !tearsDown(a) {
		restoreForHooks(a)
	}
}

// restoreForHooks brings back lost accounts, roles and config first, since a pre hook may count on the last revision's.
func restoreForHooks(a *Analysis) {
	for _, t := range a.Targets {
		if t.missing && t.Stage == Config && t.Ref.IsBuiltIn() {
			t.Stage = CRDs
		}
	}
}

func decideDeleteHooks(a *Analysis) {
	if len(a.ShippedHooks) == 0 {
		return
	}
	if a.hookRun = a.History.Hooks; a.hookRun == nil || a.hookRun.Event != object.OnDelete {
		a.hookRun = newHookRun(a, string(object.OnDelete), object.OnDelete)
	}
	all := slices.Concat(a.hooksIn(object.OnDelete.Pre(), PreDelete), a.hooksIn(object.OnDelete.Post(), PostDelete))
	// Nothing can be made in a namespace that is going, as after a purge that was killed.
	a.Hooks = slices.DeleteFunc(all, func(h *Hook) bool {
		namespace := a.Snapshot.Live[object.NewRef(object.Namespace, "", h.Ref.Namespace)]
		return !h.Served() || (h.Ref.Namespace != "" && (namespace == nil || namespace.GetDeletionTimestamp() != nil))
	})
}

// hooksIn returns the hooks of a phase in Helm's order, and decides which of them are still to be written.
func (a *Analysis) hooksIn(phase string, stage StageName) (hooks []*Hook) {
	for _, d := range a.ShippedHooks {
		if slices.Contains(object.HookPhases(d.Object), phase) {
			h := &Hook{Desired: d, Live: a.Snapshot.Live[d.Ref], Phase: phase, Stage: stage, Reason: phase + " hook"}
			h.mark, h.Due = a.hookRun.ID+"."+phase+"."+d.Digest, !a.hasRun(h) && !a.yieldsToNamesake(h) && !a.isPast(h)
			hooks = append(hooks, h)
		}
	}
	slices.SortStableFunc(hooks, func(x, y *Hook) int {
		return cmp.Or(cmp.Compare(object.HookWeight(x.Object), object.HookWeight(y.Object)), cmp.Compare(x.Ref.Name, y.Ref.Name))
	})
	if slices.ContainsFunc(hooks, (*Hook).Runs) && !slices.ContainsFunc(hooks, (*Hook).starts) {
		// What only served the Jobs is not made again.
		for _, h := range hooks {
			written := strings.HasPrefix(h.liveMark(), a.hookRun.ID+".")
			h.Due = h.Due && !written && !object.HasDeletePolicy(h.Object, object.HookSucceeded)
		}
	}
	return hooks
}

func (a *Analysis) hasRun(h *Hook) bool {
	// Only an installer that took hooks for ordinary objects has recorded their digests.
	entry := a.History.Inventory[h.Ref]
	asOrdinary := entry.Digest == h.Digest && !entry.Pending && a.History.Attempted == a.Digest && a.hookRun.Event != object.OnDelete
	return asOrdinary || slices.Contains(a.hookRun.Outcomes, HookOutcome{Phase: h.Phase, Object: h.Ref, Succeeded: true})
}

// isPast reports whether a killed pass has written a pre hook's object again for the post phase, whose Jobs may be using it.
func (a *Analysis) isPast(h *Hook) bool {
	run := a.hookRun
	return h.Phase == run.Event.Pre() && strings.HasPrefix(h.liveMark(), run.ID+"."+run.Event.Post()+".")
}

// yieldsToNamesake reports whether a hook would overwrite an ordinary object that the run does not write afterwards.
func (a *Analysis) yieldsToNamesake(h *Hook) bool {
	t := a.Target(h.Ref)
	// A live certificate is changed only by a swap.
	return t != nil && !h.Runs() && (h.Stage != PreInstall || !t.writes() || (t.Hook && h.Live != nil))
}

// followsCertificate reports whether a hook is also an ordinary object, since it holds a generated certificate.
// That is renewed when no event would write the hook, and every caBundle follows it.
func (a *Analysis) followsCertificate(hook Desired) bool {
	isOrdinary := func(d Desired) bool { return d.Ref == hook.Ref && !d.Hook }
	return a.Release.Chart.PutsCertificateIn(hook.Ref) && !object.HasDeletePolicy(hook.Object, object.HookSucceeded) &&
		object.RunsOn(hook.Object, object.OnInstall, object.OnUpgrade) && !object.RunsOn(hook.Object, object.OnDelete) &&
		a.Target(hook.Ref) == nil && !slices.ContainsFunc(a.Desired, isOrdinary)
}

// dueHooks returns the hooks that the run writes.
func (a *Analysis) dueHooks() []*Hook {
	return slices.DeleteFunc(slices.Clone(a.Hooks), func(h *Hook) bool { return !h.Due })
}

// HookTargets returns the hooks that the run writes, for checks that take them as any other object.
func (a *Analysis) HookTargets() (targets []*Target) {
	for _, h := range a.dueHooks() {
		targets = append(targets, &Target{Desired: h.Desired, Live: h.Live, Final: h.Object, Stage: h.Stage, Action: Create})
	}
	return targets
}

// isDeleteHook reports whether a killed uninstall has written a live object, and leaves it to the hook's policies.
func (a *Analysis) isDeleteHook(live *object.Object) bool {
	return slices.ContainsFunc(a.Hooks, func(h *Hook) bool {
		wasOrdinary := a.History.Inventory[h.Ref].Digest != ""
		return h.Live == live && h.liveMark() == h.mark && (h.Stage == PostDelete || !wasOrdinary)
	})
}

package decide

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/plan"
	"github.com/staged-installer/installer/internal/planner/facts"
	"github.com/staged-installer/installer/internal/record"
)

// Hook is an object that the run writes in one phase of an event, or has written there.
type Hook struct {
	facts.Desired
	Live  *object.Object
	Phase string
	Stage plan.StageName
	// Due is false for a hook that has run, and may only be left to delete.
	Due    bool
	Reason string
	// Mark is the value of plan.HookMark for this run, phase and content.
	Mark string
	// Again means that a finished hook runs once more, since what it made is lost.
	Again  bool
	Policy HookPolicy
}

// Runs reports whether a hook ends in success or failure. Any other only has to exist.
func (h *Hook) Runs() bool { return h.Ref.Is(object.Job, object.Pod) }

// Starts reports whether the run starts the hook's Job or Pod.
func (h *Hook) Starts() bool { return h.Due && h.Runs() }

// IsMarked reports whether a killed pass of this run has written the live object.
func (h *Hook) IsMarked() bool { return h.liveMark() == h.Mark }

// IsWritten reports whether the hook's object is the run's by the end of its phase.
func (h *Hook) IsWritten() bool { return h.Due || h.IsMarked() }

func (h *Hook) liveMark() string {
	if h.Live == nil {
		return ""
	}
	return h.Live.GetAnnotations()[plan.HookMark]
}

// DueHooks returns the hooks that the run writes.
func (d *Decisions) DueHooks() []*Hook {
	return slices.DeleteFunc(slices.Clone(d.Hooks), func(h *Hook) bool { return !h.Due })
}

func hooksOfApply(f *facts.Facts, targets []*Target, event object.HookEvent) (*record.HookRun, []*Hook) {
	if !slices.ContainsFunc(f.ShippedHooks, func(d facts.Desired) bool {
		return object.RunsOn(d.Object, object.OnInstall, object.OnUpgrade, object.OnRollback)
	}) {
		return nil, nil
	}
	p := hookPicker{f, targets, hookRunOfApply(f, targets, event)}
	switch {
	case !p.run.Finished:
		pre, post := p.in(p.run.Event.Pre(), plan.PreInstall), p.in(p.run.Event.Post(), plan.PostInstall)
		return p.run, slices.Concat(pre, withEarlyStarts(f, pre, post))
	case len(f.Snapshot.Forbidden) == 0:
		return p.run, p.forWhatIsLost()
	}
	return p.run, nil
}

// installOrUpgrade takes the adoption of running pods for an upgrade, and so too the run after a record was lost, until one has succeeded.
func installOrUpgrade(f *facts.Facts, targets []*Target) object.HookEvent {
	adoptsPods := func(t *Target) bool { return t.Write.Adopting && t.Ref.KeepsPodsRunning() }
	wasInstalled := f.History.Installed != "" || f.HasLostRecord() || (f.History.Hooks != nil && f.History.Hooks.Event == object.OnUpgrade)
	if chart := f.Release.Chart; wasInstalled || (chart != nil && chart.IsUpgrade) || slices.ContainsFunc(targets, adoptsPods) {
		return object.OnUpgrade
	}
	return object.OnInstall
}

// hookRunOfApply returns the run that is recorded for the same trigger, or else a new one.
func hookRunOfApply(f *facts.Facts, targets []*Target, event object.HookEvent) *record.HookRun {
	history, trigger := f.History, f.HookTrigger()
	if last := history.Hooks; last != nil && last.Trigger == trigger {
		undoesIt := event == object.OnRollback && last.Event != event
		if (last.Finished && !overrideChangesWorkload(f, targets)) || (!last.Finished && !undoesIt) {
			return last
		}
	}
	run := newHookRun(f, trigger, event)
	// This content was applied with its hooks as ordinary objects, or the record is rebuilt.
	run.Finished = history.Hooks == nil && history.Attempted == f.Digest && history.Installed == f.Digest
	run.Finished = run.Finished || (history.Hooks == nil && onlyTakesOver(f, targets))
	return run
}

// overrideChangesWorkload reports whether the config gives a workload another pod template, as a new image does. That is an upgrade too.
func overrideChangesWorkload(f *facts.Facts, targets []*Target) bool {
	chart := f.Release.Chart
	differs := func(installed object.Chart) bool { return chart != nil && installed.Overrides != chart.Overrides }
	return slices.ContainsFunc(f.History.Charts, differs) && slices.ContainsFunc(targets, func(t *Target) bool {
		return t.Ref.IsWorkload() && t.Previous != nil && t.Entry.Digest != t.Digest &&
			!reflect.DeepEqual(object.PodTemplate(t.Previous), object.PodTemplate(t.Object))
	})
}

// onlyTakesOver reports whether the first run finds all workloads as it wants them. The other tool has then run the hooks.
func onlyTakesOver(f *facts.Facts, targets []*Target) bool {
	workloads := slices.DeleteFunc(slices.Clone(targets), func(t *Target) bool { return !t.Ref.KeepsPodsRunning() })
	return f.History.Installed == "" && !f.Helm.Changed && len(workloads) > 0 &&
		!slices.ContainsFunc(workloads, func(t *Target) bool { return !t.Write.Adopting || t.MovedFrom != "" || t.GetsNewPods() })
}

func newHookRun(f *facts.Facts, trigger string, event object.HookEvent) *record.HookRun {
	return &record.HookRun{Trigger: trigger, Event: event, ID: object.DigestOfAll([]string{trigger, f.Snapshot.Time.UTC().String()})[:12]}
}

func hooksOfUninstall(f *facts.Facts) (*record.HookRun, []*Hook) {
	if len(f.ShippedHooks) == 0 {
		return nil, nil
	}
	p := hookPicker{facts: f, run: f.History.Hooks}
	if p.run == nil || p.run.Event != object.OnDelete {
		p.run = newHookRun(f, string(object.OnDelete), object.OnDelete)
	}
	all := slices.Concat(p.in(object.OnDelete.Pre(), plan.PreDelete), p.in(object.OnDelete.Post(), plan.PostDelete))
	// Nothing can be made in a namespace that is going, as after a purge that was killed.
	return p.run, slices.DeleteFunc(all, func(h *Hook) bool {
		namespace := f.Snapshot.Live[object.NewRef(object.Namespace, "", h.Ref.Namespace)]
		return !h.Served() || (h.Ref.Namespace != "" && (namespace == nil || namespace.GetDeletionTimestamp() != nil))
	})
}

// hookPicker finds the hooks that are still to be written in one run.
type hookPicker struct {
	facts   *facts.Facts
	targets []*Target
	run     *record.HookRun
}

// in returns the hooks of a phase in Helm's order, and decides which of them are still to be written.
func (p hookPicker) in(phase string, stage plan.StageName) (hooks []*Hook) {
	for _, d := range p.facts.ShippedHooks {
		if slices.Contains(object.HookPhases(d.Object), phase) {
			h := &Hook{Desired: d, Live: p.facts.Snapshot.Live[d.Ref], Phase: phase, Stage: stage, Reason: phase + " hook"}
			h.Mark, h.Due = p.run.ID+"."+phase+"."+d.Digest, !p.hasRun(h) && !p.wouldOverwriteObject(h) && !p.isPast(h)
			hooks = append(hooks, h)
		}
	}
	slices.SortStableFunc(hooks, func(x, y *Hook) int {
		return cmp.Or(cmp.Compare(object.HookWeight(x.Object), object.HookWeight(y.Object)), cmp.Compare(x.Ref.Name, y.Ref.Name))
	})
	if slices.ContainsFunc(hooks, (*Hook).Runs) && !slices.ContainsFunc(hooks, (*Hook).Starts) {
		// What only served the Jobs is not made again.
		for _, h := range hooks {
			written := strings.HasPrefix(h.liveMark(), p.run.ID+".")
			h.Due = h.Due && !written && !object.HasDeletePolicy(h.Object, object.HookSucceeded)
		}
	}
	return hooks
}

func (p hookPicker) hasRun(h *Hook) bool {
	// The inventory has a hook's digest only if it was applied as an ordinary object.
	entry := p.facts.History.Inventory[h.Ref]
	asOrdinary := entry.Digest == h.Digest && !entry.Pending && p.facts.History.Attempted == p.facts.Digest && p.run.Event != object.OnDelete
	return asOrdinary || slices.Contains(p.run.Outcomes, record.HookOutcome{Phase: h.Phase, Object: h.Ref, Succeeded: true})
}

// isPast reports whether a killed pass has written a pre hook's object again for the post phase, whose Jobs may be using it.
func (p hookPicker) isPast(h *Hook) bool {
	run := p.run
	return h.Phase == run.Event.Pre() && strings.HasPrefix(h.liveMark(), run.ID+"."+run.Event.Post()+".")
}

// wouldOverwriteObject reports whether a hook would overwrite an ordinary object that the run does not write afterwards.
func (p hookPicker) wouldOverwriteObject(h *Hook) bool {
	t := facts.Find(p.facts, p.targets, h.Ref)
	// A live certificate is changed only by a swap.
	return t != nil && !h.Runs() && (h.Stage != plan.PreInstall || !t.Writes() || (t.Hook && h.Live != nil))
}

package plan

import (
	"slices"

	"github.com/staged-installer/installer/internal/health"
	"github.com/staged-installer/installer/internal/object"
	"github.com/staged-installer/installer/internal/safety"
)

// safetyFacts gives package safety what it decides on. The targets must know by now whether they move here.
func (a *Analysis) safetyFacts() safety.Facts {
	facts := safety.Facts{
		Release: a.Release.Name, StateNamespace: a.Options.StateNamespace,
		Uninstalls: a.uninstalls, Purges: a.uninstalls && a.Options.Purge, Resumes: a.uninstalls && a.History.UninstallBegun,
		Live: a.Snapshot.Live, Previous: a.History.Previous, UsedElsewhere: a.History.UsedElsewhere, Lists: a.Snapshot.Lists,
		Leaving: a.History.Leaving, Charts: a.History.Charts,
		Shipped: map[object.Ref]*object.Object{}, Inventory: map[object.Ref]safety.Entry{}, Heirs: map[object.Ref]string{},
	}
	for ref, entry := range a.History.Inventory {
		known := safety.Entry{Held: a.holds(a.Snapshot.Live[ref]), FromHelm: entry.FromHelm}
		if !entry.Pending {
			known.Digest = entry.Digest
		}
		if facts.Inventory[ref] = known; a.Target(ref) == nil {
			facts.Heirs[ref] = a.Siblings.heirOf(ref)
		}
	}
	for _, t := range a.Targets {
		if facts.Shipped[t.Ref] = t.Object; t.MovedFrom != "" {
			facts.Inventory[t.Ref] = safety.Entry{Arriving: true}
		}
	}
	for _, edit := range a.History.Carried {
		facts.Carried = append(facts.Carried, object.Key(edit))
	}
	if tearsDown(a) {
		facts.Access = ownAccess(a.Snapshot)
	}
	return facts
}

// ask puts a deletion to package safety, and notes what must be read for a better answer.
func (a *Analysis) ask(deletion safety.Deletion) safety.Answer {
	answer := a.judge.MayDelete(deletion)
	for _, lookup := range answer.Needs {
		a.lookups[lookup] = true
	}
	return answer
}

// Spared is an object that the run would have deleted, had it known what depends on it.
type Spared struct {
	Object  object.Ref
	Purpose safety.Purpose
	Why     string
}

// mayDelete is ask for a deletion that the run can do without.
func (a *Analysis) mayDelete(deletion safety.Deletion) bool {
	answer := a.ask(deletion)
	if answer.Cause == safety.Unread {
		a.spare(object.RefOf(deletion.Live), deletion.Purpose, answer)
	}
	return answer.Yes()
}

func (a *Analysis) spare(ref object.Ref, purpose safety.Purpose, answer safety.Answer) {
	if !slices.ContainsFunc(a.Spared, func(spared Spared) bool { return spared.Object == ref }) {
		a.Spared = append(a.Spared, Spared{Object: ref, Purpose: purpose, Why: answer.Why})
	}
}

func (t *Target) deletion(purpose safety.Purpose) safety.Deletion {
	deletion := safety.Deletion{Purpose: purpose, Live: t.Live, Shipped: t.Object, Ours: t.owners().ourManagers()}
	deletion.Orphans = purpose == safety.Recreate && t.orphansPods()
	return deletion
}

// recreation is the purpose for which the target's live object would make way for a new one.
func (t *Target) recreation() safety.Purpose {
	if t.Ref.Is(object.Job) || (t.Ref.Is(object.Pod) && health.Of(t.Live).Failed) {
		return safety.Rerun
	}
	return safety.Recreate
}

func (t *Target) overwrite(key object.Key) safety.Overwrite {
	return safety.Overwrite{Live: t.Live, Key: key, Previous: t.previous, Rules: t.Rules, Ours: t.owners().ourManagers()}
}

func (a *Analysis) hookDeletion(h *Hook, purpose safety.Purpose) safety.Deletion {
	return safety.Deletion{Purpose: purpose, Live: h.Live, Shipped: h.Object, Ours: a.hookManagers(h)}
}

// replacement is the purpose for which a hook's earlier object makes way for it.
func (h *Hook) replacement() safety.Purpose {
	if h.Runs() {
		return safety.Rerun
	}
	return safety.ReplaceHook
}

func (a *Analysis) hookOverwrite(h *Hook, key object.Key) safety.Overwrite {
	return safety.Overwrite{Live: h.Live, Key: key, Previous: a.History.Previous[h.Ref], Rules: h.Rules, Ours: a.hookManagers(h)}
}

// hookManagers counts another tool's fields as the hook's, if that tool has written the object as a hook or as the release's.
func (a *Analysis) hookManagers(h *Hook) []string {
	if h.Live == nil || (!object.IsHook(h.Live) && a.Target(h.Ref) == nil) {
		return []string{a.Manager}
	}
	return append(slices.DeleteFunc(object.Owners(h.Live, nil), func(manager string) bool {
		byHand := object.ToolOf(manager) == object.Kubectl && object.ReleaseOf(h.Live) != ""
		return byHand || !object.IsInstallTool(manager)
	}), a.Manager)
}
